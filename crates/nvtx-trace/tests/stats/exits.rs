//! What is still open when its process ends.

use nvtx_protocol::link::{Id, Link};
use nvtx_trace::stats::{self, Comparison, Gate, Measure};
use nvtx_trace::{Ending, EventKind, Trace};

use crate::script::{Script, job, ns, script};

/// A call whose job has signalled its result, and is still in its range.
fn racing() -> Script {
    let mut script = script();
    script.on(1).call(0, "read", 1).submit(1, job(1, 1)).pop(90);
    script.on(2).enter(10, job(1, 1)).range("work", 20, 80);
    script
}

fn ended(script: &mut Script, ending: Ending) -> Trace {
    script.on(1).event(100, EventKind::Exit(ending)).trace()
}

#[test]
fn a_clean_exit_ends_ranges_tasks_and_calls_and_marks_them() {
    let trace = ended(&mut racing(), Ending::Exited(Some(0)));
    trace.assert_balanced();
    let range = trace.range("task");
    assert_eq!((range.end(), range.exclusive()), (Some(ns(100)), Some(ns(30))));
    let (task, call) = (range.task().unwrap(), range.call().unwrap());
    assert_eq!([task.end(), call.end()], [Some(ns(100)); 2]);
    assert!(range.is_cut_short() && task.is_cut_short() && call.is_cut_short());
    assert!(!trace.range("read").is_cut_short());

    let report = stats::ranges(&trace);
    let row = report.named("task").unwrap();
    assert_eq!((row.durations.count(), row.cut_short, row.unclosed), (1, 1, 0));
    assert_eq!((stats::calls(&trace)[0].cut_short, stats::threads(&trace)[1].busy), (1, ns(90)));
    assert!(trace.timed_tree().to_string().contains("cut short by exit"));
}

#[test]
fn the_race_with_the_exit_changes_neither_gate_nor_tree() {
    let whole = ended(racing().exit(95, job(1, 1)), Ending::Exited(Some(0)));
    let cut = ended(&mut racing(), Ending::Exited(None));
    assert_eq!(whole.tree(), cut.tree());
    for [base, new] in [[&whole, &cut], [&cut, &whole]] {
        let comparison =
            Comparison::new(&[stats::ranges(base)], &[stats::ranges(new)], Measure::Inclusive);
        let verdict = Gate::new().count_over_percent(0.0).check(&comparison);
        assert!(verdict.passed(), "{verdict}");
    }
}

#[test]
fn a_failure_a_signal_or_missing_events_leave_ranges_unclosed() {
    let clean = Ending::Exited(Some(0));
    for trace in [
        ended(&mut racing(), Ending::Exited(Some(101))),
        ended(&mut racing(), Ending::Killed(9)),
        ended(racing().event(50, EventKind::Lost { count: 1 }), clean),
        ended(racing().link(50, Link::Lost, 1), clean),
        ended(racing().event(50, EventKind::Cut), clean),
    ] {
        assert_eq!((trace.range("task").end(), trace.faults().unclosed), (None, 1));
    }
}

#[test]
fn pending_futures_and_hidden_tasks_end_there_too_and_never_before_their_last_event() {
    let (future, hidden) = (job(1, 1).with(Id::FUTURE), Id::new(1, 2, false));
    let mut script = script();
    script.on(1).call(0, "serve", 1).start(1, "idle", 7).pop(5).on(2).run(future, 10, 20);
    let trace = ended(script.enter(30, hidden).range("late", 110, 120), Ending::Exited(Some(0)));
    assert!(trace.tasks().all(|task| task.is_cut_short() && task.end() == Some(ns(120))));
    assert_eq!((trace.tasks().len(), trace.range("idle").end()), (2, Some(ns(120))));
}

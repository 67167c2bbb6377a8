//! Each query gives the right value, and each assertion can fail.

use std::panic::{self, AssertUnwindSafe};
use std::time::Duration;

use nvtx_capture::{Attributes, Event, EventKind, Payload, ThreadId, Trace};

/// `load` holds `open` and then `parse`, and submits a task that outlives it on another thread.
fn events() -> Vec<Event<&'static str>> {
    let push = |name| EventKind::Push(Attributes::new("io", name));
    let pop = EventKind::Pop { domain: "io" };
    let link = |name, value| {
        let mut mark = Attributes::new("nvtx.links", name);
        mark.payload = Some(Payload::U64(value));
        EventKind::Mark(mark)
    };
    let id = 7 << 32 | 1;
    let script = [
        (0, 1, push("load")),
        (1, 1, link("call", 7)),
        (10, 1, push("open")),
        (30, 1, pop),
        (35, 1, link("submit", id)),
        (40, 1, push("parse")),
        (70, 1, pop),
        (100, 1, pop),
        (49, 2, link("enter", id)),
        (50, 2, push("task")),
        (150, 2, pop),
        (151, 2, link("exit", id)),
    ];
    script.map(|(time, tid, kind)| Event::new(time, ThreadId { pid: 1, tid }, kind)).into()
}

fn trace() -> Trace {
    events().into_iter().collect()
}

fn failure(trace: &Trace, assertion: impl FnOnce(&Trace)) -> String {
    *panic::catch_unwind(AssertUnwindSafe(|| assertion(trace))).unwrap_err().downcast().unwrap()
}

#[track_caller]
fn assert_fails(assertion: impl FnOnce(&Trace), first_line: &str) {
    assert_eq!(failure(&trace(), assertion).lines().next(), Some(first_line));
}

#[test]
fn queries_give_times_and_links() {
    let (trace, nanos) = (trace(), Duration::from_nanos);
    let (load, task) = (trace.range("load"), trace.range("task"));
    assert_eq!((load.duration(), load.exclusive()), (Some(nanos(100)), Some(nanos(50))));
    assert_eq!(
        load.children().map(|child| child.name()).collect::<Vec<_>>(),
        ["open", "parse", "task"]
    );
    assert_eq!(task.overlap(trace.range("parse")), nanos(20));
    assert_eq!(task.overlap(trace.range("open")), nanos(0));
    assert_eq!((trace.ranges_in("io").count(), trace.ranges_in("").count()), (4, 0));

    let call = load.call().unwrap();
    assert_eq!((call.index(), call.duration()), (7, Some(nanos(150))));
    let [only] = call.tasks().collect::<Vec<_>>()[..] else { panic!("expected one task") };
    assert_eq!(
        (only.range(), only.wait(), only.submitter()),
        (Some(task), Some(nanos(15)), Some(load.thread()))
    );
}

#[test]
fn assertions_that_hold_pass() {
    let trace = trace();
    trace.assert_balanced();
    trace.assert_count("open", 1);
    trace.assert_count("close", 0);
    trace.assert_inside("task", "load");
    trace.assert_order(&["open", "parse"]);
    trace.assert_min_threads("task", 1);
}

#[test]
fn a_failure_shows_the_expectation_the_nearest_names_and_the_tree() {
    insta::assert_snapshot!(failure(&trace(), |trace| trace.assert_count("prase", 2)), @r#"
    expected 2 ranges named "prase", but found 0
    nearest names: ["parse", "task", "load"]
    the trace:
      load [io] call 1
        open
        parse
        task
    "#);
}

#[test]
fn each_assertion_can_fail() {
    assert_fails(|trace| _ = trace.range("x"), r#"expected 1 range named "x", but found 0"#);
    assert_fails(
        |trace| trace.assert_inside("task", "parse"),
        r#"expected every "task" inside "parse", but 1 of 1 are not"#,
    );
    assert_fails(
        |trace| trace.assert_order(&["open", "parse", "task"]),
        r#"expected every "parse" to end before any "task" starts"#,
    );
    assert_fails(
        |trace| trace.assert_min_threads("task", 2),
        r#"expected "task" on at least 2 threads, but it ran on 1"#,
    );

    let unbalanced: Trace = events().into_iter().skip(1).collect();
    let message = failure(&unbalanced, |trace| trace.assert_balanced());
    assert!(
        message.starts_with("expected a balanced trace, but it has 1 unmatched pop\n"),
        "{message}"
    );
}

#[test]
fn no_assertion_passes_for_a_name_that_is_not_there() {
    let missing = r#"expected a range named "x", but found none"#;
    assert_fails(|trace| trace.assert_inside("x", "load"), missing);
    assert_fails(|trace| trace.assert_inside("open", "x"), missing);
    assert_fails(|trace| trace.assert_order(&["x"]), missing);
    assert_fails(|trace| trace.assert_min_threads("x", 0), missing);
}

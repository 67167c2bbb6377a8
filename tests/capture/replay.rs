//! Replays, captured again.

use std::collections::BTreeSet;
use std::time::Duration;

use nvtx_capture::{
    Attributes, Ending, Event, EventKind, Outcome, Pace, ThreadId, Trace, capture, replay,
};
use nvtx_runtime::{Domain, nvtx_scope};

use crate::{POOL, four_mebibytes, read};

#[test]
fn replayed_calls_never_mix_with_live_ones() {
    let file = four_mebibytes();
    let ((), both) = capture(|| {
        let ((), recorded) = capture(|| read(&POOL, &file, 4 << 20));
        replay(&recorded, Pace::AtOnce).unwrap();
        replay(&recorded, Pace::AtOnce).unwrap();
    });
    both.assert_balanced();
    // All three have the same index.
    assert_eq!(both.calls().map(|call| call.index()).collect::<BTreeSet<_>>().len(), 1);
    assert_eq!(both.calls().map(|call| call.tasks().len()).collect::<Vec<_>>(), [4, 4, 4]);
}

#[test]
fn each_recorded_thread_is_replayed_on_one_of_its_own_with_its_name() {
    let ((), recorded) = capture(|| read(&POOL, &four_mebibytes(), 4 << 20));
    let (_, replayed) = capture(|| replay(&recorded, Pace::AtOnce));
    let threads = |trace: &Trace| -> Vec<_> {
        trace.ranges().map(|range| range.thread().to_string()).collect()
    };
    assert_eq!(threads(&replayed), threads(&recorded));
    assert!(
        replayed
            .ranges()
            .zip(recorded.ranges())
            .all(|(new, old)| new.thread().id() != old.thread().id())
    );
}

#[test]
fn the_recorded_pace_emits_nothing_early() {
    let ((), recorded) = capture(|| {
        nvtx_scope!("pause");
        std::thread::sleep(Duration::from_millis(50));
    });
    let (_, replayed) = capture(|| replay(&recorded, Pace::Recorded));
    assert!(replayed.range("pause").duration().unwrap() >= Duration::from_micros(49_900));
}

#[test]
fn a_slow_start_does_not_shorten_the_first_range() {
    let ((), recorded) = capture(|| {
        nvtx_scope!("pause", color = auto);
        std::thread::sleep(Duration::from_millis(50));
    });
    // Between the link marks and the range comes work that takes a replay long, and took no time.
    let mut events: Vec<_> = recorded.events().collect();
    let push = events.iter().position(|event| matches!(event.kind, EventKind::Push(_))).unwrap();
    let mut filler = events[push];
    filler.kind = EventKind::CreateDomain { domain: "filler" };
    events.splice(push..push, std::iter::repeat_n(filler, 50_000));
    let slowed: Trace = events.into_iter().collect();

    let (_, replayed) = capture(|| replay(&slowed, Pace::Recorded));
    let pause = replayed.range("pause").duration().unwrap();
    assert!(pause >= Duration::from_micros(49_900), "{pause:?}");
}

#[test]
fn an_unclosed_range_is_replayed_as_one() {
    let (_open, recorded) = capture(|| Domain::GLOBAL.start("open"));
    assert_eq!(
        capture(|| replay(&recorded, Pace::AtOnce)).1.tree(),
        "open (unclosed)\n(1 unclosed range)"
    );
}

fn trace_of<const N: usize>(events: [(u64, u32, EventKind<&str>); N]) -> Trace {
    let event = |(time, pid, kind)| Event::new(time, ThreadId { pid, tid: pid }, kind);
    events.into_iter().map(event).collect()
}

#[test]
fn losses_are_kept_and_count_in_no_other_capture() {
    let lost = |count| (0, 1, EventKind::Lost { count });
    for (trace, is_cut_off) in
        [(trace_of([lost(3), lost(4)]), false), (trace_of([lost(7), (0, 1, EventKind::Cut)]), true)]
    {
        let replayed = || capture(|| replay(&trace, Pace::AtOnce).unwrap());
        let ((report, replayed), bystander) =
            capture(|| std::thread::scope(|scope| scope.spawn(replayed).join().unwrap()));
        assert_eq!(
            (report.lost, replayed.faults().lost, replayed.is_cut_off()),
            (7, 7, is_cut_off)
        );
        assert_eq!((bystander.faults().lost, bystander.is_cut_off()), (0, false));

        let (_, again) = capture(|| replay(&replayed, Pace::AtOnce).unwrap());
        assert_eq!((again.faults().lost, again.is_cut_off()), (7, is_cut_off));
    }
}

#[test]
fn the_report_says_by_how_much_a_dense_trace_was_stretched() {
    // Two threads take turns every nanosecond, which no replay can.
    let at = |time, tid, kind| Event::new(time, ThreadId { pid: 1, tid }, kind);
    let attributes = Attributes::new("", "dense");
    let marks = (1..200).map(|time| at(time, time as u32 % 2, EventKind::Mark(attributes)));
    let ends = [at(0, 0, EventKind::Push(attributes)), at(200, 0, EventKind::Pop { domain: "" })];
    let dense: Trace = marks.chain(ends).collect();

    let (report, replayed) = capture(|| replay(&dense, Pace::Recorded).unwrap());
    let lateness = report.lateness.unwrap();
    assert_eq!((report.events, lateness.recorded), (201, Duration::from_nanos(200)));
    assert!(lateness.mean > Duration::from_micros(10) && lateness.mean < lateness.max, "{report}");
    let marks: Vec<_> = replayed.marks().map(|mark| mark.time()).collect();
    let stretched = marks[198] - marks[0];
    assert!(stretched <= lateness.max.mul_f64(1.01), "{stretched:?} against {report}");
    assert!(replay(&dense, Pace::AtOnce).unwrap().lateness.is_none());
}

#[test]
fn what_a_process_left_open_ends_when_it_exited() {
    let (open, exit) = (Attributes::new("", "open"), EventKind::Exit(Ending::Exited(Some(0))));
    let trace = trace_of([
        (1, 1, EventKind::Push(open)),
        (2, 1, EventKind::Start { id: 1, attributes: open }),
        (3, 1, exit),
        (4, 2, EventKind::Mark(Attributes::new("", "later"))),
        (5, 2, exit),
    ]);
    let (_, replayed) = capture(|| replay(&trace, Pace::AtOnce).unwrap());
    replayed.assert_count("open", 2);
    let later = replayed.marks().next().unwrap().time();
    assert!(replayed.ranges().all(|range| range.end().unwrap() <= later));
}

#[test]
fn fields_outcomes_sites_and_counters_survive_ndjson_and_a_replay() {
    let ((), live) = capture(crate::with_fields::work);
    live.assert_outcome("fetch", Outcome::Error);
    let mut saved = Vec::new();
    live.write_ndjson(&mut saved).unwrap();
    let read = Trace::read_ndjson(&*saved).unwrap();
    let (_, replayed) = capture(|| replay(&read, Pace::AtOnce).unwrap());
    for copy in [&read, &replayed] {
        assert_eq!(copy.tree(), live.tree());
        assert_eq!(crate::with_fields::contents(copy), crate::with_fields::contents(&live));
        let sites = |trace: &Trace| -> Vec<_> {
            trace
                .ranges()
                .map(|range| format!("{:?}", (range.template(), range.file(), range.line())))
                .collect()
        };
        assert_eq!(sites(copy), sites(&live));
    }
}

#[test]
fn a_late_value_reaches_only_its_own_replay() {
    let ((), both) = capture(|| {
        let ((), live) = capture(crate::with_fields::work);
        let late =
            |event: &Event<&str>| matches!(event.kind, EventKind::Field { name: "cached", .. });
        let altered = live.events().map(|mut event| {
            if late(&event) {
                event.kind = EventKind::Field { name: "cached", value: Some("replayed".into()) };
            }
            event
        });
        replay(&altered.collect(), Pace::AtOnce).unwrap();
    });
    let values = both.ranges_named("fetch").map(|range| range.field("cached").unwrap().to_string());
    assert_eq!(values.collect::<Vec<_>>(), ["false", "replayed"]);
}

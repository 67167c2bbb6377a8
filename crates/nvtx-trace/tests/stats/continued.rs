//! Pushed ranges that go on as start/end ranges, since one below them closed first.

use nvtx_protocol::link::{GUARD, Link};
use nvtx_trace::{RangeKind, stats};

use crate::script::{Script, ns, script};

/// `first` closes at 30, under `second`, which lasts to 100.
fn out_of_order(payload: u64) -> Script {
    let mut script = script();
    script.push(0, "main").push(10, "first").push(20, "second").range("early", 22, 24);
    script.start(30, "second", 5).link(30, Link::Continue, payload).pop(30).pop(30);
    script
        .range("late", 40, 50)
        .field(100, "rows", 3)
        .end(100, 5)
        .range("after", 110, 120)
        .pop(200);
    script
}

#[test]
fn a_guard_stays_one_range_on_its_threads_stack() {
    let trace = out_of_order(GUARD).trace();
    assert_eq!(trace.tree(), "main [app]\n  first\n  second rows=3\n    early\n    late\n  after");
    let second = trace.range("second");
    assert_eq!(
        (second.kind(), second.start(), second.end()),
        (RangeKind::PushPop, ns(20), Some(ns(100)))
    );
    assert_eq!(
        ["first", "second", "main"].map(|name| trace.range(name).exclusive().unwrap()),
        [10, 68, 100].map(ns)
    );
}

#[test]
fn a_scope_across_an_await_leaves_the_stack() {
    let trace = out_of_order(0).trace();
    assert_eq!(trace.tree(), "main [app]\n  first\n  second rows=3\n    early\n  late\n  after");
    let second = trace.range("second");
    assert_eq!((second.kind(), second.duration()), (RangeKind::StartEnd, Some(ns(80))));
    assert_eq!(stats::threads(&trace)[0].ranges, 5);
}

#[test]
fn guards_that_are_dropped_in_the_order_they_were_made_each_keep_their_own_times() {
    const COUNT: u64 = 20_000;
    let mut script = script();
    (0..COUNT).for_each(|time| _ = script.push(time, "guard"));
    for id in (1..COUNT).rev() {
        script.start(COUNT, "guard", id).link(COUNT, Link::Continue, GUARD).pop(COUNT);
    }
    script.pop(COUNT);
    (1..COUNT).for_each(|id| _ = script.end(COUNT + id, id));
    let trace = script.trace();
    trace.assert_balanced();
    trace.assert_count("guard", COUNT as usize);
    assert!(
        trace.ranges().all(|range| range.duration() == Some(ns(COUNT)) && range.parent().is_none())
    );
}

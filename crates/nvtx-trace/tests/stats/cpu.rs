//! CPU time, from the readings of threads' clocks.

use nvtx_protocol::link::{Id, Link};
use nvtx_trace::stats::{self, CallStats};
use nvtx_trace::{EventKind, Trace};

use crate::script::{job, ns, script};

#[test]
fn a_wait_goes_to_the_gap_before_the_reading_that_shows_it() {
    let reading = |cpu, preempted| EventKind::CpuClock { cpu, preempted: Some(preempted) };
    let mut script = script();
    script.event(0, reading(7_000, 50)).push(0, "outer").range("work", 10, 40).push(50, "lock");
    script.event(1_050, reading(7_060, 350)).pop(1_050).push(1_060, "outer").pop(1_070).pop(1_100);
    let trace = script.trace();
    let mut text = Vec::new();
    trace.write_ndjson(&mut text).unwrap();
    for trace in [&trace, &Trace::read_ndjson(&text[..]).unwrap()] {
        let times = |name| (trace.range(name).cpu_time(), trace.range(name).preempted());
        assert_eq!(
            [times("work"), times("lock")],
            [(30, 0), (10, 300)].map(|(on, off)| (Some(ns(on)), Some(ns(off))))
        );
        assert_eq!(stats::ranges(trace).named("outer").unwrap().cpu, Some(ns(110)));
        let own = |name| stats::ranges(trace).named(name).unwrap().exclusive_preempted;
        assert_eq!([own("outer"), own("lock")], [Some(ns(0)), Some(ns(300))]);
        assert_eq!(trace.events().len(), 8);
    }
}

#[test]
fn what_is_not_known_is_empty() {
    let mut script = script();
    script
        .clock(0, 0)
        .range("near", 0, 10)
        .range("far", 20, 5_000_000)
        .start(30, "plain", 1)
        .end(40, 1);
    let report = stats::ranges(&script.on(2).range("other", 0, 10).trace());
    assert_eq!(
        ["near", "far", "plain", "other"].map(|name| report.named(name).unwrap().cpu),
        [Some(ns(10)), None, None, None]
    );
}

#[test]
fn a_source_may_give_each_range_its_time() {
    let mut script = script();
    script
        .field(0, "nvtx.cpu", 70)
        .push(0, "f")
        .field(10, "nvtx.cpu", 20)
        .range("f", 10, 50)
        .pop(100);
    let trace = script.trace();
    assert_eq!(
        Vec::from_iter(trace.ranges().map(|range| range.cpu_time())),
        [70, 20].map(|time| Some(ns(time)))
    );
    assert_eq!(stats::ranges(&trace).named("f").unwrap().cpu, Some(ns(70)));
    assert_eq!(trace.tree(), "f [app]\n  f");
}

#[test]
fn a_call_has_the_time_of_its_tasks_and_a_parent_that_waits_for_them_is_not_exclusive() {
    let (first, second, other) = (job(1, 1), job(1, 2), job(2, 1));
    let mut script = script();
    script.on(1).clock(0, 0).call(0, "read", 1).submit(20, first).submit(20, second);
    script.clock(1_000, 20).pop(1_030);
    script.on(2).clock(30, 0).enter(30, first).run(second, 100, 200).run(other, 300, 900);
    script.clock(1_000, 970).exit(1_000, first);
    let trace = script.trace();
    let read = trace.range("read");
    assert_eq!(
        (read.exclusive(), read.awaited(), read.cpu_time()),
        (Some(ns(50)), ns(980), Some(ns(50)))
    );
    assert_eq!(
        Vec::from_iter(trace.tasks().map(|task| task.cpu_time())),
        [370, 100, 600].map(|time| Some(ns(time)))
    );
    assert_eq!(CallStats::of(read.call().unwrap()).unwrap().cpu, Some(ns(420)));
    assert_eq!(stats::ranges(&trace).named("read").unwrap().exclusive, ns(50));
}

#[test]
fn an_async_range_has_the_time_of_its_polls_and_awaits_its_tasks() {
    let (parent, task) = (Id::new(1, 9, false).with(Id::ASYNC), job(1, 1).with(Id::FUTURE));
    let mut script = script();
    script.on(1).clock(0, 0).start(0, "serve", 9).link(0, Link::Call, 1).link(
        0,
        Link::Async,
        parent.0,
    );
    script.enter(0, parent).submit(10, task).exit(15, parent);
    script.on(2).clock(20, 0).run(task, 20, 25).clock(990, 5).run(task, 990, 995).link(
        995,
        Link::Done,
        task.0,
    );
    let trace = script.enter(995, parent).exit(1_000, parent).end(1_000, 9).trace();
    let serve = trace.range("serve");
    assert_eq!(
        (serve.cpu_time(), serve.exclusive(), serve.awaited()),
        (Some(ns(20)), Some(ns(20)), ns(970))
    );
    assert_eq!(stats::ranges(&trace).named("serve").unwrap().cpu, Some(ns(20)));
    assert_eq!(stats::calls(&trace)[0].cpu, Some(ns(30)));
}

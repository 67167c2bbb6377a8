//! Time in which a waiting worker runs a task of another call.

use nvtx_protocol::link::Id;
use nvtx_trace::stats::{self, CallStats};
use nvtx_trace::{Task, Trace};

use crate::script::{Script, job, ns, script};

/// Calls `a` and `b`, numbered 1 and 2, each of which submits these jobs at time 0. Goes on on a worker.
fn two_calls(of_a: &[Id], of_b: &[Id]) -> Script {
    let mut script = script();
    for (index, name, jobs) in [(1, "a", of_a), (2, "b", of_b)] {
        script.on(index).call(0, name, index);
        jobs.iter().for_each(|&job| _ = script.submit(0, job));
        script.pop(1);
    }
    script.on(9);
    script
}

fn call<'a>(trace: &'a Trace, name: &str) -> CallStats<'a> {
    CallStats::of(trace.range(name).call().unwrap()).unwrap()
}

fn times(task: Task<'_>) -> [u128; 3] {
    [task.duration().unwrap(), task.stolen(), task.wait().unwrap()].map(|time| time.as_nanos())
}

#[test]
fn a_stolen_task_is_its_own_calls_and_a_wait_for_the_other() {
    let (own, other) = (job(1, 1), job(2, 1));
    let mut script = two_calls(&[own], &[other]);
    script.enter(2, own).push(5, "join").run(other, 10, 310).pop(315).exit(322, own);
    let trace = script.trace();
    assert_eq!(Vec::from_iter(trace.tasks().map(times)), [[20, 300, 302], [300, 0, 10]]);
    assert_eq!(trace.tasks().next().unwrap().queue_wait(), Some(ns(2)));

    let (a, b) = (call(&trace, "a"), call(&trace, "b"));
    assert_eq!([a.duration, a.busy, a.wait, a.max_wait], [322, 20, 302, 302].map(ns));
    assert_eq!([b.duration, b.busy, b.wait], [310, 300, 10].map(ns));

    let report = stats::ranges(&trace);
    let (join, task) = (report.named("join").unwrap(), report.named("task").unwrap());
    assert_eq!(
        [join.inclusive, join.exclusive, join.stolen, join.durations.max()],
        [10, 10, 300, 10].map(ns)
    );
    assert_eq!([task.inclusive, task.exclusive, task.durations.min()], [320, 310, 20].map(ns));
    assert_eq!(stats::threads(&trace)[2].busy, ns(320));
    assert!(trace.timed_tree().to_string().contains("task  20 ns on thread 9, waited 302 ns"));
}

#[test]
fn a_task_that_is_stolen_back_counts_once_for_its_call() {
    let (first, second, other) = (job(1, 1), job(1, 2), job(2, 1));
    let mut script = two_calls(&[first, second], &[other]);
    script.enter(10, first).enter(20, other).run(second, 30, 130).exit(150, other).exit(160, first);
    let shuffled = script.by_thread();
    let trace = script.trace();
    for timeline in [&shuffled, &**trace] {
        assert_eq!(
            Vec::from_iter(timeline.tasks().map(times)),
            [[20, 130, 140], [30, 100, 120], [100, 0, 30]]
        );
        assert_eq!(stats::ranges(timeline).named("task").unwrap().inclusive, ns(150));
    }
    assert_eq!((call(&trace, "a").busy, call(&trace, "b").busy), (ns(120), ns(30)));
}

#[test]
fn a_hidden_task_takes_exclusive_time_only_if_it_is_stolen() {
    let (own, sibling, other) = (job(1, 1), Id::new(1, 2, false), Id::new(2, 1, false));
    let mut script = two_calls(&[own, sibling], &[other]);
    script.enter(10, own).run(sibling, 20, 25).enter(30, other).range("inner", 40, 50);
    let trace = script.exit(130, other).exit(140, own).trace();
    let task = trace.range("task");
    assert_eq!((task.exclusive(), task.stolen()), (Some(ns(30)), ns(100)));
    assert_eq!(trace.ranges().count(), 4);
}

#[test]
fn a_call_keeps_the_tasks_of_calls_opened_in_it_but_its_siblings_do_not() {
    let mut script = script();
    script.on(1).call(0, "outer", 1).call(10, "left", 2).submit(10, job(2, 1)).pop(11);
    script.call(20, "right", 3).run(job(2, 1), 30, 130).pop(140).pop(150);
    let trace = script.trace();
    assert_eq!(["outer", "right"].map(|name| trace.range(name).stolen()), [ns(0), ns(100)]);
}

#[test]
fn a_range_outside_every_call_loses_nothing() {
    let mut script = two_calls(&[job(1, 1)], &[]);
    let trace = script.push(2, "worker").run(job(1, 1), 10, 90).pop(102).trace();
    assert_eq!(stats::ranges(&trace).named("worker").unwrap().inclusive, ns(100));
}

#[test]
fn thefts_nested_20_000_deep_are_each_taken_once() {
    const DEPTH: u32 = 20_000;
    let mut script = script();
    (1..=DEPTH).for_each(|call| _ = script.enter(call.into(), job(call, 1)));
    (1..=DEPTH).for_each(|step| _ = script.exit((DEPTH + step).into(), job(DEPTH + 1 - step, 1)));
    let report = stats::ranges(&script.trace());
    assert_eq!(report.named("task").unwrap().durations.max(), ns(2));
}

#[test]
fn a_lone_job_is_a_call_only_if_it_holds_none() {
    let (carrier, lone) = (job(1, Id::FOUNDER), job(3, Id::FOUNDER));
    let mut script = script();
    script.on(1).submit(0, carrier).submit(1, lone).on(2).enter(5, carrier).call(6, "handle", 2);
    let trace = script.pop(9).exit(10, carrier).run(lone, 20, 30).trace();
    let calls = trace.calls().map(|call| (call.name(), call.index(), call.parent()));
    assert_eq!(Vec::from_iter(calls), [("task", 3, None), ("handle", 2, None)]);
    assert_eq!(stats::calls(&trace).iter().map(|group| group.durations.count()).sum::<u64>(), 2);
    assert_eq!(trace.tasks().next().unwrap().wait(), Some(ns(5)));
}

//! `nvtx_task!` on each kind of job, with the standard library's threads.

use std::thread;

use nvtx_capture::{Payload, Range};
use nvtx_runtime::{nvtx_range, nvtx_scope, nvtx_task};

use crate::support::{block_on, pause, poll_once};
use crate::{assert_tree, fail, probe, trace_of};

#[nvtx_range(name = "call", domain = "io", color = auto)]
fn in_a_call<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[test]
fn a_task_has_its_calls_colour_domain_and_index_on_a_named_thread() {
    let trace = trace_of(|| {
        let job = in_a_call(|| nvtx_task!(|| probe("inside")));
        thread::Builder::new().name("worker".into()).spawn(job).unwrap().join().unwrap();
    });
    assert_tree(&trace, "call [io] call 1\n  task\n    inside [annotations]");
    let (range, task) = (trace.range("call"), trace.range("task"));
    let call = range.call().unwrap();
    assert_eq!([task.color(), trace.range("inside").color()], [range.color(); 2]);
    assert_eq!(task.payload(), Some(Payload::U64(call.index().into())));
    assert_eq!(task.thread().name(), Some("worker"));
    assert!(call.end() >= task.end() && task.end() > range.end());
}

#[test]
fn tasks_of_tasks_belong_to_the_call() {
    #[nvtx_range(name = "call", color = auto)]
    fn call(data: &[u8]) {
        thread::scope(|scope| {
            for part in data.chunks(2) {
                scope.spawn(nvtx_task!(name = "part", payload = part.len(), move || {
                    scope.spawn(nvtx_task!(name = "leaf", || part.len()));
                }));
            }
        });
    }

    let trace = trace_of(|| call(&[1, 2, 3]));
    assert_tree(
        &trace,
        "
        call [annotations] call 1
          part payload=1
            leaf
          part payload=2
            leaf",
    );
    assert!(trace.ranges().all(|range| range.color() == trace.range("call").color()));
}

#[test]
fn every_kind_of_job_is_a_task() {
    fn function() {}

    let trace = trace_of(|| {
        in_a_call(|| {
            let (held, text) = (|| probe("inside"), String::new());
            nvtx_task!(name = "held closure", held)();
            nvtx_task!(name = "function", function)();
            nvtx_task!(name = "once", move || drop(text))();
            block_on(nvtx_task!(name = "block", async { pause().await }));
            block_on(nvtx_task!(name = "held future", pause()));
        });
    });
    assert_tree(
        &trace,
        "
        call [io] call 1
          block
          function
          held closure
            inside [annotations]
          held future
          once",
    );
    assert_eq!(trace.ranges_named("held future").count(), 2);
    assert_eq!(trace.tasks().count(), 5);
}

#[test]
fn each_run_is_a_task_and_may_be_named_by_its_arguments() {
    let trace = trace_of(|| {
        in_a_call(|| {
            let mut round = 1_u8;
            let job = nvtx_task!(name = "read {path}", payload = round, |path: &str| path.len());
            let later = nvtx_task!(name = "round {round}", payload = n, async |n: u8| n);
            round += 1;
            (["a", "b"].map(job), block_on(later(round)), block_on(later(9)))
        })
    });
    assert_tree(
        &trace,
        "
        call [io] call 1
          read a payload=1
          read b payload=1
          round 1 payload=2
          round 1 payload=9",
    );
}

#[test]
fn arguments_replace_what_a_task_takes_from_its_call() {
    let job = || nvtx_task!(domain = "cpu", color = red, payload = -1, || probe("inside"))();
    let trace = trace_of(|| in_a_call(job));
    assert_tree(&trace, "call [io] call 1\n  task [cpu] payload=-1\n    inside [annotations]");
    assert_eq!(trace.range("task").color().unwrap().rgb(), 0xFF0000);
    assert_eq!(trace.range("inside").color(), trace.range("call").color());
}

#[test]
fn a_task_can_open_a_call_of_its_own() {
    let trace = trace_of(|| {
        in_a_call(|| {
            nvtx_task!(name = "closure", color = auto, || probe("in closure"))();
            block_on(nvtx_task!(name = "future", color = auto, async { probe("in future") }));
        });
    });
    for (task, inside) in [("closure", "in closure"), ("future", "in future")] {
        let (task, inside) = (trace.range(task), trace.range(inside));
        assert_eq!((inside.call(), inside.color()), (task.call(), task.color()));
        assert_eq!(task.call().unwrap().parent(), trace.range("call").call());
    }
}

#[test]
fn one_site_follows_calls_into_their_domains() {
    let wrap = || nvtx_task!(|| ())();
    let trace = trace_of(|| {
        in_a_call(wrap);
        nvtx_scope!("other", domain = "net", color = auto);
        wrap();
    });
    assert_eq!(trace.ranges_named("task").map(Range::domain).collect::<Vec<_>>(), ["io", "net"]);
}

#[test]
fn outside_a_call_each_job_has_one_to_itself() {
    let trace = trace_of(|| {
        for _ in 0..2 {
            thread::spawn(nvtx_task!(|| nvtx_task!(name = "child", || ())())).join().unwrap();
        }
        probe("after");
    });
    let tasks: Vec<_> = trace.calls().map(|call| call.tasks().count()).collect();
    assert_eq!(tasks, [2, 2]);
    assert!(trace.ranges_named("task").all(|task| task.domain() == "annotations"));
    assert_eq!(trace.range("after").color(), None);
}

#[test]
fn the_innermost_call_in_the_source_wins() {
    #[nvtx_range(name = "source", color = auto)]
    fn source() {
        in_a_call(|| nvtx_task!(name = "of source", || ())());
        nvtx_scope!("scope", color = auto);
        thread::spawn(|| nvtx_task!(name = "of scope", || ())()).join().unwrap();
    }

    let trace = trace_of(source);
    assert_eq!(trace.range("of source").call(), trace.range("source").call());
    assert_eq!(trace.range("of scope").call(), trace.range("scope").call());
}

#[test]
fn a_job_that_panics_leaves_nothing_open_or_current() {
    let trace = trace_of(|| {
        let (closure, future) = in_a_call(|| (nvtx_task!(fail), nvtx_task!(async { fail() })));
        assert!(std::panic::catch_unwind(closure).is_err());
        assert!(std::panic::catch_unwind(|| block_on(future)).is_err());
        probe("after");
    });
    assert_tree(&trace, "call [io] call 1\n  2× task outcome=panic\nafter [annotations]");
    assert_eq!(trace.range("after").color(), None);
}

#[test]
fn a_job_that_is_dropped_leaves_nothing_open() {
    let trace = trace_of(|| {
        in_a_call(|| {
            let _unrun = (nvtx_task!(|| ()), nvtx_task!(async {}));
            let cancelled = std::pin::pin!(nvtx_task!(name = "cancelled", pause()));
            assert!(poll_once(cancelled).is_pending());
        });
    });
    assert_tree(&trace, "call [io] call 1\n  cancelled outcome=cancelled");
    assert_eq!(trace.range("call").call().unwrap().end(), trace.range("call").end());
}

//! A call's colour follows its future, and reaches no other.

use std::pin::Pin;
use std::time::Duration;

use nvtx_capture::stats;
use nvtx_runtime::{nvtx_range, nvtx_task};

use crate::support::{block_on, pause, poll_once};
use crate::{assert_tree, probe, trace_of};

#[nvtx_range(name = "request {id}", color = auto)]
async fn request(id: &str) {
    probe("early");
    step().await;
    nvtx_task!(|| probe("in task"))();
}

#[nvtx_range(name = "step", color = inherit)]
async fn step() {
    pause().await;
    probe("late");
}

#[test]
fn futures_that_take_turns_keep_their_own_calls() {
    let trace = trace_of(|| {
        let mut futures = ["a", "b"].map(|id| Box::pin(request(id)));
        for _ in 0..2 {
            for future in &mut futures {
                let _ = poll_once(future.as_mut());
                probe("between");
            }
        }
    });
    for id in ["request a", "request b"] {
        let request = trace.range(id);
        let inside = trace.ranges().filter(|range| range.ancestors().any(|above| above == request));
        let seen: Vec<_> = inside.map(|range| (range.name(), range.color())).collect();
        let expected = ["early", "step", "late", "task", "in task"].map(|n| (n, request.color()));
        assert_eq!(seen, expected);
    }
    assert!(trace.ranges_named("between").all(|r| r.color().is_none() && r.parent().is_none()));
}

#[test]
fn a_call_follows_its_future_to_another_thread() {
    let trace = trace_of(|| {
        let mut future = Box::pin(request("a"));
        assert!(poll_once(future.as_mut()).is_pending());
        std::thread::spawn(move || block_on(future)).join().unwrap();
    });
    assert_tree(
        &trace,
        "
        request a [annotations] call 1
          early
          step
            late
          task
            in task",
    );
    let (request, late) = (trace.range("request a"), trace.range("late"));
    assert_ne!(late.thread(), request.thread());
    assert_eq!(late.color(), request.color());
}

#[test]
fn a_future_that_is_made_outside_a_call_joins_the_one_that_awaits_it() {
    #[nvtx_range(name = "by hand", color = inherit)]
    fn by_hand() -> impl Future<Output = ()> {
        let name = "inside";
        async move { nvtx_task!(|| probe(name))() }
    }

    #[nvtx_range(name = "call", color = auto)]
    async fn call(future: impl Future<Output = ()>) {
        future.await;
    }

    let trace = trace_of(|| block_on(call(by_hand())));
    assert_tree(&trace, "call [annotations] call 1\n  by hand\n    task\n      inside");
    assert!(trace.ranges().all(|range| range.color() == trace.range("call").color()));
}

#[test]
fn what_a_function_submits_while_it_makes_its_future_belongs_to_its_call() {
    fn helper() -> impl Fn() {
        nvtx_task!(|| ())
    }

    #[nvtx_range(name = "call", color = auto)]
    fn call() -> impl Future<Output = ()> {
        let job = helper();
        async move { job() }
    }

    assert_tree(&trace_of(|| block_on(call())), "call [annotations] call 1\n  task");
}

#[test]
fn a_call_in_a_call_is_its_child() {
    #[nvtx_range(name = "outer", color = auto)]
    async fn outer() {
        request("inner").await;
        probe("back");
    }

    let trace = trace_of(|| block_on(outer()));
    let (outer, inner) = (trace.range("outer"), trace.range("request inner"));
    assert_eq!(inner.call().unwrap().parent(), outer.call());
    assert_eq!(trace.range("late").call(), inner.call());
    assert_eq!(trace.range("back").color(), outer.color());
}

#[test]
fn each_future_of_a_closure_that_ends_in_an_async_block_is_a_task() {
    #[nvtx_range(name = "fan", color = auto)]
    async fn fan() {
        let each = nvtx_task!(name = "each", payload = part, |part: u8| async move {
            pause().await;
            probe("late");
        });
        for future in [1, 2].map(each) {
            future.await;
        }
    }

    assert_tree(
        &trace_of(|| block_on(fan())),
        "
        fan [annotations] call 1
          each payload=1
            late
          each payload=2
            late",
    );
}

#[test]
fn what_is_awaited_is_not_the_awaiters_own_time_with_or_without_polls() {
    #[nvtx_range(name = "outer")]
    async fn plain() {
        step().await;
    }

    #[nvtx_range(name = "outer", polls)]
    async fn polled() {
        step().await;
    }

    #[nvtx_range(name = "outer")]
    async fn through_a_task() {
        nvtx_task!(step()).await;
    }

    let futures: [Pin<Box<dyn Future<Output = ()>>>; 3] =
        [Box::pin(plain()), Box::pin(polled()), Box::pin(through_a_task())];
    for mut future in futures {
        let trace = trace_of(|| {
            assert!(poll_once(future.as_mut()).is_pending());
            std::thread::sleep(Duration::from_millis(20));
            block_on(future);
        });
        let (outer, step) = (trace.range("outer"), trace.range("step"));
        let own = outer.exclusive().unwrap();
        assert!(own <= outer.duration().unwrap() - step.duration().unwrap());
        let report = stats::ranges(&trace);
        assert_eq!(report.named("outer").unwrap().exclusive, own);
    }
}

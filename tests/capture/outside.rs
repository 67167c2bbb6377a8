//! Work that shares a thread with a capture, or that escapes it.

use std::panic::{self, AssertUnwindSafe};
use std::pin::pin;
use std::sync::mpsc;
use std::task::Poll;
use std::thread;

use nvtx_capture::{Trace, capture, capture_async};
use nvtx_runtime::{nvtx_mark, nvtx_range, nvtx_scope, nvtx_task};

use crate::support::{pause, poll_once};

fn failure(assertion: impl FnOnce()) -> String {
    *panic::catch_unwind(AssertUnwindSafe(assertion)).unwrap_err().downcast().unwrap()
}

#[nvtx_range(name = "escaped")]
async fn escaped() {
    nvtx_scope!("within the escaped");
    tokio::spawn(nvtx_task!(name = "task of the escaped", async {})).await.unwrap();
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_failure_tells_of_ranges_that_a_plain_spawn_took_away() {
    let ((), trace) = capture_async(async { tokio::spawn(escaped()).await.unwrap() }).await;
    for name in ["escaped", "within the escaped", "task of the escaped"] {
        for message in
            [failure(|| _ = trace.range(name)), failure(|| trace.assert_min_threads(name, 1))]
        {
            assert!(
                message.contains(&format!("named {name:?} ran outside the capture")),
                "{message}"
            );
            assert!(message.contains("`nvtx_task!`"), "{message}");
        }
    }
    assert!(!failure(|| _ = trace.range("never ran")).contains("outside"));
}

#[test]
fn a_failure_does_not_blame_the_ranges_of_another_capture() {
    let neighbour = || {
        nvtx_scope!("a neighbour's");
        thread::spawn(nvtx_task!(name = "a neighbour's", || {})).join().unwrap();
    };
    let ((), trace) = capture(|| drop(thread::spawn(move || capture(neighbour)).join()));
    assert!(!failure(|| _ = trace.range("a neighbour's")).contains("outside"));
}

/// The closure of `scope` is a job without `nvtx_task!`.
#[nvtx_range(name = "guest", color = auto)]
fn guest(pool: &rayon::ThreadPool) {
    pool.scope(|scope| scope.spawn(nvtx_task!(|_| nvtx_mark!("inside"))));
}

#[test]
fn the_tasks_of_a_stolen_unwrapped_job_stay_with_the_call_that_they_are_written_in() {
    let pool = &rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let ((waiting, is_waiting), (ran, has_run)) = (mpsc::channel(), mpsc::channel());
    let steal = move || {
        waiting.send(()).unwrap();
        while has_run.try_recv().is_err() {
            rayon::yield_now();
        }
    };
    thread::scope(|scope| {
        let host = scope.spawn(|| capture(|| pool.install(nvtx_task!(name = "host", steal))).1);
        is_waiting.recv().unwrap();
        let ((), guest) = capture(|| guest(pool));
        ran.send(()).unwrap();
        assert_eq!(host.join().unwrap().tree(), "host [capture]");
        assert_eq!(guest.tree(), "guest [capture] call 1\n  task\n    • inside");
    });
}

/// With no attribute, its scope stays on the thread's stack between polls.
async fn holds_a_scope(payload: u32) {
    nvtx_scope!("held", payload = payload);
    pause().await;
}

fn finished(poll: Poll<((), Trace)>) -> Trace {
    let Poll::Ready(((), trace)) = poll else { panic!("it is still pending") };
    trace
}

#[test]
fn what_runs_between_two_polls_is_left_out_though_a_scope_is_held() {
    let mut future = pin!(capture_async(holds_a_scope(1)));
    assert!(poll_once(future.as_mut()).is_pending());
    {
        nvtx_scope!("between", color = auto);
        thread::spawn(nvtx_task!(|| {})).join().unwrap();
    }
    assert_eq!(finished(poll_once(future)).tree(), "held [capture] payload=1");
}

#[test]
fn scopes_that_close_out_of_order_stay_with_their_own_captures() {
    let mut futures = [1, 2, 3].map(|payload| Box::pin(capture_async(holds_a_scope(payload))));
    futures.iter_mut().for_each(|future| assert!(poll_once(future.as_mut()).is_pending()));
    for (future, payload) in futures.iter_mut().zip(1..) {
        let expected = format!("held [capture] payload={payload}");
        assert_eq!(finished(poll_once(future.as_mut())).tree(), expected.as_str());
    }
}

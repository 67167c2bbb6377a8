//! Work stealing on a real rayon pool. The bounds hold however slow the machine is.

use std::sync::mpsc;
use std::thread::sleep;
use std::time::Duration;

use nvtx_capture::stats::{self, CallStats};
use nvtx_capture::{Trace, capture};
use nvtx_runtime::{nvtx_range, nvtx_scope, nvtx_task};
use rayon::{ThreadPool, ThreadPoolBuilder};

const LONG: Duration = Duration::from_millis(10);

#[nvtx_range(name = "quick", color = auto)]
fn quick(pool: &ThreadPool, work: impl FnOnce() + Send + 'static) {
    pool.spawn(nvtx_task!(name = "waiter", move || work()));
}

/// Each of its three tasks reports on `done`.
#[nvtx_range(name = "slow", color = auto)]
fn slow(pool: &ThreadPool, done: &mpsc::Sender<()>) {
    for done in [done.clone(), done.clone(), done.clone()] {
        pool.spawn(nvtx_task!(name = "long", move || {
            sleep(LONG);
            done.send(()).unwrap();
        }));
    }
}

/// Checks a trace in which the worker of `waiter` ran all of `slow`'s tasks while it was in `wait`.
fn check(trace: &Trace) {
    let (waiter, report) = (trace.range("waiter"), stats::ranges(trace));
    let (task, stolen) = (waiter.task().unwrap(), report.named("long").unwrap().inclusive);
    assert!(stolen >= 3 * LONG);
    assert_eq!((task.stolen(), trace.range("wait").stolen()), (stolen, stolen));

    let own = waiter.duration().unwrap() - stolen;
    assert_eq!((task.duration(), report.named("waiter").unwrap().inclusive), (Some(own), own));
    let [quick, slow] =
        ["quick", "slow"].map(|name| CallStats::of(trace.range(name).call().unwrap()).unwrap());
    assert_eq!((quick.busy, quick.max_wait), (own, task.queue_wait().unwrap() + stolen));
    assert_eq!((slow.busy, slow.tasks), (stolen, 3));
}

#[test]
fn tasks_that_run_in_yield_now_are_their_own_calls() {
    let pool = ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let ((), trace) = capture(|| {
        let ((started, start), (queued, queue), (done, all_done)) =
            (mpsc::channel(), mpsc::channel(), mpsc::channel());
        quick(&pool, move || {
            started.send(()).unwrap();
            queue.recv().unwrap();
            nvtx_scope!("wait");
            while rayon::yield_now() == Some(rayon::Yield::Executed) {}
        });
        start.recv().unwrap();
        slow(&pool, &done);
        queued.send(()).unwrap();
        all_done.iter().take(3).count();
    });
    check(&trace);
}

#[test]
fn tasks_that_run_while_a_join_waits_are_their_own_calls() {
    let pool = ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    let ((), trace) = capture(|| {
        let ((started, start), (done, all_done), (finished, finish)) =
            (mpsc::channel(), mpsc::channel(), mpsc::channel());
        quick(&pool, move || {
            let (taken, take) = mpsc::channel();
            nvtx_scope!("wait");
            // The second half holds the other worker, so only this one is free for `slow`.
            rayon::join(
                move || take.recv().unwrap(),
                move || {
                    taken.send(()).unwrap();
                    started.send(()).unwrap();
                    all_done.iter().take(3).count();
                },
            );
            finished.send(()).unwrap();
        });
        start.recv().unwrap();
        slow(&pool, &done);
        finish.recv().unwrap();
    });
    check(&trace);
}

#[test]
fn a_wrapped_spawn_outside_any_call_is_no_second_call() {
    #[nvtx_range(name = "handle", color = auto)]
    async fn handle() {}

    let runtime = tokio::runtime::Runtime::new().unwrap();
    let ((), trace) =
        capture(|| runtime.block_on(runtime.spawn(nvtx_task!(async { handle().await }))).unwrap());
    assert_eq!(Vec::from_iter(trace.calls().map(|call| call.name())), ["handle"]);
    assert_eq!(trace.tree(), "task [capture]\n  handle call 1");
}

//! Tasks keep their call under each of rayon's idioms.

use std::sync::{Barrier, mpsc};

use nvtx_capture::Trace;
use nvtx_runtime::{nvtx_range, nvtx_task};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{assert_tree, probe, trace_of};

fn pool(threads: usize) -> ThreadPool {
    let builder = ThreadPoolBuilder::new().thread_name(|index| format!("worker {index}"));
    builder.num_threads(threads).build().unwrap()
}

#[track_caller]
fn assert_all_on_workers_in_the_call(trace: &Trace) {
    let call = trace.range("call");
    for range in trace.ranges().filter(|&range| range != call) {
        assert_eq!((range.call(), range.color()), (call.call(), call.color()));
        assert!(range.thread().name().unwrap().starts_with("worker "));
    }
}

#[test]
fn scope() {
    #[nvtx_range(name = "call", color = auto)]
    fn call(pool: &ThreadPool, together: &Barrier) {
        pool.scope(|scope| {
            for _ in 0..4 {
                scope.spawn(nvtx_task!(|scope| {
                    together.wait();
                    scope.spawn(nvtx_task!(name = "nested", |_| ()));
                }));
            }
        });
    }

    let trace = trace_of(|| call(&pool(4), &Barrier::new(4)));
    assert_tree(&trace, "call [annotations] call 1\n  4× task\n    nested");
    trace.assert_min_threads("task", 4);
    assert_all_on_workers_in_the_call(&trace);
}

#[test]
fn install_with_par_iter() {
    #[nvtx_range(name = "call", color = auto)]
    fn call(pool: &ThreadPool, words: &[&str]) -> usize {
        pool.install(|| words.par_iter().map(nvtx_task!(|word| word.len())).sum())
    }

    let trace = trace_of(|| assert_eq!(call(&pool(3), &["ab"; 100]), 200));
    assert_tree(&trace, "call [annotations] call 1\n  100× task");
    assert_all_on_workers_in_the_call(&trace);
}

#[test]
fn a_function_without_a_colour_hands_on_its_callers() {
    #[nvtx_range(name = "helper")]
    fn helper(pool: &ThreadPool) {
        pool.install(|| rayon::join(nvtx_task!(|| ()), nvtx_task!(|| ())));
    }

    let trace = trace_of(|| {
        nvtx_runtime::nvtx_scope!("call", color = auto);
        helper(&pool(2));
    });
    trace.assert_count("task", 2);
    assert!(trace.ranges_named("task").all(|task| task.color() == trace.range("call").color()));
}

#[test]
fn spawn_outlives_its_call() {
    #[nvtx_range(name = "call", color = auto)]
    fn call(pool: &ThreadPool, go: mpsc::Receiver<()>, done: mpsc::Sender<()>) {
        pool.spawn(nvtx_task!(move || go.iter().take(1).for_each(|()| done.send(()).unwrap())));
    }

    let (pool, (start, go), (done, finished)) = (pool(1), mpsc::channel(), mpsc::channel());
    let trace = trace_of(|| {
        call(&pool, go, done);
        start.send(()).unwrap();
        finished.recv().unwrap();
    });
    assert_all_on_workers_in_the_call(&trace);
    let (call, task) = (trace.range("call"), trace.range("task"));
    assert!(task.end() > call.end() && call.call().unwrap().end() >= task.end());
}

#[test]
fn a_stolen_job_keeps_its_own_call_and_gives_the_workers_back() {
    #[nvtx_range(name = "other call", color = auto)]
    fn other_call(pool: &ThreadPool) {
        pool.spawn(nvtx_task!(name = "stolen", || probe("in stolen")));
    }

    #[nvtx_range(name = "call", color = auto)]
    fn call(pool: &ThreadPool, waiting: mpsc::Sender<()>) {
        pool.install(nvtx_task!(name = "waits", || {
            waiting.send(()).unwrap();
            while rayon::yield_now() != Some(rayon::Yield::Executed) {}
            probe("in waits");
        }));
    }

    let (pool, (waiting, is_waiting)) = (&pool(1), mpsc::channel());
    let trace = trace_of(|| {
        std::thread::scope(|scope| {
            scope.spawn(nvtx_task!(name = "caller", || call(pool, waiting)));
            is_waiting.recv().unwrap();
            other_call(pool);
        });
    });
    let (waits, stolen) = (trace.range("waits"), trace.range("stolen"));
    assert_eq!(Some(stolen.overlap(waits)), stolen.duration());
    assert_eq!(stolen.parent(), Some(trace.range("other call")));
    assert_eq!(trace.range("in stolen").color(), trace.range("other call").color());
    assert_eq!(trace.range("in waits").color(), trace.range("call").color());
}

#[test]
fn concurrent_calls_with_nested_work_share_a_pool() {
    #[nvtx_range(name = "call", payload = id, color = auto)]
    fn call(pool: &ThreadPool, id: u32) {
        pool.install(|| {
            (0..8).into_par_iter().for_each(nvtx_task!(name = "row", payload = id, |_| {
                (0..8).into_par_iter().for_each(nvtx_task!(name = "cell", payload = id, |_| ()));
            }));
        });
    }

    let pool = &pool(4);
    let trace = trace_of(|| {
        std::thread::scope(|scope| {
            for id in 0..6 {
                scope.spawn(nvtx_task!(name = "caller", move || call(pool, id)));
            }
        });
    });
    trace.assert_count("cell", 6 * 8 * 8);
    for cell in trace.ranges_named("cell") {
        let (row, call) = (cell.parent().unwrap(), cell.call().unwrap().range().unwrap());
        assert_eq!((row.name(), row.parent()), ("row", Some(call)));
        assert_eq!((cell.payload(), cell.color()), (call.payload(), call.color()));
    }
}

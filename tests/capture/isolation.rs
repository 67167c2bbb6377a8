//! A capture holds what its own code caused, and nothing else.

use std::sync::{Barrier, mpsc};
use std::thread;
use std::time::Duration;

use nvtx_capture::{Capture, capture, capture_all_threads, capture_async};
use nvtx_runtime::{nvtx_mark, nvtx_range, nvtx_scope, nvtx_task};

use crate::POOL;

/// Its tasks wait for tasks of their own, and so steal whatever else is on the pool.
#[nvtx_range(name = "job", payload = owner, color = auto)]
fn job(owner: u32) {
    POOL.scope(|scope| {
        for _ in 0..3 {
            scope.spawn(nvtx_task!(move |_| {
                nvtx_scope!("split", payload = owner);
                let leaf = nvtx_task!(name = "leaf", payload = owner, thread::yield_now);
                rayon::join(leaf, leaf);
            }));
        }
    });
}

#[test]
fn sixteen_captures_on_one_pool_never_mix() {
    // A sanitizer makes each round some twenty times as slow.
    const ROUNDS: u32 = if option_env!("NVTX_TEST_SANITIZER").is_some() { 10 } else { 100 };
    let barrier = &Barrier::new(16);
    let rounds = |owner: u32| {
        let trees = (0..ROUNDS).map(|_| {
            barrier.wait();
            capture(|| job(owner)).1.tree().to_string()
        });
        let expected = format!(
            "job [capture] call 1 payload={owner}\n  3× task\n    split payload={owner}\n      2× leaf payload={owner}\n"
        );
        trees.collect::<Vec<_>>().into_iter().for_each(|tree| assert_eq!(tree, expected));
    };
    thread::scope(|scope| (0..16).for_each(|owner| drop(scope.spawn(move || rounds(owner)))));
}

#[test]
fn a_task_that_a_waiting_worker_steals_stays_with_its_own_call() {
    let pool = &rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let ((waiting, is_waiting), (ran, has_run)) = (mpsc::channel(), mpsc::channel());
    let (host, guest) = thread::scope(|scope| {
        let host = scope.spawn(move || {
            capture(|| {
                pool.install(nvtx_task!(name = "host", move || {
                    waiting.send(()).unwrap();
                    while has_run.try_recv().is_err() {
                        rayon::yield_now();
                    }
                }));
            })
        });
        is_waiting.recv().unwrap();
        let guest = capture(|| {
            nvtx_scope!("submitter");
            pool.install(nvtx_task!(name = "guest", || nvtx_mark!("inside")));
        });
        ran.send(()).unwrap();
        (host.join().unwrap().1, guest.1)
    });
    assert_eq!(host.tree(), "host [capture]");
    assert_eq!(guest.tree(), "submitter [capture]\n  guest\n    • inside");
    assert_eq!(host.range("host").thread().id(), guest.range("guest").thread().id());
}

#[test]
fn a_capture_waits_for_a_task_that_has_signalled_but_not_returned() {
    let (signal, result) = mpsc::channel();
    let ((), trace) = capture(|| {
        thread::spawn(nvtx_task!(move || {
            signal.send(()).unwrap();
            thread::sleep(Duration::from_millis(30));
            nvtx_mark!("late");
        }));
        result.recv().unwrap();
    });
    assert_eq!(trace.tree(), "task [capture]\n  • late");
}

#[test]
fn the_wait_is_bounded() {
    let ((signal, started), (_hold, held)) = (mpsc::channel(), mpsc::channel::<()>());
    let capture = Capture::start().unwrap();
    thread::spawn(nvtx_task!(move || (signal.send(()), held.recv())));
    started.recv().unwrap();
    let trace = capture.finish_within(Duration::from_millis(10));
    assert_eq!(trace.tree(), "task [capture] (unclosed)\n(1 unclosed range)");
    assert_eq!(trace.range("task").duration(), None);
}

#[nvtx_range(name = "known", domain = "earlier", category = "kind")]
fn known() {}

#[test]
fn names_from_before_the_capture_resolve() {
    let body = || {
        known();
        capture(known).1
    };
    let trace = thread::Builder::new().name("early".into()).spawn(body).unwrap().join().unwrap();
    assert_eq!(trace.tree(), "known [earlier] category=kind");
    assert_eq!(trace.range("known").thread().name(), Some("early"));
}

#[test]
fn a_capture_that_panics_leaves_the_next_one_clean() {
    let doomed = || {
        nvtx_scope!("doomed", color = auto);
        std::panic::resume_unwind(Box::new(()))
    };
    assert!(std::panic::catch_unwind(|| capture(doomed)).is_err());
    let ((), trace) = capture(known);
    assert_eq!(trace.tree(), "known [earlier] category=kind");
    assert_eq!(trace.calls().len(), 0);
}

#[test]
fn an_outer_capture_holds_what_an_inner_one_does() {
    let (inner, outer) = capture(|| {
        nvtx_scope!("outer", color = auto);
        capture(|| thread::spawn(nvtx_task!(known)).join().unwrap()).1
    });
    assert_eq!(inner.tree(), "task [capture]\n  known [earlier] category=kind");
    assert_eq!(outer.tree(), "outer [capture] call 1\n  task\n    known [earlier] category=kind");
}

#[test]
fn only_the_all_threads_mode_sees_an_unwrapped_thread() {
    let unwrapped = || thread::spawn(|| nvtx_mark!("unwrapped")).join().unwrap();
    assert!(capture(unwrapped).1.is_empty());
    assert!(capture_all_threads(unwrapped).1.marks().any(|mark| mark.name() == "unwrapped"));
}

#[nvtx_range(name = "request", payload = owner, color = auto)]
async fn request(owner: u32) {
    let part = || nvtx_task!(name = "part", payload = owner, tokio::task::yield_now());
    let (first, second) = (tokio::spawn(part()), tokio::spawn(part()));
    tokio::task::yield_now().await;
    (first.await.unwrap(), second.await.unwrap()).0
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn async_captures_on_one_runtime_never_mix() {
    let captures: Vec<_> =
        (0..64).map(|owner| tokio::spawn(capture_async(request(owner)))).collect();
    for (owner, capture) in captures.into_iter().enumerate() {
        let expected =
            format!("request [capture] call 1 payload={owner}\n  2× part payload={owner}");
        assert_eq!(capture.await.unwrap().1.tree(), expected.as_str());
    }
}

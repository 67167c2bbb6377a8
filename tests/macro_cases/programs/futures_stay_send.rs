//! Instrumented async fns and wrapped futures stay lazy, stay `Send` and `Sync` when they were,
//! may move between threads while suspended, and need not be `Send`.
use nvtx_runtime::{nvtx_range, nvtx_task};
use std::cell::Cell;
use std::future::Future;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

/// Returns `Pending` exactly once.
async fn pause() {
    let mut paused = false;
    std::future::poll_fn(move |cx| {
        if std::mem::replace(&mut paused, true) {
            return std::task::Poll::Ready(());
        }
        cx.waker().wake_by_ref();
        std::task::Poll::Pending
    })
    .await
}

fn send_and_sync<T: Send + Sync>(value: T) -> T {
    value
}

#[nvtx_range(payload = value)]
async fn square(value: u64) -> u64 {
    pause().await;
    value * value
}

#[nvtx_range]
async fn bump(counter: Rc<Cell<u32>>) {
    pause().await;
    counter.set(counter.get() + 1);
}

pub fn main() {
    // Started on this thread, finished on another.
    let mut future = Box::pin(send_and_sync(nvtx_task!(async move { square(3).await + 1 })));
    assert!(future.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
    let rest = move || future.as_mut().poll(&mut Context::from_waker(Waker::noop()));
    assert_eq!(std::thread::spawn(rest).join().unwrap(), Poll::Ready(10));

    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).build().unwrap();
    let tasks: Vec<_> =
        (1..=4).map(|n| runtime.spawn(nvtx_task!(async move { square(n).await }))).collect();
    let total: u64 = tasks.into_iter().map(|task| runtime.block_on(task).unwrap()).sum();
    assert_eq!(total, 30);
    assert_eq!(runtime.block_on(runtime.spawn(square(5))).unwrap(), 25);
    assert_eq!(
        runtime.block_on(runtime.spawn_blocking(nvtx_task!(move || total + 1))).unwrap(),
        31
    );

    let counter = Rc::new(Cell::new(0));
    let handle = Rc::clone(&counter);
    let local = nvtx_task!(async move {
        handle.set(10);
        bump(handle).await;
    });
    assert_eq!(counter.get(), 0);
    runtime.block_on(local);
    assert_eq!((counter.get(), Rc::strong_count(&counter)), (11, 1));
}

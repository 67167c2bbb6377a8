//! An async fn does nothing until polled, keeps every parameter (also unused and `_` ones)
//! until its body ends, and then drops them in the usual order.
use nvtx_runtime::nvtx_range;
use std::cell::RefCell;
use std::future::Future;

thread_local!(static LOG: RefCell<Vec<&'static str>> = const { RefCell::new(Vec::new()) });

fn note(what: &'static str) {
    LOG.with_borrow_mut(|log| log.push(what));
}

fn drain() -> String {
    LOG.take().join(" ")
}

struct Noisy(&'static str);

impl Drop for Noisy {
    fn drop(&mut self) {
        note(self.0);
    }
}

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

fn block_on<F: Future>(future: F) -> F::Output {
    let mut future = std::pin::pin!(future);
    let mut cx = std::task::Context::from_waker(std::task::Waker::noop());
    loop {
        if let std::task::Poll::Ready(value) = future.as_mut().poll(&mut cx) {
            return value;
        }
    }
}

#[nvtx_range]
async fn parameters(_first: Noisy, _: Noisy, third: Noisy) {
    let _local = Noisy("local");
    note("start");
    pause().await;
    assert_eq!(third.0, "third");
    note("end");
}

#[nvtx_range]
async fn middle_one_used(_a: Noisy, b: Noisy, _c: Noisy) -> usize {
    let whole = &b;
    pause().await;
    whole.0.len()
}

#[nvtx_range(domain = "io")]
async fn tail_temporary(_param: Noisy) -> usize {
    let _local = Noisy("local");
    Noisy("temp").0.len()
}

pub fn main() {
    let future = parameters(Noisy("first"), Noisy("second"), Noisy("third"));
    assert_eq!(drain(), "");
    block_on(future);
    assert_eq!(drain(), "start end local third second first");

    assert_eq!(block_on(middle_one_used(Noisy("a"), Noisy("b"), Noisy("c"))), 1);
    assert_eq!(drain(), "c b a");

    assert_eq!(block_on(tail_temporary(Noisy("param"))), 4);
    assert_eq!(drain(), "local temp param");
}

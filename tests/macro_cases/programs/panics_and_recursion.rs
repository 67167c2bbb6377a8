//! A panic unwinds through with its value and location intact, later calls still work,
//! and direct, mutual and async recursion give the same results.
use nvtx_runtime::nvtx_range;
use std::cell::RefCell;
use std::future::Future;
use std::panic;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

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

fn block_on<F: Future>(future: F) -> F::Output {
    let mut future = std::pin::pin!(future);
    let mut cx = std::task::Context::from_waker(std::task::Waker::noop());
    loop {
        if let std::task::Poll::Ready(value) = future.as_mut().poll(&mut cx) {
            return value;
        }
    }
}

static PANICS: AtomicU32 = AtomicU32::new(0);
static PANIC_LINE: AtomicU32 = AtomicU32::new(0);

#[nvtx_range(payload = depth)]
fn descend(depth: u64) {
    let _frame = Noisy("frame");
    if depth == 0 {
        panic::panic_any(line!());
    }
    descend(depth - 1);
    note("returned");
}

#[nvtx_range]
async fn descend_later(_param: Noisy) {
    descend(0);
}

#[nvtx_range]
fn is_even(n: u32) -> bool {
    n == 0 || is_odd(n - 1)
}

#[nvtx_range]
fn is_odd(n: u32) -> bool {
    n != 0 && is_even(n - 1)
}

#[nvtx_range(payload = n)]
async fn factorial(n: u64) -> u64 {
    if n == 0 {
        return 1;
    }
    n * Box::pin(factorial(n - 1)).await
}

pub fn main() {
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(|info| {
        PANICS.fetch_add(1, SeqCst);
        PANIC_LINE.store(info.location().map_or(0, |at| at.line()), SeqCst);
    }));
    let direct = panic::catch_unwind(|| descend(2));
    let direct_drops = drain();
    let polled = panic::catch_unwind(|| block_on(descend_later(Noisy("param"))));
    panic::set_hook(usual_hook);

    let line = PANIC_LINE.load(SeqCst);
    assert_eq!(PANICS.load(SeqCst), 2);
    assert_eq!(direct.unwrap_err().downcast_ref::<u32>(), Some(&line));
    assert_eq!(direct_drops, "frame frame frame");
    assert_eq!(polled.unwrap_err().downcast_ref::<u32>(), Some(&line));
    assert_eq!(drain(), "frame param");

    assert!(is_even(1000) && is_odd(999));
    assert_eq!(block_on(factorial(10)), 3_628_800);
}

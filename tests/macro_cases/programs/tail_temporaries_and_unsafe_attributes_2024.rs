//! Edition 2024: tail temporaries drop before the locals (so they may borrow them),
//! and `#[unsafe(no_mangle)]` still exports the symbol.
#![deny(warnings)]
use nvtx_runtime::nvtx_range;
use std::cell::RefCell;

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

#[nvtx_range]
fn tail_temporary(_param: Noisy) -> usize {
    let _local = Noisy("local");
    Noisy("temp").0.len()
}

#[nvtx_range]
async fn tail_temporary_later(_param: Noisy) -> usize {
    let _local = Noisy("local");
    Noisy("temp").0.len()
}

// Rejected by the borrow checker if the body is given the rules of an earlier edition.
#[nvtx_range]
fn tail_borrows_local() -> usize {
    let cell = RefCell::new(String::from("abc"));
    cell.borrow().len()
}

#[nvtx_range]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn case_increment(value: *mut i32) {
    unsafe { *value += 1 }
}

mod by_symbol {
    unsafe extern "C" {
        pub fn case_increment(value: *mut i32);
    }
}

pub fn main() {
    assert_eq!(tail_temporary(Noisy("param")), 4);
    assert_eq!(drain(), "temp local param");
    assert_eq!(block_on(tail_temporary_later(Noisy("param"))), 4);
    assert_eq!(drain(), "temp local param");
    assert_eq!(tail_borrows_local(), 3);

    let mut value = 1;
    unsafe { by_symbol::case_increment(&mut value) };
    assert_eq!(value, 2);
}

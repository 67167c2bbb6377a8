//! The expansion raises no warning of its own, contains no `unsafe`, and keeps doc comments,
//! inner attributes and `#[must_use]` in force.
#![deny(warnings, missing_docs, unused_results, unused_qualifications)]
#![allow(clippy::unused_async)]
#![forbid(unsafe_code)]
use nvtx_runtime::nvtx_range;
use std::future::Future;

fn block_on<F: Future>(future: F) -> F::Output {
    let mut future = std::pin::pin!(future);
    let mut cx = std::task::Context::from_waker(std::task::Waker::noop());
    loop {
        if let std::task::Poll::Ready(value) = future.as_mut().poll(&mut cx) {
            return value;
        }
    }
}

/// Documented above the attribute.
#[nvtx_range]
pub fn empty() {}

#[nvtx_range]
/// Documented below the attribute.
pub async fn empty_async() {}

#[nvtx_range]
pub fn documented_inside() -> u8 {
    //! Documented from the inside.
    #![allow(unused_variables)]
    let spare = 1;
    2
}

#[nvtx_range]
async fn allows_inside(Spare: u8) -> u8 {
    #![allow(non_snake_case, unused_mut)]
    let mut Total = Spare + 1;
    Total
}

// One-line bodies trip `unused_braces` when they are pasted inside another block.
#[rustfmt::skip]
#[nvtx_range]
fn one_line(value: u8) -> u8 { value }

#[rustfmt::skip]
#[nvtx_range]
async fn one_line_async(value: u8) -> u8 { value }

#[nvtx_range]
fn ends_in_return(value: u8) -> u8 {
    return value + 1;
}

#[nvtx_range]
fn unfinished() -> u8 {
    todo!()
}

#[nvtx_range]
async fn unfinished_async() -> u8 {
    todo!()
}

#[nvtx_range]
#[must_use]
fn precious() -> u8 {
    3
}

#[expect(unused_must_use)]
fn ignores_precious() {
    precious();
}

pub fn main() {
    empty();
    block_on(empty_async());
    assert_eq!(documented_inside(), 2);
    assert_eq!(block_on(allows_inside(1)), 2);
    assert_eq!(one_line(1) + block_on(one_line_async(2)) + ends_in_return(3), 7);
    let _never_called = (unfinished, unfinished_async);
    ignores_precious();
}

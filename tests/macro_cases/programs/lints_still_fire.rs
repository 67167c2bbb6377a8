//! The compiler and Clippy still see an annotated function as the user's, and lint it as before.
use nvtx_runtime::{nvtx_range, nvtx_task};

use crate::support::{block_on, pause};

#[nvtx_range]
#[expect(dead_code)]
fn never_called() {}

#[nvtx_range]
#[expect(unused_variables)]
fn unused_parameter(spare: u8) {}

#[nvtx_range]
#[expect(unused_variables)]
async fn unused_async_parameter(spare: u8) {
    pause().await;
}

#[nvtx_range]
#[expect(unused_mut)]
async fn needless_mut(mut value: u8) -> u8 {
    pause().await;
    value
}

#[nvtx_range]
#[expect(unreachable_code)]
fn unreachable_tail() -> u8 {
    return 1;
    2
}

#[nvtx_range]
#[expect(unconditional_recursion)]
fn endless() {
    endless();
}

#[nvtx_range]
#[expect(clippy::ptr_arg)]
fn borrows_a_vector(values: &Vec<u8>) -> usize {
    values.len()
}

#[nvtx_range]
#[expect(clippy::len_zero)]
async fn compares_a_length(values: &[u8]) -> bool {
    pause().await;
    values.len() == 0
}

#[nvtx_range]
#[expect(clippy::unused_async, clippy::needless_return)]
async fn expects_what_may_not_fire() -> u8 {
    return 1;
}

#[nvtx_range]
async fn expects_inside(value: Option<u8>) -> Option<u8> {
    #![expect(clippy::needless_question_mark)]
    pause().await;
    Some(value?)
}

#[nvtx_range]
#[expect(clippy::toplevel_ref_arg)]
async fn expects_of_a_pattern(ref value: u8) -> u8 {
    pause().await;
    *value
}

struct Pair {
    left: u8,
    right: u8,
}

#[nvtx_range]
#[expect(clippy::derivable_impls)]
impl Default for Pair {
    fn default() -> Self {
        Self { left: 0, right: 0 }
    }
}

impl Pair {
    #[nvtx_range]
    #[expect(clippy::misnamed_getters)]
    fn left(&self) -> u8 {
        self.right
    }
}

struct Stub;

#[nvtx_range]
#[expect(clippy::unused_async)]
impl Stub {
    async fn expects_with_its_block() {}
}

#[nvtx_range]
async fn expects_in_one_build(#[cfg_attr(test, expect(unused_variables))] stream: u8) {
    pause().await;
}

#[nvtx_range]
#[deprecated]
fn old() {}

pub fn main() {
    unused_parameter(0);
    block_on(unused_async_parameter(0));
    assert_eq!(block_on(needless_mut(1)), unreachable_tail());
    block_on(expects_in_one_build(block_on(expects_what_may_not_fire())));
    assert_eq!(block_on(expects_inside(None)), None);
    block_on(Stub::expects_with_its_block());
    assert_eq!(block_on(expects_of_a_pattern(Pair::default().left)), Pair::default().left());
    let _ = endless;
    assert_eq!(borrows_a_vector(&vec![1]), 1);
    assert!(block_on(compares_a_length(&[])));
    #[expect(deprecated)]
    old();
    #[expect(unused_variables)]
    nvtx_task!(|spare: u8| ())(0);
    #[expect(unused_must_use)]
    {
        nvtx_task!(async {});
    }
}

//! What an annotation does about macros that it cannot see into changes no code around them.
#![allow(clippy::manual_range_patterns, reason = "a pattern that looks like a closure is the point")]
use std::future::{Future, ready};
use std::panic::{UnwindSafe, catch_unwind};
use std::pin::Pin;

use nvtx_runtime::{nvtx_range, nvtx_task};

use crate::support::block_on;

macro_rules! same {
    ($($tokens:tt)*) => { $($tokens)* };
}

#[nvtx_range(color = auto)]
fn closures(flag: bool) -> u8 {
    let choose = |a: bool| if a { 1 } else { 2 } + if flag { same!(3) } else { 4 };
    #[rustfmt::skip]
    let (add, is_small) = (|x: u8| same!{x} + 1, matches!(choose(true), | 1 | same!(4)));
    let with_item = || {
        fn inner() -> u8 {
            nvtx_task!(|| 1)()
        }
        same!(inner())
    };
    let mut sum = add(choose(flag)) + with_item() + u8::from(is_small);
    for number in [0, 1] {
        let is_counted = number > 0 || {
            if same!(flag) {
                continue;
            }
            false
        };
        sum += u8::from(is_counted);
    }
    sum
}

#[nvtx_range(color = auto)]
fn asserts() {
    assert!([0, 1].iter().all(|x| same!(*x > 1)));
}

#[nvtx_range]
fn with_more_traits() -> Pin<Box<dyn Future<Output = u8> + Send + UnwindSafe>> {
    let number = same!(2);
    Box::pin(async move { number })
}

trait GpuFuture {
    fn wait(self) -> u8;
}

impl GpuFuture for u8 {
    fn wait(self) -> u8 {
        self
    }
}

#[nvtx_range]
fn only_named_as_a_future() -> impl GpuFuture {
    3
}

#[nvtx_range]
fn only_holds_futures() -> std::collections::VecDeque<impl Future<Output = Result<u8, ()>> + Send> {
    [ready(Ok(1))].into()
}

macro_rules! statements {
    ($($statement:stmt);*) => {
        #[nvtx_range]
        async fn of_statements() { $($statement)* }
    };
}

statements!(ready(()).await; ready(()).await);

pub fn main() {
    assert_eq!(closures(true), 8);
    let failure = catch_unwind(asserts).unwrap_err();
    assert_eq!(failure.downcast_ref(), Some(&"assertion failed: [0, 1].iter().all(|x| same!(*x > 1))"));
    assert_eq!(block_on(with_more_traits()) + only_named_as_a_future().wait(), 5);
    assert_eq!(only_holds_futures().pop_front().map(block_on), Some(Ok(1)));
    block_on(of_statements());
}

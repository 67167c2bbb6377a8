//! What an async fn returns is inferred and coerced as it was, and its future keeps its auto traits.
use std::convert::Infallible;
use std::error::Error;
use std::fmt::{Debug, Display};
use std::future::Future;
use std::panic::{AssertUnwindSafe, RefUnwindSafe, UnwindSafe, catch_unwind, resume_unwind};
use std::pin::Pin;

use nvtx_runtime::{nvtx_range, nvtx_scope, nvtx_task};

use crate::support::{block_on, pause};

#[nvtx_range]
async fn never() -> ! {
    pause().await;
    resume_unwind(Box::new(()))
}

#[nvtx_range]
async fn uninhabited() -> Infallible {
    never().await
}

#[nvtx_range]
async fn serve() -> Result<Infallible, Box<dyn Error>> {
    loop {
        pause().await;
        "x".parse::<u8>()?;
    }
}

#[nvtx_range]
async fn opaque_in_result(text: &str) -> Result<impl Display, Box<dyn Error>> {
    pause().await;
    Ok(text.parse::<u8>()?)
}

#[nvtx_range]
async fn opaque_closure(step: u8) -> impl Fn(&str) -> &str {
    pause().await;
    move |text| &text[step.into()..]
}

#[nvtx_range]
async fn opaque_unit() -> impl Debug {
    pause().await;
}

#[nvtx_range]
async fn unsized_inside(number: bool) -> Option<Box<dyn Display>> {
    pause().await;
    if number { Some(Box::new(1)) } else { Some(Box::new("one")) }
}

#[nvtx_range]
async fn dereferenced<'a>(text: &'a Box<str>, bytes: &'a [u8; 2]) -> (&'a str, &'a [u8]) {
    #![allow(clippy::borrowed_box)]
    pause().await;
    (text, bytes)
}

#[nvtx_range]
async fn pointer() -> fn(u8) -> u8 {
    pause().await;
    |n| n + 1
}

#[nvtx_range]
async fn collected<T: FromIterator<u8>>() -> T
where
    u8: Copy,
{
    pause().await;
    (1..=3).collect()
}

#[nvtx_range]
async fn future_of_a_future() -> impl Future<Output = u8> {
    pause().await;
    async { 5 }
}

#[nvtx_range(payload = depth)]
fn recursive(depth: u8) -> Pin<Box<dyn Future<Output = Box<dyn Display + Send>> + Send>> {
    if depth == 0 {
        return Box::pin(std::future::ready(Box::new("bottom") as _));
    }
    Box::pin(async move {
        let below = recursive(depth - 1).await;
        Box::new(format!("<{below}>")) as _
    })
}

// The block learns its output from the function's signature.
#[nvtx_range]
fn expected_output(text: &str) -> impl Future<Output = Result<Box<dyn Display>, Box<dyn Error>>> {
    let parsed = text.parse::<u8>();
    async move {
        let number: Box<dyn Display> = Box::new(parsed?);
        Ok(number)
    }
}

#[nvtx_range]
fn coerced_output() -> impl Future<Output = Box<dyn Display>> {
    let number = 4;
    async move { Box::new(number) as _ }
}

#[nvtx_range(name = "{n}", color = auto, polls)]
async fn busy(n: u8) -> u8 {
    nvtx_scope!("scope {n}", color = auto);
    nvtx_task!(name = "task {n}", payload = n, pause()).await;
    n
}

trait Handler: Fn(&str) -> usize {}

impl<F: Fn(&str) -> usize> Handler for F {}

#[nvtx_range]
async fn closure_behind_a_trait(extra: usize) -> impl Handler {
    pause().await;
    move |text| text.len() + extra
}

#[nvtx_range]
async fn closure_in_a_tuple(power: u32) -> (u32, impl Fn(u32) -> u32) {
    pause().await;
    (power, move |base| base.pow(power))
}

const fn with_auto_traits<T: Send + Sync + UnwindSafe + RefUnwindSafe>(value: T) -> T {
    value
}

pub fn main() {
    assert!(catch_unwind(AssertUnwindSafe(|| block_on(uninhabited()))).is_err());
    assert!(block_on(serve()).is_err());
    assert_eq!(block_on(opaque_in_result("4")).unwrap().to_string(), "4");
    assert_eq!(block_on(opaque_closure(1))("abc"), "bc");
    assert_eq!(block_on(closure_behind_a_trait(1))("abc"), 4);
    assert_eq!(block_on(closure_in_a_tuple(2)).1(3), 9);
    assert_eq!(format!("{:?}", block_on(opaque_unit())), "()");
    assert_eq!(block_on(unsized_inside(false)).unwrap().to_string(), "one");
    assert_eq!(block_on(dereferenced(&"a".into(), b"bc")), ("a", &b"bc"[..]));
    assert_eq!(block_on(pointer())(1), 2);
    assert_eq!(block_on(collected::<Vec<_>>()), [1, 2, 3]);
    assert_eq!(block_on(block_on(future_of_a_future())), 5);
    assert_eq!(block_on(recursive(2)).to_string(), "<<bottom>>");
    assert_eq!(block_on(expected_output("3")).unwrap().to_string(), "3");
    assert_eq!(block_on(coerced_output()).to_string(), "4");
    assert_eq!(block_on(with_auto_traits(busy(2))), 2);

    let mut unpin = nvtx_task!(std::future::ready(1));
    assert_eq!(block_on(&mut unpin), 1);
}

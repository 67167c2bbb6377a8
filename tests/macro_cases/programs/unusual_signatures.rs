//! Signatures and bodies that are legal but rare.
use std::fmt::Debug;
use std::future::Future;
use std::ops::Add;
use std::pin::Pin;
use std::task::{Context, Poll};

use nvtx_runtime::{nvtx_mark, nvtx_range, nvtx_scope, nvtx_task};

use crate::support::{block_on, pause};

#[nvtx_range]
fn never_but_opaque(fail: bool) -> impl Debug + use<> {
    if fail {
        unimplemented!();
    }
    loop {
        if !std::hint::black_box(fail) {
            break 1;
        }
    }
}

#[nvtx_range]
fn promoted() -> &'static [u8] {
    &[1, 2]
}

#[nvtx_range]
async fn promoted_later() -> &'static dyn Debug {
    pause().await;
    &1
}

#[nvtx_range]
fn macro_statement_last(values: &mut Vec<u8>) {
    macro_rules! push_twice {
        ($value:expr) => {
            values.push($value);
            values.push($value);
        };
    }
    push_twice! { 1 }
}

#[nvtx_range]
#[expect(clippy::items_after_statements)]
fn item_last() {
    later();
    const fn later() {}
}

// An item of the body hides a name from the body, but not from the annotation.
#[nvtx_range(payload = promoted().len())]
fn shadowing() -> u8 {
    const fn promoted() -> u8 {
        3
    }
    promoted()
}

#[nvtx_range]
async fn bounds_with_arrows<F: Fn(u8) -> u8, G>(first: F, second: G) -> [u8; { 1 + 1 }]
where
    G: Fn() -> u8,
{
    #![allow(unused_braces)]
    std::future::ready([first(1), second()]).await
}

#[nvtx_range(payload = *pointer)]
#[allow(unsafe_op_in_unsafe_fn)]
async unsafe fn dereferences(pointer: &'static u8, raw: usize) -> u8 {
    pause().await;
    *std::ptr::with_exposed_provenance::<u8>(raw) + pointer
}

#[nvtx_range(payload = value)]
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "sse2")]
#[cold]
fn with_features(value: u8) -> u8 {
    value
}

#[repr(C, packed)]
#[derive(Clone, Copy)]
struct Packed(u8, u32);

#[nvtx_range(payload = self.1)]
impl Add for Packed {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

#[nvtx_range(name = "poll")]
fn poll(ready: Pin<&mut Ready>, _: &mut Context<'_>) -> Poll<u8> {
    Poll::Ready(ready.get_mut().0)
}

struct Ready(u8);

#[nvtx_range]
impl Future for Ready {
    type Output = u8;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<u8> {
        poll(self, context)
    }
}

#[nvtx_range]
impl Drop for Ready {
    fn drop(&mut self) {}
}

/// # Safety
/// Nothing is asked.
unsafe trait Marker {
    unsafe fn mark<'a>(text: &'a str, _: &'a str) -> impl Future<Output = &'a str> + Send;
}

#[nvtx_range]
unsafe impl Marker for fn(u8) -> u8 {
    #![allow(clippy::manual_async_fn)]

    unsafe fn mark<'a>(text: &'a str, _: &'a str) -> impl Future<Output = &'a str> + Send {
        async move { text }
    }
}

#[nvtx_range(color = auto)]
impl Packed {}

// The value is neither `Sync` nor kept across the `.await`, so the future is `Send`.
#[nvtx_range(name = "{cell:?}", payload = cell.get())]
async fn reads_a_cell(cell: std::cell::Cell<u8>) -> u8 {
    nvtx_mark!("{cell:?}");
    nvtx_scope!("{cell:?}", payload = cell.get());
    nvtx_task!(name = "{cell:?}", payload = cell.get(), pause()).await;
    nvtx_task!(name = "{cell:?}", payload = cell.get(), async { pause().await }).await;
    cell.get()
}

#[nvtx_range]
async fn takes_the_uninhabited(never: std::convert::Infallible) -> u8 {
    match never {}
}

#[nvtx_range]
fn labels_and_loops() -> u8 {
    let mut total = 0;
    'outer: for row in 0..3 {
        nvtx_scope!("row");
        for column in 0..3 {
            if column > row {
                continue 'outer;
            }
            total += nvtx_task!(|| {
                for step in 1.. {
                    if step > 1 {
                        break;
                    }
                }
                1
            })();
        }
    }
    total
}

const fn is_send<T: Send>(value: T) -> T {
    value
}

pub fn main() {
    assert_eq!(format!("{:?} {:?}", never_but_opaque(false), block_on(promoted_later())), "1 1");
    let mut values = Vec::new();
    macro_statement_last(&mut values);
    item_last();
    assert_eq!((values.len(), shadowing(), labels_and_loops()), (2, 3, 6));
    assert_eq!(block_on(bounds_with_arrows(|n| n, || 2)), [1, 2]);
    let address = promoted().as_ptr().expose_provenance();
    assert_eq!(block_on(unsafe { dereferences(&2, address) }), 3);
    #[cfg(target_arch = "x86_64")]
    assert_eq!(unsafe { with_features(1) }, 1);
    assert_eq!({ (Packed(1, 2) + Packed(3, 4)).1 }, 6);
    assert_eq!(block_on(Ready(4)), 4);
    assert_eq!(block_on(unsafe { <fn(u8) -> u8>::mark("a", "b") }), "a");
    assert_eq!(block_on(is_send(reads_a_cell(5.into()))), 5);
    let _ = takes_the_uninhabited;
}

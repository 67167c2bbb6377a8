//! An async fn's parameters may be patterns, carry attributes or be configured away, and the
//! annotation may read any of them.
#![allow(clippy::toplevel_ref_arg, reason = "`ref` parameters are a form to test")]
use std::pin::Pin;

use nvtx_runtime::nvtx_range;

use crate::support::{block_on, pause};

struct Request {
    path: String,
    body: Vec<u8>,
}

struct Json<T>(T);
struct Unit;

#[nvtx_range(name = "{path} {id}", payload = body.len())]
async fn destructured(
    Json(Request { path, mut body }): Json<Request>,
    (id, _): (u8, u8),
) -> String {
    pause().await;
    body.push(id);
    path + std::str::from_utf8(&body).unwrap()
}

#[nvtx_range(payload = first + *second + third.len() + last)]
async fn through_references(
    &first: &usize,
    (second, _): &mut (usize, u8),
    ref mut third: String,
    &mut [.., last]: &mut [usize; 2],
) -> usize {
    pause().await;
    *second += 1;
    third.push('!');
    first + third.len() + last
}

#[nvtx_range(payload = either)]
async fn alternatives((Ok(either) | Err(either)): Result<u8, u8>, Unit: Unit, (): ()) -> u8 {
    pause().await;
    either
}

#[nvtx_range(name = "{only_named:>width$}", payload = only_counted + part)]
async fn read_only_by_the_annotation(
    only_named: &str,
    width: usize,
    only_counted: u8,
    (part, rest): (u8, u8),
) -> u8 {
    pause().await;
    rest
}

#[nvtx_range(payload = kept)]
async fn configured(
    #[cfg(false)] kept: NoSuchType,
    #[cfg(true)] kept: u8,
    #[cfg(false)] (gone, _): (u8, u8),
    #[cfg_attr(true, cfg(false))] gone_too: u8,
    #[allow(unused_variables)] spare: u8,
    #[expect(unused_variables)] expected: u8,
    #[cfg_attr(true, allow(unused_mut))] mut unchanged: u8,
    #[allow(non_snake_case)] Loud: u8,
) -> u8 {
    pause().await;
    kept + unchanged + Loud
}

#[nvtx_range(payload = r#type)]
async fn raw_and_generic<F: Fn(u8) -> u8, const N: usize>(
    r#type: u8,
    change: F,
    text: impl AsRef<str>,
    _: [u8; N],
    callback: for<'a> fn(&'a str) -> &'a str,
) -> usize {
    let total = usize::from(change(r#type)) + callback(text.as_ref()).len() + N;
    std::future::ready(total).await
}

struct Counter(u8);

impl Counter {
    #[nvtx_range(payload = self.0)]
    async fn pinned(mut self: Pin<&mut Self>) {
        pause().await;
        self.0 += 1;
    }

    #[nvtx_range(payload = self.0)]
    async fn field(&mut self) -> &mut u8 {
        pause().await;
        &mut self.0
    }

    #[nvtx_range(payload = self.0)]
    async fn boxed(mut self: Box<Self>, Self(other): Self) -> u8 {
        pause().await;
        self.0 += other;
        self.0
    }
}

pub fn main() {
    let request = Request { path: "/".into(), body: b"a".to_vec() };
    assert_eq!(block_on(destructured(Json(request), (b'b', 0))), "/ab");

    let mut pair = (2, 0);
    assert_eq!(block_on(through_references(&1, &mut pair, "abc".into(), &mut [0, 4])), 9);
    assert_eq!(pair.0, 3);

    assert_eq!(block_on(alternatives(Err(3), Unit, ())), 3);
    assert_eq!(block_on(read_only_by_the_annotation("a", 4, 1, (2, 3))), 3);
    assert_eq!(block_on(configured(1, 0, 0, 2, 4)), 7);
    assert_eq!(block_on(raw_and_generic(1, |n| n + 1, " ab ", [0; 3], str::trim)), 7);

    let mut counter = Counter(0);
    block_on(Pin::new(&mut counter).pinned());
    *block_on(counter.field()) += 2;
    assert_eq!(block_on(Box::new(counter).boxed(Counter(4))), 7);
}

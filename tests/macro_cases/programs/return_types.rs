//! `impl Trait` with lifetimes, `&mut` borrows, unsized coercions and `!` all work as return types.
use nvtx_runtime::nvtx_range;
use std::fmt::Display;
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

#[nvtx_range]
fn long_words<'a>(text: &'a str, min: usize) -> impl Iterator<Item = &'a str> + 'a {
    text.split(' ').filter(move |word| word.len() >= min)
}

#[nvtx_range]
fn scaler(factor: &str) -> Result<impl Fn(i32) -> i32, std::num::ParseIntError> {
    let factor: i32 = factor.parse()?;
    Ok(move |value| value * factor)
}

#[nvtx_range]
async fn lengths<'a>(words: &'a [&'a str]) -> impl Iterator<Item = usize> + 'a {
    words.iter().map(|word| word.len())
}

#[nvtx_range]
fn last_slot(values: &mut Vec<u32>) -> &mut u32 {
    if values.is_empty() {
        values.push(0);
    }
    let last = values.len() - 1;
    &mut values[last]
}

#[nvtx_range]
async fn tail_slice(values: &mut [u32]) -> &mut [u32] {
    &mut values[1..]
}

#[nvtx_range]
fn label(kind: u8) -> Box<dyn Display> {
    match kind {
        0 => return Box::new('z'),
        1 => Box::new(1.5),
        _ => Box::new("many"),
    }
}

#[nvtx_range]
async fn label_later(number: bool) -> Box<dyn Display> {
    if number {
        return Box::new(7);
    }
    Box::new("seven")
}

#[nvtx_range]
fn give_up(code: u8) -> ! {
    std::panic::resume_unwind(Box::new(code))
}

pub fn main() {
    assert_eq!(long_words("a bcd ef ghij", 3).collect::<Vec<_>>(), ["bcd", "ghij"]);
    assert_eq!(scaler("3").unwrap()(5), 15);
    assert!(scaler("three").is_err());
    assert_eq!(block_on(lengths(&["ab", "cde"])).sum::<usize>(), 5);

    let mut values = Vec::new();
    *last_slot(&mut values) += 4;
    values.push(1);
    block_on(tail_slice(&mut values))[0] = 9;
    assert_eq!(values, [4, 9]);

    assert_eq!(format!("{} {} {}", label(0), label(1), label(2)), "z 1.5 many");
    assert_eq!(block_on(label_later(true)).to_string(), "7");
    assert_eq!(block_on(label_later(false)).to_string(), "seven");

    let diverges: fn(u8) -> ! = give_up;
    let cause = std::panic::catch_unwind(|| diverges(3)).unwrap_err();
    assert_eq!(cause.downcast_ref::<u8>(), Some(&3));
}

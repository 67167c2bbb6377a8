//! `return`, `?` (with its error conversion), `let ... else` and labelled breaks leave
//! the function with the same value, in sync and async bodies.
use nvtx_runtime::nvtx_range;
use std::future::Future;
use std::num::ParseIntError;

fn block_on<F: Future>(future: F) -> F::Output {
    let mut future = std::pin::pin!(future);
    let mut cx = std::task::Context::from_waker(std::task::Waker::noop());
    loop {
        if let std::task::Poll::Ready(value) = future.as_mut().poll(&mut cx) {
            return value;
        }
    }
}

#[derive(Debug, PartialEq)]
enum Fault {
    Empty,
    NotANumber,
}

impl From<ParseIntError> for Fault {
    fn from(_: ParseIntError) -> Self {
        Fault::NotANumber
    }
}

#[nvtx_range(color = red)]
fn doubled(text: &str) -> Result<u32, Fault> {
    if text.is_empty() {
        return Err(Fault::Empty);
    }
    Ok(text.parse::<u32>()? * 2)
}

#[nvtx_range(color = 0x3366CC)]
async fn doubled_later(text: &str) -> Result<u32, Fault> {
    let Some(word) = text.split_whitespace().next() else {
        return Err(Fault::Empty);
    };
    Ok(word.parse::<u32>()? * 2)
}

#[nvtx_range(color = auto)]
fn first_even_after_head(values: &[u32]) -> Option<u32> {
    let (_, rest) = values.split_first()?;
    'search: {
        for &value in rest {
            if value % 2 == 0 {
                break 'search Some(value);
            }
        }
        None
    }
}

#[nvtx_range(category = "control flow")]
fn push_unless_full(queue: &mut Vec<u8>) {
    if queue.len() == 2 {
        return;
    }
    queue.push(0);
}

pub fn main() {
    assert_eq!(doubled("21"), Ok(42));
    assert_eq!(doubled(""), Err(Fault::Empty));
    assert_eq!(doubled("x"), Err(Fault::NotANumber));

    assert_eq!(block_on(doubled_later(" 4 5")), Ok(8));
    assert_eq!(block_on(doubled_later(" ")), Err(Fault::Empty));
    assert_eq!(block_on(doubled_later("x")), Err(Fault::NotANumber));

    assert_eq!(first_even_after_head(&[]), None);
    assert_eq!(first_even_after_head(&[2, 3]), None);
    assert_eq!(first_even_after_head(&[2, 3, 8, 10]), Some(8));

    let mut queue = Vec::new();
    (0..5).for_each(|_| push_unless_full(&mut queue));
    assert_eq!(queue.len(), 2);
}

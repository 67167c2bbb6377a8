//! The expansion neither captures nor needs the caller's names: it works inside `macro_rules!`,
//! without the prelude, with `std`, `core` and `Option` shadowed, and on raw identifiers.
#![deny(warnings)]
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

#[nvtx_range(payload = guard)]
fn likely_names(guard: u64, _guard: u64, _range: u64, range: u64, payload: u64) -> u64 {
    guard + _guard + _range + range + payload
}

#[nvtx_range]
async fn likely_async_names(fut: u64, future: u64, __guard: u64, __range: u64) -> u64 {
    fut + future + __guard + __range
}

#[nvtx_range(payload = r#in)]
fn r#match(r#in: u64) -> u64 {
    r#in + 1
}

macro_rules! getter {
    ($name:ident, $field:tt) => {
        #[nvtx_range(payload = self.$field)]
        fn $name(&self) -> u64 {
            self.$field
        }
    };
}

struct Pair(u64, u64);

impl Pair {
    getter!(left, 0);
    getter!(right, 1);
}

#[allow(dead_code)]
mod shadowed {
    use super::nvtx_range;

    mod std {}
    mod core {}
    pub struct Option(pub u64);
    struct Some;
    struct None;
    struct Box;
    trait Future {}
    fn drop() {}

    #[nvtx_range(domain = "shadowed", category = "names", color = red, payload = value)]
    pub fn wrap(value: u64) -> Option {
        Option(value)
    }

    #[nvtx_range(payload = value)]
    pub async fn wrap_later(value: u64) -> Option {
        Option(value)
    }
}

#[no_implicit_prelude]
mod bare {
    #[::nvtx_runtime::nvtx_range(domain = "bare", color = auto, payload = value)]
    pub fn same(value: u64) -> u64 {
        value
    }

    #[::nvtx_runtime::nvtx_range(category = "bare", payload = value)]
    pub async fn same_later(value: u64) -> u64 {
        value
    }
}

pub fn main() {
    assert_eq!(likely_names(1, 2, 4, 8, 16), 31);
    assert_eq!(block_on(likely_async_names(1, 2, 4, 8)), 15);
    assert_eq!(r#match(1), 2);
    assert_eq!((Pair(3, 4).left(), Pair(3, 4).right()), (3, 4));
    assert_eq!(shadowed::wrap(5).0 + block_on(shadowed::wrap_later(6)).0, 11);
    assert_eq!(bare::same(7) + block_on(bare::same_later(8)), 15);
}

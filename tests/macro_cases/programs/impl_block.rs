//! On an impl block, `const fn` stays const, `cfg`'d methods and non-function items are kept
//! as written, and a method may carry its own attribute.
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

struct Ring<T, const N: usize> {
    items: Vec<T>,
}

macro_rules! emptiness {
    () => {
        fn is_empty(&self) -> bool {
            self.items.is_empty()
        }
    };
}

#[nvtx_range(domain = "ring", color = auto)]
impl<T, const N: usize> Ring<T, N>
where
    T: Clone,
{
    const CAPACITY: usize = N;

    const fn new() -> Self {
        Self { items: Vec::new() }
    }

    emptiness!();

    fn push(&mut self, item: T) -> &mut Self {
        if self.items.len() == Self::CAPACITY {
            self.items.remove(0);
        }
        self.items.push(item);
        self
    }

    #[nvtx_range(name = "copy out", payload = self.items.len() as u64)]
    async fn snapshot(&self) -> Vec<T> {
        self.items.clone()
    }

    #[cfg(all())]
    fn flavour(&self) -> &'static str {
        "enabled"
    }

    #[cfg(any())]
    fn flavour(&self) -> NoSuchType {
        no_such_function()
    }
}

#[nvtx_range]
impl<T, const N: usize> Iterator for Ring<T, N> {
    type Item = T;

    fn next(&mut self) -> Option<Self::Item> {
        self.items.pop()
    }
}

const EMPTY: Ring<u8, 2> = Ring::new();

pub fn main() {
    let mut ring = EMPTY;
    assert!(ring.is_empty());
    ring.push(1).push(2).push(3);
    assert_eq!(block_on(ring.snapshot()), [2, 3]);
    assert_eq!(ring.flavour(), "enabled");
    assert_eq!(ring.collect::<Vec<_>>(), [3, 2]);
}

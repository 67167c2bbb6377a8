//! Destructuring and `mut` parameters, and every form of `self`, are accepted unchanged.
#![deny(warnings)]
use nvtx_runtime::nvtx_range;
use std::future::Future;
use std::pin::Pin;
use std::rc::Rc;
use std::sync::Arc;

fn block_on<F: Future>(future: F) -> F::Output {
    let mut future = std::pin::pin!(future);
    let mut cx = std::task::Context::from_waker(std::task::Waker::noop());
    loop {
        if let std::task::Poll::Ready(value) = future.as_mut().poll(&mut cx) {
            return value;
        }
    }
}

struct Extent {
    width: u32,
    height: u32,
}

#[nvtx_range]
fn patterns((x, y): (u32, u32), Extent { width, .. }: &Extent, [head, .., tail]: [u32; 3]) -> u32 {
    x + y + width + head + tail
}

#[nvtx_range]
fn bindings(mut count: u32, &step: &u32, ref name: String, whole @ (low, _): (u32, u32)) -> u32 {
    count += step;
    count + name.len() as u32 + whole.1 + low
}

#[nvtx_range]
async fn async_patterns(mut text: String, Extent { width: mut w, height }: Extent) -> String {
    w *= height;
    text.push_str(&w.to_string());
    text
}

struct Tally(u32);

impl Tally {
    #[nvtx_range]
    fn new() -> Self {
        Self(1)
    }
    #[nvtx_range]
    fn shared(&self) -> u32 {
        self.0
    }
    #[nvtx_range]
    fn exclusive<'a>(&'a mut self) -> &'a mut Self {
        self.0 += 1;
        self
    }
    #[nvtx_range]
    fn owned(self) -> u32 {
        self.0
    }
    #[nvtx_range]
    fn owned_mut(mut self) -> Self {
        self.0 *= 10;
        self
    }
    #[nvtx_range]
    fn boxed(self: Box<Self>) -> u32 {
        self.0
    }
    #[nvtx_range]
    fn counted(self: Rc<Self>) -> usize {
        Rc::strong_count(&self)
    }
    #[nvtx_range]
    fn borrowed_arc(self: &Arc<Self>) -> usize {
        Arc::strong_count(self)
    }
    #[nvtx_range]
    fn pinned(mut self: Pin<&mut Self>) {
        self.0 += 5;
    }
    #[nvtx_range]
    async fn async_owned_mut(mut self) -> Self {
        self.0 += 100;
        self
    }
    #[nvtx_range]
    async fn async_arc(self: Arc<Self>) -> String {
        format!("{}/{}", self.0, Arc::strong_count(&self))
    }
}

pub fn main() {
    assert_eq!(patterns((1, 2), &Extent { width: 3, height: 0 }, [4, 0, 5]), 15);
    assert_eq!(bindings(1, &2, "abc".into(), (4, 5)), 15);
    assert_eq!(block_on(async_patterns("n=".into(), Extent { width: 6, height: 7 })), "n=42");

    let mut tally = Tally::new();
    assert_eq!(tally.exclusive().exclusive().shared(), 3);
    Pin::new(&mut tally).pinned();
    assert_eq!(block_on(tally.owned_mut().async_owned_mut()).owned(), 180);
    assert_eq!(Box::new(Tally(2)).boxed(), 2);
    assert_eq!(Rc::new(Tally(0)).counted(), 1);
    let shared = Arc::new(Tally(9));
    assert_eq!(shared.borrowed_arc(), 1);
    assert_eq!(block_on(shared.async_arc()), "9/1");
}

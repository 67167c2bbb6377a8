//! Generics, `where` clauses, const generics, trait default methods and `async fn` in traits
//! keep their signatures; a trait that was usable as `dyn` still is.
use nvtx_runtime::nvtx_range;
use std::fmt::Debug;
use std::future::Future;
use std::sync::atomic::{AtomicU32, Ordering};

fn block_on<F: Future>(future: F) -> F::Output {
    let mut future = std::pin::pin!(future);
    let mut cx = std::task::Context::from_waker(std::task::Waker::noop());
    loop {
        if let std::task::Poll::Ready(value) = future.as_mut().poll(&mut cx) {
            return value;
        }
    }
}

#[nvtx_range(payload = N as u64)]
fn filled<T, const N: usize>() -> [T; N]
where
    T: Default + Copy,
{
    [T::default(); N]
}

#[nvtx_range]
fn describe<T: Debug + ?Sized>(value: &T, suffix: impl AsRef<str>) -> String {
    format!("{value:?}{}", suffix.as_ref())
}

#[nvtx_range]
fn trimmed_len<F>(trim: F) -> usize
where
    F: for<'a> Fn(&'a str) -> &'a str,
{
    trim(&String::from("  four ")).len()
}

// One counter for all instantiations, as with any static in a generic function.
#[nvtx_range]
fn ticket<T>(_: T) -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

trait Shape {
    fn sides(&self) -> u32;

    #[nvtx_range]
    fn angle_sum(&self) -> u32 {
        (self.sides() - 2) * 180
    }
}

struct Polygon<const N: u32>;

impl<const N: u32> Shape for Polygon<N> {
    #[nvtx_range]
    fn sides(&self) -> u32 {
        N
    }
}

trait Source {
    type Item;

    async fn next(&mut self) -> Self::Item;

    #[nvtx_range]
    async fn pair(&mut self) -> (Self::Item, Self::Item) {
        (self.next().await, self.next().await)
    }
}

impl Source for u8 {
    type Item = u8;

    #[nvtx_range]
    async fn next(&mut self) -> Self::Item {
        *self += 1;
        *self
    }
}

pub fn main() {
    assert_eq!(filled::<u8, 3>(), [0, 0, 0]);
    assert_eq!(describe::<[u8]>(&[1, 2], "!"), "[1, 2]!");
    assert_eq!(trimmed_len(|text| text.trim()), 4);
    assert_eq!([ticket(0u8), ticket("text"), ticket(())], [0, 1, 2]);

    let shapes: [&dyn Shape; 2] = [&Polygon::<3>, &Polygon::<5>];
    assert_eq!(shapes.map(|shape| shape.angle_sum()), [180, 540]);
    assert_eq!(block_on(10u8.pair()), (11, 12));
}

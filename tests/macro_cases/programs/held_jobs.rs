//! A job that is not written in place keeps its kind, `Copy`, `Clone` and its result.
use std::future::Future;
use std::pin::Pin;
use std::rc::Rc;

use nvtx_runtime::{nvtx_range, nvtx_task};

use crate::support::{Noisy, block_on, dropped, pause};

fn twice<T>(job: impl Fn() -> T + Copy + Send + Sync + 'static) -> [T; 2] {
    [job(), job()]
}

fn generic_once<T>(job: impl FnOnce() -> T) -> impl FnOnce() -> T {
    nvtx_task!(job)
}

fn generic_mut<F: FnMut() -> u8>(job: F) -> impl FnMut() -> u8 {
    nvtx_task!(name = "generic", job)
}

fn generic_shared(job: impl Fn() -> u8 + Clone) -> impl Fn() -> u8 + Clone {
    nvtx_task!(payload = 1, job)
}

fn generic_future<F: Future + Send>(job: F) -> impl Future<Output = F::Output> + Send {
    nvtx_task!(job)
}

const fn named() -> u8 {
    3
}

async fn length(text: &str) -> usize {
    pause().await;
    text.len()
}

struct Queue {
    job: Box<dyn FnOnce() -> u8 + Send>,
}

#[nvtx_range(color = auto)]
pub fn main() {
    let base = 2;
    let copied = move || base * 2;
    assert_eq!(twice(nvtx_task!(copied)), [4, 4]);
    assert_eq!(twice(nvtx_task!(name = "again {base}", payload = base, copied,)), [4, 4]);
    assert_eq!(twice(nvtx_task!(named)), [3, 3]);
    assert_eq!(twice(nvtx_task!(String::new)), ["", ""]);
    assert_eq!(twice(nvtx_task!(named as fn() -> u8)), [3, 3]);

    let mut count = 0;
    let mut bump = || {
        count += 1;
        count
    };
    assert_eq!(nvtx_task!(&mut bump)(), 1);
    let mut wrapped = generic_mut(bump);
    assert_eq!((wrapped(), wrapped()), (2, 3));

    let shared = Rc::new(5);
    let wrapped = generic_shared(move || *shared);
    assert_eq!(Clone::clone(&wrapped)() + wrapped(), 10);

    let owned = Noisy("owned");
    assert_eq!(generic_once(move || owned)().0, "owned");
    let unrun = Noisy("unrun");
    drop(generic_once(move || unrun));
    assert_eq!(dropped(), "owned unrun");

    let queue = Queue { job: Box::new(|| 6) };
    assert_eq!(std::thread::spawn(nvtx_task!(queue.job)).join().unwrap(), 6);
    let by_reference: &dyn Fn() -> u8 = &|| 7;
    assert_eq!(nvtx_task!(by_reference)(), 7);

    let text = Rc::new(String::from("abc"));
    let made_in_a_block = nvtx_task!({
        let text = Rc::clone(&text);
        move || text.len()
    });
    assert_eq!(made_in_a_block(), text.len());

    // The temporary lives to the end of the statement, as it would without the wrapper.
    assert_eq!(block_on(nvtx_task!(length(&"ab".repeat(2)))), 4);
    assert_eq!(block_on(generic_future(length("a"))), 1);
    let boxed: Pin<Box<dyn Future<Output = usize>>> = Box::pin(length("ab"));
    assert_eq!(block_on(nvtx_task!(boxed)), 2);

    // The result's type is known only from how it is used.
    let inferred: [u16; 2] = twice(nvtx_task!(Default::default));
    assert_eq!(inferred, [0, 0]);
}

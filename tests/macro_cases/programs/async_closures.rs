//! A wrapped async closure keeps its kind, its captures and its argument inference.
use std::cell::Cell;
use std::error::Error;
use std::future::Future;
use std::pin::Pin;

use nvtx_runtime::{nvtx_range, nvtx_scope, nvtx_task};

use crate::support::{Noisy, block_on, dropped, pause, poll_once};

fn shared(job: &impl AsyncFn(&str) -> usize) -> usize {
    block_on(job("a")) + block_on(job("bcd"))
}

fn exclusive(mut job: impl AsyncFnMut(u8)) {
    block_on(job(1));
    block_on(job(2));
}

fn once<T>(job: impl AsyncFnOnce() -> T + Send + 'static) -> T {
    block_on(job())
}

fn as_plain_closure<F: Future<Output = u8> + Send + 'static>(job: impl Fn(u8) -> F + Copy) -> u8 {
    block_on(job(1)) + block_on(job(2))
}

fn boxing(job: impl Fn(&str) -> Pin<Box<dyn Future<Output = usize> + '_>>) -> [usize; 2] {
    ["", "ab"].map(|text| block_on(job(text)))
}

const fn sendable<F: Future + Send>(future: F) -> F {
    future
}

#[nvtx_range(color = auto)]
async fn with_a_task_in_an_async_closure() -> u8 {
    #[allow(clippy::future_not_send)]
    async fn retry(job: impl AsyncFn(u8, u8) -> Result<u8, ()>, extra: u8) -> u8 {
        job(1, extra).await.unwrap()
    }

    let braceless = retry(async |a, b| Ok::<u8, ()>(nvtx_task!(async move { a + b }).await), 1).await;
    retry(async |a, b| -> Result<u8, ()> { Ok(nvtx_task!(async move { a + b }).await) }, 2).await + braceless
}

#[nvtx_range(color = auto)]
pub fn main() {
    let extra = String::from("xy");
    let scoped = async |waits| if waits { nvtx_scope!("waiting"); pause().await; };
    block_on(sendable(scoped(true)));
    assert_eq!(shared(&nvtx_task!(async |word| word.len() + extra.len())), 8);

    let mut seen = Vec::new();
    exclusive(nvtx_task!(name = "push {item}", async |item| {
        nvtx_scope!("pushing");
        pause().await;
        seen.push(item);
    }));
    assert_eq!(seen, [1, 2]);

    // What only the annotation reads is not captured.
    let owned = String::from("owned");
    let job = nvtx_task!(name = "for {extra}", payload = seen.len(), async move || owned);
    assert_eq!(once(job), "owned");
    assert_eq!((extra.len(), seen.len()), (2, 2));
    assert_eq!(once(nvtx_task!(async || 7)), 7);

    assert_eq!(as_plain_closure(nvtx_task!(async |n| n * 2)), 6);
    assert_eq!(as_plain_closure(nvtx_task!(async move |n| n * 3)), 9);
    assert_eq!(as_plain_closure(nvtx_task!(|n| async move { n * 4 })), 12);

    // Closures that end in an async block. The payload reads what the first statement moves.
    let measure = nvtx_task!(name = "{extra}", payload = text.len(), |text: String| {
        let bytes = text.into_bytes();
        async move { bytes.len() }
    });
    assert_eq!(block_on(measure("abc".into())), 3);
    let lent = boxing(nvtx_task!(|text| {
        if text.is_empty() {
            return Box::pin(std::future::ready(0));
        }
        Box::pin(async move { text.len() })
    }));
    assert_eq!(lent, [0, 2]);
    let borrows = nvtx_task!(|| async { extra.len() });
    assert_eq!(block_on(borrows()) + block_on(borrows()), 4);

    let parse = nvtx_task!(async |text: &str| -> Result<u8, Box<dyn Error>> { Ok(text.parse()?) });
    assert!(block_on(parse("x")).is_err());

    let ignores = nvtx_task!(async |_first: Noisy, _: Noisy| {
        let _local = Noisy("local");
        pause().await;
    });
    block_on(ignores(Noisy("first"), Noisy("second")));
    assert_eq!(dropped(), "local second first");

    // Cancelled, it drops its parameters last to first, whatever its body would have done.
    let consumes = nvtx_task!(async |first: Noisy, (second, _): (Noisy, Noisy)| {
        pause().await;
        drop((first, second));
    });
    let future = consumes(Noisy("first"), (Noisy("second"), Noisy("third")));
    assert!(poll_once(std::pin::pin!(future)).is_pending());
    assert_eq!(dropped(), "second third first");

    // It owns a parameter that is not `Sync`.
    let reads = nvtx_task!(async |mut cell: Cell<u8>| {
        *cell.get_mut() += 1;
        pause().await;
        cell.get()
    });
    assert_eq!(block_on(sendable(reads(Cell::new(1)))), 2);
    let looks = nvtx_task!(payload = cell.get(), async |cell: Cell<u8>| cell.get());
    assert_eq!(block_on(sendable(looks(Cell::new(1)))), 1);
    assert_eq!(block_on(sendable(with_a_task_in_an_async_closure())), 5);

    let endless = nvtx_task!(async || loop {
        pause().await;
    });
    assert!(poll_once(std::pin::pin!(endless())).is_pending());
}

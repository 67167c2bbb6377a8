//! Wrapping each `.await` keeps what it awaits, and how long its temporaries live.
use std::cell::Cell;
use std::future::{Future, IntoFuture, Ready, ready};
use std::iter::Map;

use nvtx_runtime::{nvtx_range, nvtx_task};

use crate::support::{Noisy, block_on, dropped, pause};

struct Later(u8);

impl IntoFuture for Later {
    type Output = u8;
    type IntoFuture = Ready<u8>;

    fn into_future(self) -> Ready<u8> {
        ready(self.0)
    }
}

impl Later {
    async fn next<T: Into<u8>>(&self, step: T) -> Option<Self> {
        pause().await;
        Some(Self(self.0 + step.into()))
    }
}

async fn holding(noisy: Noisy, _borrowed: &Noisy) -> usize {
    pause().await;
    noisy.0.len()
}

#[nvtx_range(polls)]
async fn operands(flag: bool) -> Option<u8> {
    let (mut kept, pair) = (Box::pin(ready(1_u8)), (ready(2_u8), Later(3)));
    let mut sum = (&mut kept).await + pair.0.await * pair.1.await;
    sum += Later(0).next::<u8>(1).await?.next(ready(true).await).await?.await;
    sum += <Later as IntoFuture>::into_future(Later(4)).await;
    sum += async { ready(5).await }.await + ready(ready(6)).await.await;
    if !ready(flag).await {
        return None;
    }
    for step in 0..Later(2).await {
        sum += match Later(step).await {
            0 => continue,
            _ if sum > (Later(1)).await => [Later(7).await][0],
            _ => break,
        };
    }
    Some(sum)
}

/// Only a full parse could find where these begin.
#[nvtx_range]
async fn blocks_as_operands(flag: bool) -> u8 {
    if flag { ready(1) } else { ready(2) }.await
}

macro_rules! twins {
    ($($function:tt)*) => {
        mod plain {
            use super::{Noisy, holding};
            $($function)*
        }
        mod annotated {
            use super::{Noisy, holding};
            #[nvtx_runtime::nvtx_range]
            $($function)*
        }
    };
}

twins! {
    pub async fn temporaries(_parameter: Noisy) -> usize {
        let first = holding(Noisy("moved"), &Noisy("temporary")).await + Noisy("later").0.len();
        let _local = Noisy("local");
        first + holding(Noisy("moved again"), &Noisy("tail")).await
    }
}

/// Its parameter is `Send` for one lifetime only, and is gone before the first `.await`.
#[nvtx_range]
async fn consumes<'a>(lengths: Map<std::slice::Iter<'a, u8>, fn(&'a u8) -> u8>) -> u8 {
    let sum = lengths.sum();
    pause().await;
    sum
}

#[nvtx_range]
async fn prints_its_await() {
    assert!(ready(false).await);
}

const fn sendable<F: Future + Send>(future: F) -> F {
    future
}

pub fn main() {
    assert_eq!(block_on(sendable(operands(true))), Some(7 + 2 + 4 + 11 + 7));
    assert_eq!((block_on(operands(false)), block_on(blocks_as_operands(true))), (None, 1));

    let plain = (block_on(plain::temporaries(Noisy("parameter"))), dropped());
    assert_eq!((block_on(annotated::temporaries(Noisy("parameter"))), dropped()), plain);

    let copy: fn(&u8) -> u8 = |byte| *byte;
    assert_eq!(block_on(sendable(consumes([1, 2].iter().map(copy)))), 3);

    // Its capture is `Send`, but not `Sync`.
    let cell = Cell::new(1);
    let once = nvtx_task!(async move || {
        pause().await;
        cell.into_inner()
    });
    assert_eq!(block_on(sendable(once())), 1);

    let failure = std::panic::catch_unwind(|| block_on(prints_its_await())).unwrap_err();
    assert_eq!(failure.downcast_ref(), Some(&"assertion failed: ready(false).await"));
}

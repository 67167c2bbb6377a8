//! A future grows by at most its arguments and a few words, never by a second copy of its body.
#![allow(clippy::large_types_passed_by_value, reason = "large arguments are the point")]
use std::future::Future;
use std::hint::black_box;

use nvtx_runtime::{nvtx_range, nvtx_scope, nvtx_task};

use crate::support::{block_on, pause};

const FEW_WORDS: usize = 6 * size_of::<usize>();

type Block = [u8; 1024];

macro_rules! twins {
    ($(#[$annotation:meta] { $($function:tt)* })*) => {
        struct Plain;
        struct Annotated;

        impl Plain { $($($function)*)* }
        impl Annotated { $(#[$annotation] $($function)*)* }
    };
}

twins! {
    #[nvtx_range(color = auto, polls)] {
        async fn large_body() {
            let buffer = [0_u8; 4096];
            pause().await;
            black_box(&buffer);
        }
    }
    #[nvtx_range] {
        async fn kept_argument(block: Block) {
            pause().await;
            black_box(&block);
        }
    }
    #[nvtx_range(name = "{block:?}", payload = block.len())] {
        async fn read_argument(block: Block) {
            black_box(block);
            pause().await;
        }
    }
    #[nvtx_range(payload = left.len())] {
        async fn read_pattern((left, right): (Block, Block)) {
            black_box((left, right));
            pause().await;
        }
    }
    #[nvtx_range] {
        async fn ignored_argument(_: Block) {
            pause().await;
        }
    }
    #[nvtx_range(payload = block.len())] {
        fn by_hand(block: Block) -> impl Future<Output = ()> {
            black_box(());
            async move {
                pause().await;
                black_box(&block);
            }
        }
    }
}

#[nvtx_range]
async fn with_scope() {
    nvtx_scope!("scope {FEW_WORDS}");
    Plain::large_body().await;
}

#[track_caller]
fn assert_growth<P: Future, A: Future>(_plain: P, annotated: A, arguments: usize) {
    let (before, after) = (size_of::<P>(), size_of::<A>());
    assert!(after <= before + arguments + FEW_WORDS, "grew from {before} to {after} bytes");
    block_on(annotated);
}

pub fn main() {
    let block = [0; 1024];
    assert_growth(Plain::large_body(), Annotated::large_body(), 0);
    assert_growth(Plain::kept_argument(block), Annotated::kept_argument(block), 1024);
    assert_growth(Plain::read_argument(block), Annotated::read_argument(block), 1024);
    let pair = (block, block);
    assert_growth(Plain::read_pattern(pair), Annotated::read_pattern(pair), 2048);
    assert_growth(Plain::ignored_argument(block), Annotated::ignored_argument(block), 1024);
    assert_growth(Plain::by_hand(block), Annotated::by_hand(block), 0);
    assert_growth(Plain::large_body(), with_scope(), 0);
    assert_growth(Plain::large_body(), nvtx_task!(Plain::large_body()), 0);
    assert_growth(Plain::large_body(), nvtx_task!(async { Plain::large_body().await }), 0);
}

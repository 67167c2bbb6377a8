//! Whether it completes, is cancelled or is never polled, an async fn drops what its twin without
//! the annotation drops, in the same order.
#![allow(clippy::toplevel_ref_arg, reason = "`ref` parameters are a form to test")]
use std::future::Future;

use nvtx_runtime::nvtx_range;

use crate::support::{Noisy, dropped, pause, poll_once};

struct Pair {
    left: Noisy,
    _right: Noisy,
}

struct Token;

impl Drop for Token {
    fn drop(&mut self) {
        drop(Noisy("token"));
    }
}

macro_rules! twins {
    ($($methods:tt)*) => {
        struct Plain(Noisy);
        struct Annotated(Noisy);

        impl Plain { $($methods)* }

        #[nvtx_range(polls)]
        impl Annotated { $($methods)* }
    };
}

twins! {
    async fn unused_receiver(self, _a: Noisy, _: Noisy) {
        let _local = Noisy("local");
        pause().await;
    }

    async fn part_of_receiver(self, _a: Noisy) {
        let _part = self.0;
        pause().await;
    }

    async fn patterns((_a, _): (Noisy, Noisy), Pair { left, .. }: Pair, [_, _f]: [Noisy; 2]) {
        pause().await;
        assert_eq!(left.0, "c");
    }

    async fn by_reference(ref _a: Noisy, ref mut b: Noisy, _c @ Noisy(_): Noisy) {
        pause().await;
        b.0 = "changed";
    }

    async fn moves_some(a: Noisy, pair: Pair, _d: Noisy, really: bool) {
        if really {
            drop(a);
        }
        drop(pair.left);
        pause().await;
    }

    async fn unit_struct(_a: Noisy, Token: Token, _b: Noisy) {
        pause().await;
    }

    async fn tail(_a: Noisy) -> usize {
        let _local = Noisy("local");
        pause().await;
        Noisy("temporary").0.len()
    }
}

fn after_polls(polls: usize, future: impl Future) -> String {
    let mut future = Box::pin(future);
    for _ in 0..polls {
        let _ = poll_once(future.as_mut());
    }
    let before = dropped();
    drop(future);
    format!("{before} | {}", dropped())
}

pub fn main() {
    macro_rules! compare {
        ($twin:ident => $call:expr) => {
            for polls in 0..=2 {
                let plain = {
                    use Plain as $twin;
                    after_polls(polls, $call)
                };
                let annotated = {
                    use Annotated as $twin;
                    after_polls(polls, $call)
                };
                assert_eq!(annotated, plain, "{} after {polls} polls", stringify!($call));
            }
        };
    }
    let pair = |left, right| Pair { left: Noisy(left), _right: Noisy(right) };

    compare!(T => T(Noisy("self")).unused_receiver(Noisy("a"), Noisy("b")));
    compare!(T => T(Noisy("self")).part_of_receiver(Noisy("a")));
    compare!(T => T::patterns((Noisy("a"), Noisy("b")), pair("c", "d"), ["e", "f"].map(Noisy)));
    compare!(T => T::by_reference(Noisy("a"), Noisy("b"), Noisy("c")));
    compare!(T => T::moves_some(Noisy("a"), pair("b", "c"), Noisy("d"), true));
    compare!(T => T::moves_some(Noisy("a"), pair("b", "c"), Noisy("d"), false));
    compare!(T => T::unit_struct(Noisy("a"), Token, Noisy("b")));
    compare!(T => T::tail(Noisy("a")));
}

//! Model checks of the runtime's lock and the recorder's hand-over: their real source, compiled with
//! loom's atomics, in every interleaving.
//!
//! Each is compiled again with an ordering weakened, and must then fail.
#![allow(clippy::duplicate_mod)]

/// Stands in for the enum, so that `Ordering::Acquire` and `Ordering::Release` can be weakened.
macro_rules! atomics {
    ($acquire:ident, $release:ident) => {
        use loom::sync::atomic::AtomicU32;

        #[allow(non_snake_case, non_upper_case_globals, unused_imports)]
        mod Ordering {
            pub use std::sync::atomic::Ordering::{
                Relaxed, $acquire as Acquire, $release as Release,
            };
        }
    };
}

mod fill;
mod lock;

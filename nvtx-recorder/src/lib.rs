//! The NVTX tool behind `nvtx-capture` and `nvtx record`. It is their implementation detail, and
//! has no stable API.
//!
//! It stamps each call and appends a record to a chunk that belongs to the calling thread. Chunks
//! come from the heap in a test, and from a mapped file under `nvtx record`. Pairing and nesting
//! happen later, in `nvtx-trace`.
#![doc(hidden)]

/// Where this crate's source is, for the build script that compiles the injected library.
pub const SOURCE_DIR: &str = env!("CARGO_MANIFEST_DIR");

/// Declares items for the targets on which the recorder works.
macro_rules! where_supported {
    ($($item:item)*) => {$(
        #[cfg(all(
            target_os = "linux",
            target_pointer_width = "64",
            target_endian = "little",
            any(target_arch = "x86_64", target_arch = "aarch64")
        ))]
        $item
    )*};
}

where_supported! {
    mod arguments;
    mod attach;
    mod callbacks;
    mod chunk;
    pub mod clock;
    mod definitions;
    pub mod file;
    mod fill;
    pub mod heap;
    mod shared;
    mod sys;
    mod this_thread;
    mod writer;

    use std::sync::atomic::{AtomicU32, Ordering};
}

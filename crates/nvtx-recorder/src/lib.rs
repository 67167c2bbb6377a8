//! The NVTX tool behind `nvtx-capture` and `nvtx record`. It is their implementation detail, and
//! has no stable API.
//!
//! It stamps each call and appends a record to a chunk that belongs to the calling thread. Chunks
//! come from the heap in a test, and from a mapped file under `nvtx record`. Pairing and nesting
//! happen later, in `nvtx-trace`.
#![doc(hidden)]

/// Where this crate's source is, for the build script that compiles the injected library.
pub const SOURCE_DIR: &str = env!("CARGO_MANIFEST_DIR");

#[cfg(all(
    target_os = "linux",
    target_pointer_width = "64",
    target_endian = "little",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
#[path = "."]
mod supported {
    pub(crate) mod arguments;
    pub(crate) mod attach;
    pub(crate) mod callbacks;
    pub(crate) mod chunk;
    pub mod clock;
    pub(crate) mod definitions;
    pub mod file;
    pub(crate) mod fill;
    pub mod heap;
    pub(crate) mod shared;
    pub(crate) mod sys;
    pub(crate) mod this_thread;
    pub(crate) mod writer;

    use std::sync::atomic::{AtomicU32, Ordering};
}

/// Elsewhere the crate is empty, so that the command still builds.
#[cfg(not(all(
    target_os = "linux",
    target_pointer_width = "64",
    target_endian = "little",
    any(target_arch = "x86_64", target_arch = "aarch64")
)))]
mod supported {}

#[allow(unused_imports, reason = "it may be empty")]
pub use supported::*;

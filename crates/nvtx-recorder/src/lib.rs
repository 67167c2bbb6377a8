//! The NVTX tool behind `nvtx-capture` and `nvtx record`. It is their implementation detail, and
//! has no stable API.
//!
//! It stamps each call and appends a record to a chunk that belongs to the calling thread. Chunks
//! come from the process's own memory in a test, and from a pool that another process empties under
//! `nvtx record`. Pairing and nesting happen later.
//!
//! No callback allocates, and a thread holds a lock only with its signals blocked, so a signal
//! handler or an allocator may call NVTX.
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
    pub mod attach;
    pub(crate) mod bytes;
    pub(crate) mod callbacks;
    pub mod chunk;
    pub mod clock;
    pub(crate) mod cpu;
    pub(crate) mod definitions;
    pub(crate) mod endings;
    pub(crate) mod fill;
    pub(crate) mod fork;
    pub mod heap;
    pub(crate) mod local;
    pub(crate) mod mode;
    pub mod pool;
    pub(crate) mod store;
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

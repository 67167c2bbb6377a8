//! What the `nvtx-*` crates agree on: the NVTX C ABI, the link marks and the recorder's records.
//!
//! This is an implementation detail of `nvtx-runtime`, `nvtx-capture` and `nvtx-trace`. Only the
//! items that they re-export are stable.
#![no_std]
#![forbid(unsafe_code)]

#[doc(hidden)]
pub mod abi;
#[doc(hidden)]
pub mod chunk;
#[doc(hidden)]
pub mod ending;
#[doc(hidden)]
pub mod ext;
#[doc(hidden)]
pub mod file;
#[doc(hidden)]
pub mod link;
mod payload;
#[doc(hidden)]
pub mod record;
#[doc(hidden)]
pub mod shortcuts;

pub use payload::Payload;

/// Where this crate's source is, for the build script that compiles the injected library.
#[doc(hidden)]
pub const SOURCE_DIR: &str = env!("CARGO_MANIFEST_DIR");

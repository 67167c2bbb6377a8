//! The little of the C library that the recorder needs, for Linux on x86-64 and aarch64.

pub(crate) mod memory;
pub(crate) mod process;
pub(crate) mod sync;

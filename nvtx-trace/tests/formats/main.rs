//! Reading and writing trace files.

#[cfg(feature = "chrome")]
mod chrome;
mod ndjson;
#[cfg(feature = "nsight")]
mod nsight;
mod support;

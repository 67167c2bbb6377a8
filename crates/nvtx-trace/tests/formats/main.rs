//! Reading and writing trace files.

#[cfg(feature = "chrome")]
mod chrome;
#[cfg(all(feature = "chrome", feature = "export"))]
mod cpu;
#[cfg(all(feature = "chrome", feature = "export"))]
mod export;
mod limits;
mod native_v1;
mod native_v2;
mod ndjson;
#[cfg(feature = "nsight")]
mod nsight;
mod open;
#[cfg(all(feature = "chrome", feature = "export"))]
mod perfetto;
#[cfg(all(feature = "chrome", feature = "export"))]
mod programs;
#[cfg(all(feature = "chrome", feature = "export"))]
mod shares;
mod support;

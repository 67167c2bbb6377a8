//! The files that hold traces.
//!
//! [`source`] turns a file into bytes, [`detect`] tells their format, that format's reader turns
//! them into events, and [`open`] gathers the events of one or more files.

#[cfg(feature = "chrome")]
mod chrome;
mod detect;
mod error;
#[cfg(feature = "export")]
pub(crate) mod export;
#[cfg(feature = "gzip")]
mod gzip;
pub(crate) mod json_object;
mod json_values;
mod limits;
mod native;
pub(crate) mod ndjson;
#[cfg(feature = "nsight")]
mod nsight;
mod open;
mod pids;
pub(crate) mod records;
mod source;
#[cfg(any(feature = "chrome", feature = "nsight"))]
mod spans;
mod unicode;
#[cfg(feature = "__summarize")]
mod whole_text;

pub use error::Error;
pub use open::{Progress, is_trace, open_timeline, open_trace, read_files};
pub use source::STDIN;
#[cfg(feature = "__summarize")]
pub(crate) use whole_text::read_whole_text;

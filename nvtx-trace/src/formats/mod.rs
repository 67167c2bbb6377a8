//! The files that hold traces.
//!
//! [`source`] turns a file into bytes, [`detect`] tells their format, that format's reader turns
//! them into events, and [`open`] gathers the events of one or more files.

mod detect;
mod error;
#[cfg(feature = "gzip")]
mod gzip;
mod limits;
pub(crate) mod ndjson;
mod open;
mod payload_json;
mod pids;
mod source;
mod unicode;

pub use error::Error;
pub use open::{Progress, is_trace, open_timeline, open_trace, read_files};

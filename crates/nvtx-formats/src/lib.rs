//! The files that hold traces. Only what `nvtx-trace` shows of this crate is stable.
//!
//! `source` turns a file into bytes, `detect` tells their format, that format's reader turns
//! them into events, and `open` gathers the events of one or more files.
#![forbid(unsafe_code)]

mod ceiling;
#[cfg(any(feature = "chrome", feature = "export"))]
pub mod chrome;
mod detect;
mod error;
#[cfg(feature = "export")]
mod folded;
#[cfg(feature = "export")]
mod gpu_names;
#[cfg(feature = "gzip")]
mod gzip;
mod json_object;
mod json_values;
mod limits;
mod native;
mod ndjson;
#[cfg(feature = "nsight")]
mod nsight;
mod open;
pub mod payload;
mod pending_file;
#[cfg(feature = "export")]
mod perfetto;
mod pids;
mod reading;
mod source;
mod spreadsheet;
mod unicode;
mod window;

pub use ceiling::Ceiling;
pub use error::{Error, Problem};
pub use json_object::write_inert_json;
pub use native::{ChunkDecoder, Definitions, Scale};
pub use ndjson::{NdjsonWriter, read_ndjson, save_ndjson, write_ndjson};
pub use open::{Content, Opener, Progress, content_of, open_timeline, open_trace, read_files};
pub use pending_file::{PendingFile, follow_links, replace_file};
pub use source::STDIN;
pub use spreadsheet::spreadsheet_text;
pub use unicode::read_text;
pub use window::{Moment, Window};
#[cfg(feature = "export")]
pub use {
    chrome::{ChromeWriter, write_chrome},
    folded::write_folded,
    perfetto::write_perfetto,
};

//! What an NVTX trace is: its events, the ranges, calls and tasks that they add up to, the files
//! that hold them and the statistics over them.
#![forbid(unsafe_code)]

mod cover;
mod event;
mod formats;
mod pending_file;
mod spreadsheet;
mod stack;
pub mod stats;
#[cfg(feature = "__summarize")]
mod summarize;
mod symbols;
mod text;
mod timeline;
mod trace;
#[cfg(feature = "view")]
mod view;
mod warning;

pub use event::{Attributes, Color, Event, EventKind, ThreadId};
pub use formats::Error;
pub use nvtx_protocol::Payload;
pub use timeline::{Call, Faults, Mark, Range, RangeKind, Task, Thread, Timeline, Tree};
pub use trace::Trace;

/// For the other `nvtx-*` crates. Not stable.
#[doc(hidden)]
pub mod __private {
    pub use crate::event::{LinkMark, Sink};
    #[cfg(feature = "export")]
    pub use crate::formats::export::ChromeWriter;
    pub use crate::formats::json_object::write_inert_json;
    pub use crate::formats::ndjson::NdjsonWriter;
    pub use crate::formats::records::{ChunkDecoder, Names, Scale};
    pub use crate::formats::{Progress, STDIN, is_trace, open_timeline, open_trace, read_files};
    pub use crate::pending_file::{PendingFile, follow_links};
    pub use crate::spreadsheet::spreadsheet_text;
    pub use crate::stats::internal::*;
    pub use crate::text::{Printable, Readable};
    pub use crate::trace::TraceBuilder;
    pub use crate::warning::Warning;

    /// What `nvtx summarize` runs.
    #[cfg(feature = "__summarize")]
    pub mod summarize {
        pub use crate::summarize::*;
    }
}

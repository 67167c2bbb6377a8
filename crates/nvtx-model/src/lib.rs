//! The tables of a trace, the stage that pairs NVTX calls into them, and queries on them.
//!
//! Only what `nvtx-trace` shows of this crate is stable.
#![forbid(unsafe_code)]

mod cover;
mod event;
mod stack;
mod symbols;
mod text;
mod timeline;
mod trace;
mod warning;

pub use cover::Cover;
pub use event::{Attributes, Color, Event, EventKind, LinkMark, Sink, ThreadId};
pub use nvtx_protocol::Payload;
pub use stack::Stack;
pub use symbols::{Symbol, Symbols};
pub use text::{Printable, Readable, acts_on_terminal};
pub use timeline::{
    Call, Faults, Mark, Range, RangeKind, Step, Task, Thread, Timeline, TimelineBuilder, Tree,
    nanos,
};
pub use trace::{Events, Trace, TraceBuilder};
pub use warning::Warning;

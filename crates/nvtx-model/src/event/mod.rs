//! What goes into a trace: NVTX calls, and the values that they carry.

mod attributes;
mod kind;
mod link_mark;
pub mod reserved;
mod value;

pub use attributes::{Attributes, Color, RangeKind, ThreadId, UNNAMED_DOMAIN};
pub use kind::{Ending, Event, EventKind};
pub(crate) use link_mark::LinkMark;
pub use value::Value;

//! Sources that hold whole ranges, in any order, as Chrome JSON and Nsight's exports do.
//!
//! A reader collects them in [`Spans`]. `sweep` visits each thread's in order of time, with `ties`
//! to decide among equal times. The pairing stage writes what it visits straight into the tables;
//! `calls` derives NVTX calls from it for whoever asks for those.

mod append;
mod calls;
mod spans;
mod store;
mod sweep;
mod ties;
mod visit;

pub use spans::{Arrow, Spans};
pub use store::{Label, Order, Point, SpanKey, Time};
pub(crate) use sweep::Step;

//! What an NVTX trace is: its events, the ranges, calls and tasks that they add up to, the files
//! that hold them and the statistics over them.
//!
//! This crate gathers what is stable of `nvtx-model`, `nvtx-formats`, `nvtx-analysis` and `nvtx-view`.
#![forbid(unsafe_code)]

pub mod stats;
mod timeline;
mod trace;

pub use nvtx_formats::Error;
pub use nvtx_model::{
    Anchor, Attributes, Call, Color, Counter, CudaCall, Edge, Ending, Event, EventKind, Faults,
    GpuKind, GpuStream, GpuTotals, GpuWork, Mark, Outcome, Payload, Process, Range, RangeKind,
    Task, Thread, ThreadId, Tree, Value,
};
pub use timeline::Timeline;
pub use trace::Trace;

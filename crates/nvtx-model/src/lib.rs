//! The tables of a trace, the stage that fills them, and queries on them.
//!
//! A reader gives a [`Sink`] either NVTX calls ([`Event`]) or whole intervals ([`Spans`]).
//! [`TimelineBuilder`] is the sink that makes a [`Timeline`] of them.
//!
//! Only what `nvtx-trace` shows of this crate is stable.
#![forbid(unsafe_code)]

mod clocks;
mod cover;
mod event;
mod excerpt;
mod intervals;
mod pairing;
mod place;
mod query;
mod sink;
mod stack;
mod symbols;
mod tables;
mod text;
mod trace;
mod warning;

pub use clocks::{Alignment, Extent};
pub use cover::Cover;
pub use event::{
    Attributes, Color, Ending, Event, EventKind, RangeKind, ThreadId, UNNAMED_DOMAIN, Value,
    reserved,
};
pub use intervals::{Arrow, Label, Order, Point, SpanKey, Spans, Time};
pub use nvtx_protocol::Payload;
pub use pairing::{Ownership, Part, Parts, TimelineBuilder};
pub use place::Place;
pub use query::{
    Anchor, Call, Counter, CudaCall, Edge, GpuStream, GpuTotals, GpuWork, Mark, Outcome, Process,
    Range, Step, Task, Thread, Tree, nanos,
};
pub use sink::{Repeat, Sink, Stopped};
pub use stack::Stack;
pub use symbols::{Symbol, Symbols};
pub use tables::{
    CUDA_DOMAINS, CpuTime, Faults, GpuActivity, GpuKind, NewCudaCall, NewWork, Seam, StreamId,
    Timeline,
};
pub use text::{Printable, Readable, acts_on_terminal, counted};
pub use trace::{Events, Trace, TraceBuilder};
pub use warning::Warning;

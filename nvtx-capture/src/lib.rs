//! Captures NVTX ranges in an ordinary `cargo test`, with no profiler and no GPU.
//!
//! ```
//! use nvtx_runtime::{nvtx_range, nvtx_task};
//!
//! #[nvtx_range(name = "read", domain = "io", payload = parts, color = auto)]
//! fn read(parts: u64) {
//!     std::thread::scope(|scope| {
//!         for _ in 0..parts {
//!             scope.spawn(nvtx_task!(|| {}));
//!         }
//!     });
//! }
//!
//! let ((), trace) = nvtx_capture::capture(|| read(4));
//!
//! trace.assert_min_threads("task", 4);
//! assert_eq!(trace.tree(), "read [io] call 1 payload=4\n  4× task");
//! ```
//!
//! This crate is an NVTX tool that is linked into the binary, so it sees what Nsight would, from
//! Rust and from C. [`capture`] holds only what its own closure caused, and tests run in parallel.
//! [`Timeline`] has the queries and assertions, [`Stream`] sends events to a sink of your own, and
//! [`replay`] emits a trace again.
//!
//! A binary that links this crate always has a tool attached, so make it a dev-dependency unless
//! that is what you want. It supports 64-bit Linux on x86-64 and aarch64.

mod capture;
mod error;
mod injection;
mod reader;
mod stream;

pub use capture::{Capture, capture, capture_all_threads, capture_async, try_capture};
pub use error::Error;
pub use nvtx_replay::{Lateness, Pace, ReplayError, ReplayReport, replay};
pub use nvtx_trace::{
    Anchor, Attributes, Call, Color, Counter, Edge, Ending, Error as FileError, Event, EventKind,
    Faults, Mark, Outcome, Payload, Process, Range, RangeKind, Task, Thread, ThreadId, Timeline,
    Trace, Tree, Value, stats,
};
pub use stream::{Stream, StreamReport};

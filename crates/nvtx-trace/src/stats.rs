//! Where the time went: the figures behind `nvtx report` and `nvtx diff`, for use in a test.
//!
//! ```
//! use std::time::Duration;
//! use nvtx_trace::stats::{self, Comparison, Gate, Measure};
//! # use nvtx_trace::{Attributes, Event, EventKind, ThreadId, Trace};
//! # fn run(millis: u64) -> Trace {
//! #     let push = EventKind::Push(Attributes::new("app", "read"));
//! #     let events = [(0, push), (millis * 1_000_000, EventKind::Pop { domain: "app" })];
//! #     events.map(|(time, kind)| Event::new(time, ThreadId::default(), kind)).into_iter().collect()
//! # }
//! # let (before, after) = (run(10), run(15));
//!
//! let base = stats::ranges(&before);
//! let read = base.named("read").unwrap();
//! assert_eq!(read.durations.count(), 1);
//! assert_eq!(read.inclusive, Duration::from_millis(10));
//!
//! let comparison = Comparison::new(&[base], &[stats::ranges(&after)], Measure::Inclusive);
//! let verdict = Gate::new().time_over_percent(10.0).check(&comparison);
//! assert!(!verdict.passed());
//! assert!(verdict.to_string().contains("app:read: inclusive time 10.0 ms -> 15.0 ms (+50.0%)"));
//! ```
//!
//! A range that never closed has no duration. It is counted, and left out of every time. One that its
//! process's clean exit cut short ends there, and counts as any other.

pub use nvtx_analysis::{
    CallGroup, CallStats, Change, Comparison, Distribution, Failure, Gate, Interval, Measure,
    PathStep, RangeKey, RangeReport, RangeStats, Ruling, Run, Side, Spread, Status, StepKind,
    ThreadStats, Verdict, calls, critical_path, ranges, ranges_by_exact_name, threads,
};

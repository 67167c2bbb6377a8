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
//! A range that never closed has no duration. It is counted, and left out of every time.

mod async_nesting;
mod calls;
mod comparison;
mod distribution;
mod gate;
mod key;
mod payloads;
mod ranges;
mod rank;
mod selection;
mod threads;

use std::time::Duration;

pub use calls::{CallGroup, CallStats};
pub use comparison::{Change, Comparison, Measure, Side, Spread, Status};
pub use distribution::Distribution;
pub use gate::{Failure, Gate, Run, Verdict};
pub use key::RangeKey;
pub use ranges::{RangeReport, RangeStats};
pub use threads::ThreadStats;

use crate::Timeline;

/// What the command needs to filter traces, and to pool several.
pub(crate) mod internal {
    pub use super::calls::CallTally;
    pub use super::payloads::PayloadSum;
    pub use super::ranges::RangeTally;
    pub use super::rank::keep_top;
    pub use super::selection::Selection;
    pub use super::threads::selected_threads;
}

use internal::{CallTally, RangeTally, Selection, selected_threads};

/// The ranges of `timeline`, summed up by domain, name and kind.
#[must_use]
pub fn ranges(timeline: &Timeline) -> RangeReport {
    let mut tally = RangeTally::default();
    tally.add(timeline, &Selection::ALL);
    tally.finish()
}

/// The calls of `timeline`, summed up by domain and name, the largest total first. For one call, see
/// [`CallStats::of`].
#[must_use]
pub fn calls(timeline: &Timeline) -> Vec<CallGroup> {
    let mut tally = CallTally::default();
    tally.add(timeline, &Selection::ALL, |_| {});
    tally.finish()
}

/// How busy each thread of `timeline` was, by process and thread id.
#[must_use]
pub fn threads(timeline: &Timeline) -> Vec<ThreadStats<'_>> {
    selected_threads(timeline, &Selection::ALL)
}

/// A sum of nanoseconds as a duration.
fn duration(nanos: u128) -> Duration {
    let seconds = u64::try_from(nanos / 1_000_000_000).unwrap_or(u64::MAX);
    Duration::new(seconds, (nanos % 1_000_000_000) as u32)
}

/// `part` over `whole`, or 0 if there is no whole.
fn fraction(part: Duration, whole: Duration) -> f64 {
    if whole.is_zero() { 0.0 } else { part.div_duration_f64(whole) }
}

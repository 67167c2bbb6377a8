//! Statistics over traces, their comparison, and the gate.
//!
//! Only what `nvtx-trace` shows of this crate is stable.
#![forbid(unsafe_code)]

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

use nvtx_model::Timeline;

pub use calls::{CallGroup, CallStats, CallTally};
pub use comparison::{Change, Comparison, Measure, Side, Spread, Status};
pub use distribution::Distribution;
pub use gate::{Failure, Gate, Run, Verdict};
pub use key::RangeKey;
pub use payloads::PayloadSum;
pub use ranges::{RangeReport, RangeStats, RangeTally};
pub use rank::keep_top;
pub use selection::Selection;
pub use threads::{ThreadStats, selected_threads};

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

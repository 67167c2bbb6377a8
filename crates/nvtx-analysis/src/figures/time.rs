//! Arithmetic on times.

use std::time::Duration;

/// A sum of nanoseconds as a duration.
pub(crate) fn duration(nanos: u128) -> Duration {
    let seconds = u64::try_from(nanos / 1_000_000_000).unwrap_or(u64::MAX);
    Duration::new(seconds, (nanos % 1_000_000_000) as u32)
}

/// `part` over `whole`, or 0 if there is no whole.
pub(crate) fn fraction(part: Duration, whole: Duration) -> f64 {
    if whole.is_zero() { 0.0 } else { part.div_duration_f64(whole) }
}

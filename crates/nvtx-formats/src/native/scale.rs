//! Turns the recorder's ticks into time.

use nvtx_protocol::chunk::Anchor;

/// Turns ticks into nanoseconds since a start.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    start: u64,
    /// Nanoseconds a tick, times 2^32.
    rate: u64,
    /// The system's monotonic clock at the start.
    pub(super) monotonic: u64,
    /// Whether ticks are the CPU's counter, and not that clock's.
    pub(super) is_counter: bool,
}

impl Scale {
    /// A scale on which the tick `start` is 0, with the rate between two anchors.
    pub fn new(start: u64, first: Anchor, last: Anchor) -> Self {
        let nanos = u128::from(last.nanos.saturating_sub(first.nanos)) << 32;
        let rate = nanos.checked_div(last.ticks.saturating_sub(first.ticks).into());
        let rate = rate.map_or(1 << 32, |rate| rate.try_into().unwrap_or(u64::MAX));
        let is_counter = first.ticks != first.nanos;
        let from_first = Self { start: first.ticks, rate, monotonic: first.nanos, is_counter };
        Self { start, monotonic: first.nanos.saturating_add(from_first.nanos(start)), ..from_first }
    }

    /// `None` before the start.
    pub(super) fn since_start(self, ticks: u64) -> Option<u64> {
        (ticks >= self.start).then(|| self.nanos(ticks))
    }

    /// The last tick before `time`; `None` if there is none.
    pub(super) fn last_before(self, time: u64) -> Option<u64> {
        let ticks = ((u128::from(time) << 32).checked_sub(1)?).checked_div(self.rate.into());
        Some(
            ticks
                .and_then(|ticks| ticks.try_into().ok())
                .map_or(u64::MAX, |ticks| self.start.saturating_add(ticks)),
        )
    }

    #[inline]
    pub(super) fn nanos(self, ticks: u64) -> u64 {
        let nanos = (u128::from(ticks.saturating_sub(self.start)) * u128::from(self.rate)) >> 32;
        nanos.try_into().unwrap_or(u64::MAX)
    }
}

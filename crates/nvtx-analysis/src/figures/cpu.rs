//! Sums of CPU time.

use std::time::Duration;

use nvtx_model::{CpuTime, Range};

/// A sum that is unknown if any of its terms is, since a part would pass for the whole.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum CpuTally {
    #[default]
    Empty,
    Known(CpuTime),
    Unknown,
}

impl CpuTally {
    /// What a part of a trace has of a range; empty for a start/end range that it has no poll of.
    pub(crate) fn of(range: Range<'_>) -> Self {
        range
            .cpu()
            .map_or(if range.lacks_polls() { Self::Empty } else { Self::Unknown }, Self::Known)
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, term: impl FnOnce() -> Option<CpuTime>) {
        let sum = match *self {
            Self::Empty => term(),
            Self::Known(sum) => CpuTime::add(Some(sum), term()),
            Self::Unknown => return,
        };
        *self = sum.map_or(Self::Unknown, Self::Known);
    }

    #[inline]
    pub(crate) fn merge(&mut self, other: Self) {
        if !matches!(other, Self::Empty) {
            self.add(|| other.time());
        }
    }

    pub(crate) fn time(self) -> Option<CpuTime> {
        if let Self::Known(time) = self { Some(time) } else { None }
    }

    pub(crate) fn cpu(self) -> Option<Duration> {
        self.time().map(|time| Duration::from_nanos(time.cpu))
    }

    pub(crate) fn preempted(self) -> Option<Duration> {
        self.time()?.preempted.map(Duration::from_nanos)
    }
}

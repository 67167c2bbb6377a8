//! Sums of CPU time.

use std::time::Duration;

use nvtx_model::CpuTime;

/// A sum that is unknown if any of its terms is, since a part would pass for the whole.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum CpuTally {
    #[default]
    Empty,
    Known(CpuTime),
    Unknown,
}

impl CpuTally {
    #[inline]
    pub(crate) fn add(&mut self, term: impl FnOnce() -> Option<CpuTime>) {
        let sum = match *self {
            Self::Empty => term(),
            Self::Known(sum) => CpuTime::add(Some(sum), term()),
            Self::Unknown => return,
        };
        *self = sum.map_or(Self::Unknown, Self::Known);
    }

    pub(crate) fn merge(&mut self, other: Self) {
        if other != Self::Empty {
            self.add(|| other.time());
        }
    }

    fn time(self) -> Option<CpuTime> {
        if let Self::Known(time) = self { Some(time) } else { None }
    }

    pub(crate) fn cpu(self) -> Option<Duration> {
        self.time().map(|time| Duration::from_nanos(time.cpu))
    }

    pub(crate) fn preempted(self) -> Option<Duration> {
        self.time()?.preempted.map(Duration::from_nanos)
    }
}

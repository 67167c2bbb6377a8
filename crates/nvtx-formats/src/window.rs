//! A stretch of a trace's time.

use std::ops::RangeInclusive;
use std::time::Duration;

use nvtx_model::{EventKind, Trace, nanos};

/// A time in a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// So long after its first event.
    AfterStart(Duration),
    /// So long before its last.
    BeforeEnd(Duration),
}

/// `None` leaves a side open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Window {
    /// Where it begins.
    pub from: Option<Moment>,
    /// Where it ends.
    pub to: Option<Moment>,
}

impl Window {
    /// In nanoseconds, for a trace whose first and last events are at these times.
    pub(crate) fn between(self, [first, last]: [u64; 2]) -> RangeInclusive<u64> {
        let time = |moment| match moment {
            Moment::AfterStart(after) => first.saturating_add(nanos(after)),
            Moment::BeforeEnd(before) => last.saturating_sub(nanos(before)),
        };
        self.from.map_or(0, time)..=self.to.map_or(u64::MAX, time)
    }

    /// On the clock of `trace`, in nanoseconds.
    pub fn of(self, trace: &Trace) -> RangeInclusive<u64> {
        use EventKind::{Deferred, End, Mark, Pop, Push, Sample, Start};
        let timed = trace.events.iter().filter(|event| {
            matches!(
                event.kind,
                Push(_)
                    | Pop { .. }
                    | Mark(_)
                    | Start { .. }
                    | End { .. }
                    | Sample { .. }
                    | Deferred { .. }
            )
        });
        let gpu = trace.gpu_work().flat_map(|work| <[u64; 2]>::from(work.nanos()));
        let times = timed.map(|event| event.time).chain(gpu);
        let bounds =
            times.fold([u64::MAX, 0], |[first, last], time| [first.min(time), last.max(time)]);
        self.between(bounds)
    }
}

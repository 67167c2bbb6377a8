//! A stretch of a trace's time.

use std::ops::RangeInclusive;
use std::time::Duration;

use nvtx_model::{EventKind, Place, Trace, nanos};

/// A time in a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// So long after its first event.
    AfterStart(Duration),
    /// So long before its last.
    BeforeEnd(Duration),
    /// At so many nanoseconds on its own clock.
    At(u64),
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
    /// As little as tells when a trace begins and ends.
    pub(crate) const ENDS: Self = Self { from: None, to: Some(Moment::At(0)) };

    /// For each of several files, on its own clock. `bounds` are their first and last events on those.
    pub(crate) fn of_each(self, bounds: &[[u64; 2]], places: &[Place]) -> Vec<Self> {
        let placed = bounds.iter().zip(places).filter(|([first, last], _)| first <= last);
        let common =
            self.between(span(placed.flat_map(|(own, place)| own.map(|time| place.time(time)))));
        let own = |place: &Place| {
            let back = Place { shift: -place.shift, ..*place };
            let [from, to] =
                [common.start(), common.end()].map(|&time| Some(Moment::At(back.time(time))));
            Self { from, to }
        };
        places.iter().map(own).collect()
    }

    /// In nanoseconds, for a trace whose first and last events are at these times.
    pub(crate) fn between(self, [first, last]: [u64; 2]) -> RangeInclusive<u64> {
        let time = |moment| match moment {
            Moment::AfterStart(after) => first.saturating_add(nanos(after)),
            Moment::BeforeEnd(before) => last.saturating_sub(nanos(before)),
            Moment::At(time) => time,
        };
        self.from.map_or(0, time)..=self.to.map_or(u64::MAX, time)
    }

    /// On the clock of `trace`, in nanoseconds.
    pub fn of(self, trace: &Trace) -> RangeInclusive<u64> {
        self.between(bounds(trace))
    }
}

/// The times of the first and the last event.
pub(crate) fn bounds(trace: &Trace) -> [u64; 2] {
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
    span(timed.map(|event| event.time).chain(gpu))
}

fn span(times: impl Iterator<Item = u64>) -> [u64; 2] {
    times.fold([u64::MAX, 0], |[first, last], time| [first.min(time), last.max(time)])
}

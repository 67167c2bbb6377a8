//! What each single range adds to its row of the report on ranges.

use foldhash::HashMap;
use nvtx_model::{Range, RangeKind, Timeline, nanos};

use super::async_nesting;
use super::ranges::OpenRows;
use crate::figures::Stretches;
use crate::select::{RangeKey, Rows, Selection, Selector};

/// Names and times for the ranges of one timeline, which add up to those of [`ranges`](crate::ranges()).
#[derive(Debug)]
pub struct Shares {
    keys: Vec<RangeKey>,
    row_of_site: Vec<usize>,
    /// By position: the time that an outer range of the same row has too.
    repeated: HashMap<usize, u64>,
}

impl Shares {
    /// Those of the ranges and marks of `timeline`.
    pub fn of(timeline: &Timeline) -> Self {
        let (mut rows, mut row_of_site) = (Rows::<()>::default(), Vec::new());
        let mut selector = Selector::new(timeline, &Selection::ALL, true);
        for range in timeline.ranges().chain(timeline.marks().map(|mark| mark.as_range())) {
            row_of_site.resize(row_of_site.len().max(range.site_position() + 1), 0);
            row_of_site[range.site_position()] = selector.row(range, &mut rows).unwrap_or_default();
        }
        let row = |range: Range<'_>| row_of_site[range.site_position()];

        let mut repeated = HashMap::default();
        let mut repeat = |range: Range<'_>, nanos: u64| {
            if nanos > 0 {
                *repeated.entry(range.position()).or_default() += nanos;
            }
        };
        async_nesting::measure(timeline, |range| Some(row(range)), &mut repeat);
        let (mut open, mut stretches) = (OpenRows::default(), Stretches::default());
        let mut cover = |position: usize, start: u64, end: u64| {
            let range = timeline.range_by_position(position);
            repeat(
                range,
                end - start - open.cover(row(range), range.thread().position(), start, end),
            );
        };
        for range in timeline.ranges().filter(|range| range.kind() == RangeKind::PushPop) {
            stretches.add(range.position(), range, &mut cover);
        }
        stretches.flush(u64::MAX, cover);
        Self { keys: rows.into_keys().collect(), row_of_site, repeated }
    }

    /// The name of its row.
    pub fn name(&self, range: Range<'_>) -> &str {
        self.keys[self.row_of_site[range.site_position()]].name()
    }

    /// Its duration less its stolen time, in nanoseconds; `None` if it never closed.
    pub fn duration(&self, range: Range<'_>) -> Option<u64> {
        let (start, end) = range.nanos();
        let stolen = if range.kind() == RangeKind::PushPop { nanos(range.stolen()) } else { 0 };
        Some(end? - start - stolen)
    }

    /// The part of that which no outer range of its row has.
    pub fn inclusive(&self, range: Range<'_>) -> Option<u64> {
        Some(self.duration(range)? - self.repeated.get(&range.position()).unwrap_or(&0))
    }

    /// The part that is its own.
    pub fn exclusive(&self, range: Range<'_>) -> Option<u64> {
        Some(nanos(range.exclusive()?).min(self.duration(range)?))
    }
}

//! Ranges summed up by site.

use std::cmp::Reverse;

use foldhash::HashMap;
use indexmap::map::Entry;
use nvtx_model::{Ending, GpuTotals, Range, Seam, Timeline};

use super::range_stats::{RangeReport, RangeStats};
use super::range_tally::Tally;
use super::shares::{Share, for_each_share};
use super::slowest::is_part_of;
use crate::select::{Naming, Rows, Selection, Selector};

/// The ranges of `timeline`, summed up by domain, site and kind.
///
/// Ranges whose names were made from one template, such as `chunk {i}`, share a row of that name.
#[must_use]
pub fn ranges(timeline: &Timeline) -> RangeReport {
    RangeTally::of(timeline, &Selection::ALL, true).finish()
}

/// The same as [`ranges`], with a row for each distinct name.
#[must_use]
pub fn ranges_by_exact_name(timeline: &Timeline) -> RangeReport {
    RangeTally::of(timeline, &Selection { naming: Naming::Exact, ..Selection::ALL }, true).finish()
}

/// Pools the ranges of any number of timelines, or of the parts of one. It keeps only their durations.
#[derive(Debug, Default)]
pub struct RangeTally {
    rows: Rows<Tally>,
    /// Of one part: the ranges that others have too, each with its row, its whole time and its share here.
    shared: Vec<(Seam, usize, u64, Share)>,
    /// The shares so far of those that go on, by their numbers in the next part.
    going_on: HashMap<u32, Share>,
    lost: u64,
    is_cut_off: bool,
    failure: Option<Ending>,
}

impl RangeTally {
    /// The selected ranges of `timeline`. As [Nsight](Naming::Nsight) has them, they keep their stolen
    /// time, and one that an exit cut short is unclosed. Only a tally that `is_compared` knows how long
    /// ranges were preempted in their own time.
    pub fn of(timeline: &Timeline, selection: &Selection<'_>, is_compared: bool) -> Self {
        let (mut keys, mut selector) =
            (Rows::<()>::default(), Selector::new(timeline, selection, true));
        let mut row_of = |range| {
            let counts = selector.window.holds(range) && !Range::is_foreseen(range);
            counts.then(|| selector.row(range, &mut keys))?
        };
        let (mut tallies, mut shared) = (Tallies::default(), Vec::new());
        let as_nsight = selection.naming == Naming::Nsight;
        let mut add = |range: Range<'_>, row: usize, share: Share| {
            let ((start, end), tally, seam) = (range.nanos(), tallies.at(row), range.seam());
            let goes_on = seam.is_some_and(|seam| seam.after.is_some());
            let Some(end) = end.filter(|_| !(as_nsight && range.is_cut_short())) else {
                tally.rare().unclosed += u64::from(!goes_on);
                return;
            };
            if !goes_on {
                tally.count(range);
            }
            match seam {
                None => tally.time(end - start, share),
                Some(seam) => shared.push((seam, row, end - start, share)),
            }
        };
        if as_nsight {
            let rows = timeline.ranges().filter_map(|range| Some((range, row_of(range)?)));
            rows.for_each(|(range, row)| add(range, row, Share::default()));
        } else {
            for_each_share(timeline, &mut row_of, add);
            tallies.add_gpu(timeline, &mut row_of);
        }
        if is_compared {
            tallies.add_own_preempted(timeline, row_of);
        }
        Self {
            rows: keys.into_keys().zip(tallies.0).collect(),
            shared,
            going_on: HashMap::default(),
            lost: timeline.faults().lost,
            is_cut_off: timeline.is_cut_off(),
            failure: super::endings::failure(timeline),
        }
    }

    /// Adds the tally of another trace, or of the next part of this one.
    pub fn add(&mut self, mut next: Self) {
        let earlier = std::mem::take(&mut self.going_on);
        for (Seam { before, after }, row, wall, mut share) in next.shared {
            before.and_then(|number| earlier.get(&number)).inspect(|&&earlier| share.add(earlier));
            match after {
                Some(number) => _ = self.going_on.insert(number, share),
                None => next.rows[row].time(wall, share),
            }
        }
        self.lost = self.lost.saturating_add(next.lost);
        self.is_cut_off |= next.is_cut_off;
        self.failure = self.failure.or(next.failure);
        if self.rows.is_empty() {
            self.rows = next.rows;
            return;
        }
        for (key, tally) in next.rows {
            match self.rows.entry(key) {
                Entry::Occupied(own) => own.into_mut().merge(tally),
                Entry::Vacant(place) => _ = place.insert(tally),
            }
        }
    }

    /// Works out the figures.
    pub fn finish(self) -> RangeReport {
        let mut rows: Vec<RangeStats> =
            self.rows.into_iter().map(|(key, tally)| tally.finish(key)).collect();
        rows.retain(|row| row.durations.count() + row.unclosed > 0);
        // A row is large, and this moves each only once.
        rows.sort_by_cached_key(|row| (Reverse(row.inclusive), row.key.clone()));
        RangeReport { rows, lost: self.lost, is_cut_off: self.is_cut_off, failure: self.failure }
    }
}

/// By row.
#[derive(Default)]
struct Tallies(Vec<Tally>);

impl Tallies {
    #[inline]
    fn at(&mut self, row: usize) -> &mut Tally {
        if row >= self.0.len() {
            self.0.resize_with(row + 1, Tally::default);
        }
        &mut self.0[row]
    }

    fn add_gpu<'t>(
        &mut self,
        timeline: &'t Timeline,
        mut row_of: impl FnMut(Range<'t>) -> Option<usize>,
    ) {
        let closed = timeline
            .ranges()
            .take_while(|_| timeline.has_gpu())
            .filter(|range| range.end().is_some());
        let mut all = Vec::from_iter(closed.filter_map(|range| Some((row_of(range)?, range))));
        all.sort_unstable_by_key(|&(row, _)| row);
        for of_row in all.chunk_by(|a, b| a.0 == b.0) {
            let ranges = of_row.iter().map(|&(_, range)| range);
            self.at(of_row[0].0).rare().gpu =
                Some([GpuTotals::of_ranges(ranges.clone()), GpuTotals::of_backward(ranges)]);
        }
    }

    /// A range's own is its whole less that of the ranges that run as part of it.
    fn add_own_preempted<'t>(
        &mut self,
        timeline: &'t Timeline,
        mut row_of: impl FnMut(Range<'t>) -> Option<usize>,
    ) {
        for range in timeline.ranges() {
            let Some(nanos @ 1..) = range.cpu().and_then(|time| time.preempted).map(i128::from)
            else {
                continue;
            };
            let parent = range.parent().filter(|&parent| is_part_of(range, parent));
            for (range, nanos) in
                parent.map(|parent| (parent, -nanos)).into_iter().chain([(range, nanos)])
            {
                row_of(range).inspect(|&row| self.at(row).rare().own_preempted += nanos);
            }
        }
    }
}

//! Ranges summed up by site.
//!
//! Beside the timeline this holds 8 bytes a range: the durations, for exact medians.

use std::sync::Arc;

use foldhash::HashMap;
use nvtx_model::{Cover, GpuTotals, Outcome, Range, RangeKind, Timeline};

use super::async_nesting;
use super::range_stats::{RangeReport, RangeStats};
use super::slowest::is_part_of;
use crate::figures::{CpuTally, Distribution, PayloadTally, Stretches, duration};
use crate::select::{Naming, Rows, Selection, Selector};

/// The ranges of `timeline`, summed up by domain, site and kind.
///
/// Ranges whose names were made from one template, such as `chunk {i}`, share a row of that name.
#[must_use]
pub fn ranges(timeline: &Timeline) -> RangeReport {
    RangeTally::of(timeline, &Selection::ALL)
}

/// The same as [`ranges`], with a row for each distinct name.
#[must_use]
pub fn ranges_by_exact_name(timeline: &Timeline) -> RangeReport {
    RangeTally::of(timeline, &Selection { naming: Naming::Exact, ..Selection::ALL })
}

#[derive(Debug, Default)]
struct Tally {
    durations: Vec<u64>,
    /// The time in the durations that an outer range of this row has too.
    repeated: u128,
    /// The time in the durations that belongs to other ranges.
    not_own: u128,
    stolen: u128,
    /// Forward and backward.
    gpu: Option<Box<[GpuTotals; 2]>>,
    unclosed: u64,
    cut_short: u64,
    further_polls: u64,
    /// Errors, panics and cancellations.
    outcomes: [u64; 3],
    payloads: PayloadTally,
    cpu: CpuTally,
    own_preempted: i128,
    location: Option<(Arc<str>, u32)>,
}

impl Tally {
    #[inline]
    fn add(&mut self, range: Range<'_>, nanos: u64) {
        if self.durations.is_empty() {
            self.location = range.file().map(Arc::from).zip(range.line());
        }
        self.durations.push(nanos);
        self.cut_short += u64::from(range.is_cut_short());
        if range.is_further_poll() {
            self.further_polls += 1;
            return;
        }
        if let Some(payload) = range.own_payload() {
            self.payloads.add(payload);
        }
        match range.outcome() {
            Some(Outcome::Panic) => self.outcomes[1] += 1,
            Some(Outcome::Cancelled) => self.outcomes[2] += 1,
            Some(_) => self.outcomes[0] += 1,
            None => {}
        }
    }
}

/// Pools the ranges of any number of timelines.
#[derive(Debug, Default)]
pub struct RangeTally {
    rows: Rows<Tally>,
    lost: u64,
    is_cut_off: bool,
    failure: Option<nvtx_model::Ending>,
}

impl RangeTally {
    /// The report of one timeline.
    pub fn of(timeline: &Timeline, selection: &Selection<'_>) -> RangeReport {
        let mut tally = Self::default();
        tally.add(timeline, selection);
        tally.add_own_preempted(timeline, selection);
        tally.finish()
    }

    /// A range's own is its whole less that of the ranges that run as part of it.
    fn add_own_preempted(&mut self, timeline: &Timeline, selection: &Selection<'_>) {
        if !self
            .rows
            .values()
            .any(|tally| tally.cpu.preempted().is_some_and(|time| !time.is_zero()))
        {
            return;
        }
        let mut selector = Selector::new(timeline, selection, true);
        for range in timeline.ranges() {
            let Some(nanos @ 1..) = range.cpu().and_then(|time| time.preempted).map(i128::from)
            else {
                continue;
            };
            let parent = range.parent().filter(|&parent| is_part_of(range, parent));
            for (range, nanos) in
                parent.map(|parent| (parent, -nanos)).into_iter().chain([(range, nanos)])
            {
                if selector.window.holds(range)
                    && let Some(row) = selector.row(range, &mut self.rows)
                {
                    self.rows[row].own_preempted += nanos;
                }
            }
        }
    }

    /// Adds the selected ranges of `timeline`. As [Nsight](Naming::Nsight) has them, they keep their
    /// stolen time, and one that an exit cut short is unclosed.
    pub fn add(&mut self, timeline: &Timeline, selection: &Selection<'_>) {
        self.lost = self.lost.saturating_add(timeline.faults().lost);
        self.is_cut_off |= timeline.is_cut_off();
        self.failure = self.failure.or(super::endings::failure(timeline));
        let (rows, as_nsight) = (&mut self.rows, selection.naming == Naming::Nsight);
        let mut selector = Selector::new(timeline, selection, true);
        let window = selector.window;

        // Before the durations are stored, so that the two never take memory at once.
        let mut is_nested = false;
        if !as_nsight {
            let row_of = |range| window.holds(range).then(|| selector.row(range, rows))?;
            for (row, overlaps) in
                async_nesting::measure(timeline, row_of, |_, _| {}).into_iter().enumerate()
            {
                rows[row].repeated += overlaps.with_itself;
                rows[row].not_own += overlaps.with_children;
                rows[row].cpu.merge(overlaps.cpu);
                is_nested = true;
            }
        }

        let (mut open, mut stretches) = (OpenRows::default(), Stretches::default());
        let mut hints = vec![0; timeline.threads().len()];
        let mut cover =
            |rows: &mut Rows<Tally>, (row, place): (usize, usize), start: u64, end: u64| {
                let (tally, range) = (&mut rows[row], timeline.range_by_position(place));
                let thread = range.thread().position();
                let new = open.cover(row, thread, start, end);
                tally.repeated += u128::from(end - start - new);
                tally.cpu.add(|| range.cpu_within(end - new, end, &mut hints[thread]));
            };
        for range in timeline.ranges().filter(|&range| window.holds(range)) {
            let Some(row) = selector.row(range, rows) else { continue };
            let mut nanos = match range.nanos() {
                (start, Some(end)) if !(as_nsight && range.is_cut_short()) => end - start,
                _ => {
                    rows[row].unclosed += 1;
                    continue;
                }
            };
            if range.kind() == RangeKind::PushPop && !as_nsight {
                let key = (row, range.position());
                let stolen =
                    stretches.add(key, range, |key, start, end| cover(rows, key, start, end));
                nanos -= stolen;
                rows[row].stolen += u128::from(stolen);
                rows[row].not_own += u128::from(nanos.saturating_sub(range.innermost_nanos()));
            } else if !is_nested {
                rows[row].cpu.add(|| range.cpu());
            }
            rows[row].add(range, nanos);
        }
        stretches.flush(u64::MAX, |key, start, end| cover(rows, key, start, end));
        if timeline.has_gpu() && !as_nsight {
            let closed =
                timeline.ranges().filter(|&range| range.end().is_some() && window.holds(range));
            let mut all = Vec::from_iter(
                closed.filter_map(|range| Some((selector.row(range, rows)?, range))),
            );
            all.sort_unstable_by_key(|&(row, _)| row);
            for of_row in all.chunk_by(|a, b| a.0 == b.0) {
                let (ranges, sums) = (
                    of_row.iter().map(|&(_, range)| range),
                    rows[of_row[0].0].gpu.get_or_insert_default(),
                );
                sums[0] += GpuTotals::of_ranges(ranges.clone());
                sums[1] += GpuTotals::of_backward(ranges);
            }
        }
    }

    /// Works out the figures.
    pub fn finish(self) -> RangeReport {
        let rows = self.rows.into_iter().map(|(key, mut tally)| {
            let durations = Distribution::of(&mut tally.durations);
            let exclusive = durations.sum() - duration(tally.not_own);
            let [errors, panics, cancelled] = tally.outcomes;
            RangeStats {
                key,
                durations,
                inclusive: durations.sum() - duration(tally.repeated),
                exclusive,
                exclusive_preempted: tally
                    .cpu
                    .preempted()
                    .map(|_| duration(tally.own_preempted.max(0) as u128).min(exclusive)),
                gpu: tally.gpu.as_ref().map(|gpu| gpu[0]),
                backward_gpu: tally.gpu.map(|gpu| gpu[1].time).unwrap_or_default(),
                unclosed: tally.unclosed,
                cut_short: tally.cut_short,
                stolen: duration(tally.stolen),
                cpu: tally.cpu.cpu(),
                preempted: tally.cpu.preempted(),
                errors,
                panics,
                cancelled,
                location: tally.location,
                steady_count: durations.count() - tally.further_polls,
                payloads: tally.payloads.finish(),
            }
        });
        let mut rows: Vec<RangeStats> = rows.collect();
        rows.sort_unstable_by(|a, b| b.inclusive.cmp(&a.inclusive).then_with(|| a.key.cmp(&b.key)));
        RangeReport { rows, lost: self.lost, is_cut_off: self.is_cut_off, failure: self.failure }
    }
}

/// How far each row's ranges reach on each thread, for as long as that can still matter.
#[derive(Debug, Default)]
pub(super) struct OpenRows {
    covers: HashMap<(usize, usize), Cover<u64>>,
    prune_above: usize,
    /// The same for the first rows and threads, where nearly all ranges are.
    first: Vec<Cover<u64>>,
}

/// How many rows, and how many threads, those are.
const FIRST: usize = 128;

impl OpenRows {
    /// The part of a range that is new for its row and thread. Ranges must come in order of start.
    #[inline]
    pub(super) fn cover(&mut self, row: usize, thread: usize, start: u64, end: u64) -> u64 {
        if row < FIRST && thread < FIRST {
            self.first.resize(FIRST * FIRST, Cover::starting_at(0));
            return self.first[thread * FIRST + row].add(start, end);
        }
        if let Some(cover) = self.covers.get_mut(&(row, thread)) {
            return cover.add(start, end);
        }
        if self.covers.len() > self.prune_above {
            self.covers.retain(|_, cover| cover.reached() > start);
            self.prune_above = 2 * self.covers.len() + 4096;
            self.covers.shrink_to(self.prune_above);
        }
        self.covers.entry((row, thread)).or_insert(Cover::starting_at(0)).add(start, end)
    }
}

//! Ranges summed up by name.
//!
//! Beside the timeline this holds 8 bytes a range: the durations, for exact medians.

use std::time::Duration;

use foldhash::HashMap;
use indexmap::IndexMap;
use nvtx_model::{Cover, Range, RangeKind, Timeline};

use super::payloads::{PayloadSum, PayloadTally};
use super::selection::{BySite, Selection};
use super::{Distribution, RangeKey, async_nesting, duration};

/// The ranges of one domain, name and kind.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RangeStats {
    /// Which ranges.
    pub key: RangeKey,
    /// The count and the durations of those that closed, at every level of recursion.
    pub durations: Distribution,
    /// Their time, with none counted twice.
    ///
    /// A pushed range adds nothing while another of this name is open on its thread, and neither does
    /// an async function while it is awaited by itself. Other threads and other tasks do add.
    pub inclusive: Duration,
    /// The sum of their [own times](Range::exclusive).
    pub exclusive: Duration,
    /// How many never closed.
    pub unclosed: u64,
    /// Their count, but for polls that another range stands for.
    pub(super) steady_count: u64,
    payloads: Option<PayloadSum>,
}

impl RangeStats {
    /// The sum of the payloads, if there are any. A future's counts once however often it was polled,
    /// and the call indices that tasks carry by default do not count.
    #[must_use]
    pub fn payload_sum(&self) -> Option<f64> {
        self.payloads.map(PayloadSum::as_f64)
    }

    /// That sum for each second of [`inclusive`](Self::inclusive) time.
    #[must_use]
    pub fn payload_rate(&self) -> Option<f64> {
        let sum = self.payload_sum().filter(|_| !self.inclusive.is_zero())?;
        Some(sum * 1e9 / self.inclusive.as_nanos() as f64)
    }

    /// The sum of the payloads, without rounding.
    #[doc(hidden)]
    pub fn exact_payload_sum(&self) -> Option<PayloadSum> {
        self.payloads
    }
}

/// What [`stats::ranges`](super::ranges()) returns.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RangeReport {
    rows: Vec<RangeStats>,
    pub(super) lost: u64,
    pub(super) is_cut_off: bool,
}

impl RangeReport {
    /// A row for each domain, name and kind, the largest inclusive time first.
    #[must_use]
    pub fn rows(&self) -> &[RangeStats] {
        &self.rows
    }

    /// The first of the [`rows`](Self::rows) with this name, in any domain.
    #[must_use]
    pub fn named(&self, name: &str) -> Option<&RangeStats> {
        self.rows.iter().find(|row| row.key.name() == name)
    }
}

#[derive(Debug, Default)]
struct Tally {
    durations: Vec<u64>,
    /// How many durations the timeline being added will bring.
    expected: usize,
    /// The time in the durations that an outer range of this name has too.
    repeated: u128,
    /// The time in the durations that belongs to other ranges.
    not_own: u128,
    unclosed: u64,
    further_polls: u64,
    payloads: PayloadTally,
}

/// Pools the ranges of any number of timelines, and keeps none of the timelines.
#[derive(Debug, Default)]
pub struct RangeTally {
    rows: IndexMap<RangeKey, Tally, foldhash::fast::RandomState>,
    lost: u64,
    is_cut_off: bool,
}

impl RangeTally {
    /// Adds the selected ranges of `timeline`.
    pub fn add(&mut self, timeline: &Timeline, selection: &Selection<'_>) {
        self.lost = self.lost.saturating_add(timeline.faults().lost);
        self.is_cut_off |= timeline.is_cut_off();
        let threads = selection.threads(timeline);
        let window = selection.has_window().then(|| selection.window(timeline));
        let is_selected = |range: Range<'_>| {
            threads[range.thread().position()]
                && window.is_none_or(|window| window.contains(range.start(), range.end()))
        };

        let mut rows = BySite::new();
        let (mut touched, mut has_start_end) = (Vec::new(), false);
        for range in timeline.ranges().filter(|&range| is_selected(range)) {
            let row = rows.get_or_insert_with(range.site_position(), || {
                has_start_end |= range.kind() == RangeKind::StartEnd;
                let row = (selection.name)(range.domain(), range.name()).then(|| self.row(range));
                touched.extend(row);
                row
            });
            match (row.map(|row| &mut self.rows[row]), range.end()) {
                (Some(tally), Some(_)) => tally.expected += 1,
                (Some(tally), None) => tally.unclosed += 1,
                (None, _) => {}
            }
        }
        let row_of = |range: Range<'_>| {
            rows.get(range.site_position())?.filter(|_| range.end().is_some() && is_selected(range))
        };

        // Before the durations are stored, so that the two never take memory at once.
        if has_start_end {
            async_nesting::measure(timeline, self.rows.len(), row_of, |row, overlaps| {
                self.rows[row].repeated += u128::from(overlaps.with_itself);
                self.rows[row].not_own += u128::from(overlaps.with_children);
            });
        }
        for row in touched {
            let tally = &mut self.rows[row];
            let expected = std::mem::take(&mut tally.expected);
            if tally.durations.is_empty() {
                tally.durations.reserve_exact(expected);
            }
        }

        let mut open = OpenRows::default();
        for range in timeline.ranges() {
            let (Some(row), (start, Some(end))) = (row_of(range), range.nanos()) else { continue };
            let tally = &mut self.rows[row];
            tally.durations.push(end - start);
            if range.is_further_poll() {
                tally.further_polls += 1;
            } else if let Some(payload) = range.own_payload() {
                tally.payloads.add(payload);
            }
            if range.kind() == RangeKind::PushPop {
                let new = open.cover(row, range.thread().position(), start, end);
                tally.repeated += u128::from(end - start - new);
                tally.not_own += u128::from(end - start - range.innermost_nanos());
            }
        }
    }

    fn row(&mut self, range: Range<'_>) -> usize {
        let key = RangeKey::of(range, self.rows.last().map(|(key, _)| key));
        let entry = self.rows.entry(key);
        let row = entry.index();
        entry.or_default();
        row
    }

    /// Works out the figures.
    pub fn finish(self) -> RangeReport {
        let rows = self.rows.into_iter().map(|(key, mut tally)| {
            let durations = Distribution::of(&mut tally.durations);
            RangeStats {
                key,
                durations,
                inclusive: durations.sum() - duration(tally.repeated),
                exclusive: durations.sum() - duration(tally.not_own),
                unclosed: tally.unclosed,
                steady_count: durations.count() - tally.further_polls,
                payloads: tally.payloads.finish(),
            }
        });
        let mut rows: Vec<RangeStats> = rows.collect();
        rows.sort_unstable_by(|a, b| b.inclusive.cmp(&a.inclusive).then_with(|| a.key.cmp(&b.key)));
        RangeReport { rows, lost: self.lost, is_cut_off: self.is_cut_off }
    }
}

/// How far each row's ranges reach on each thread, for as long as that can still matter.
#[derive(Debug, Default)]
struct OpenRows {
    covers: HashMap<(usize, usize), Cover<u64>>,
    prune_above: usize,
}

impl OpenRows {
    /// The part of a range that is new for its row and thread. Ranges must come in order of start.
    fn cover(&mut self, row: usize, thread: usize, start: u64, end: u64) -> u64 {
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

//! What each single range adds to its row of the report on ranges.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use nvtx_model::{Cover, Range, RangeKind, Timeline, nanos};

use super::async_nesting;
use crate::figures::{CpuTally, Stretches};
use crate::select::{RangeKey, Rows, Selection, Selector};

/// Where a range's time went. The shares that the parts of a trace have of it add up.
#[derive(Clone, Copy, Debug, Default)]
pub struct Share {
    pub(super) stolen: u64,
    /// The time that an outer range of its row has too.
    pub(super) repeated: u64,
    pub(super) own: u64,
    /// What is yet to be taken off that.
    awaited: u64,
    /// Of the time that is neither stolen nor repeated.
    cpu: CpuTally,
    /// Whether its CPU time is unknown if no part has any.
    needs_cpu: bool,
}

impl Share {
    /// Adds that of another part.
    pub fn add(&mut self, other: Self) {
        self.stolen += other.stolen;
        self.repeated += other.repeated;
        self.own += other.own;
        self.awaited += other.awaited;
        self.cpu.merge(other.cpu);
        self.needs_cpu |= other.needs_cpu;
    }

    #[inline]
    pub(super) fn cpu(&self) -> CpuTally {
        if self.needs_cpu && self.cpu == CpuTally::Empty { CpuTally::Unknown } else { self.cpu }
    }

    /// Of a range that lasted this long: its duration, its inclusive time and its exclusive time.
    #[inline]
    pub fn times(&self, wall: u64) -> [u64; 3] {
        let duration = wall.saturating_sub(self.stolen);
        [
            duration,
            duration.saturating_sub(self.repeated),
            self.own.saturating_sub(self.awaited).min(duration),
        ]
    }
}

/// Shows `visit` each range that has a row, with that and its share.
#[inline]
pub(super) fn for_each_share<'t>(
    timeline: &'t Timeline,
    mut row_of: impl FnMut(Range<'t>) -> Option<usize>,
    mut visit: impl FnMut(Range<'t>, usize, Share),
) {
    let recursion = async_nesting::recursion(timeline, &mut row_of);
    let (mut open, mut stretches) = (OpenRows::new(timeline), Stretches::default());
    // A range that was stolen from is several stretches, and its share is known only after the last.
    let mut broken: IndexMap<Range<'t>, (usize, Share), RandomState> = IndexMap::default();
    for range in timeline.ranges() {
        let Some(row) = row_of(range) else { continue };
        let (mut share, here) =
            (Share { own: range.innermost_nanos(), ..Share::default() }, range.nanos_here());
        if range.kind() == RangeKind::StartEnd {
            let (wall, awaited) = (range.duration().map_or(0, nanos), recursion.of(range));
            share.repeated = awaited.filter(|_| !range.goes_on()).unwrap_or(0);
            share.own = match here {
                Some((start, end)) if recursion.is_flat => end - start,
                _ => range.exclusive().map_or(0, nanos),
            };
            if awaited.is_none_or(|awaited| awaited < wall) {
                (share.cpu, share.needs_cpu) = (CpuTally::of(range), !range.goes_on());
            }
        } else if let Some((start, end)) = here {
            stretches.flush(start, |place, start, end| {
                let (&range, (row, share)) = broken.get_index_mut(place).expect("it was put there");
                open.share(share, range, *row, start, end);
            });
            share.stolen = stretches.split(broken.len(), range);
            share.awaited = range.seam().map_or(0, |_| nanos(range.awaited()));
            if share.stolen > 0 {
                broken.insert(range, (row, share));
                continue;
            }
            open.share(&mut share, range, row, start, end);
        }
        visit(range, row, share);
    }
    stretches.flush(u64::MAX, |place, start, end| {
        let (&range, (row, share)) = broken.get_index_mut(place).expect("it was put there");
        open.share(share, range, *row, start, end);
    });
    broken.into_iter().for_each(|(range, (row, share))| visit(range, row, share));
}

/// Names and shares for the ranges of one timeline, which add up to the rows of [`ranges`](crate::ranges()).
#[derive(Debug)]
pub struct Shares {
    keys: Vec<RangeKey>,
    row_of_site: Vec<usize>,
    by_position: Vec<Share>,
}

impl Shares {
    /// Those of the ranges and marks of `timeline`.
    pub fn of(timeline: &Timeline) -> Self {
        let (mut rows, mut row_of_site) = (Rows::<()>::default(), Vec::new());
        let mut selector = Selector::new(timeline, &Selection::ALL, true);
        for range in timeline.ranges_and_marks() {
            row_of_site.resize(row_of_site.len().max(range.site_position() + 1), 0);
            row_of_site[range.site_position()] = selector.row(range, &mut rows).unwrap_or_default();
        }
        let mut by_position = vec![Share::default(); timeline.lengths()[0]];
        let row = |range: Range<'_>| Some(row_of_site[range.site_position()]);
        for_each_share(timeline, row, |range, _, share| by_position[range.position()] = share);
        Self { keys: rows.into_keys().collect(), row_of_site, by_position }
    }

    /// The name of its row.
    pub fn name(&self, range: Range<'_>) -> &str {
        self.keys[self.row_of_site[range.site_position()]].name()
    }

    /// Its share.
    pub fn of_range(&self, range: Range<'_>) -> Share {
        self.by_position[range.position()]
    }
}

/// How far each row's ranges reach on each thread, for as long as that can still matter.
struct OpenRows {
    covers: HashMap<(usize, usize), Cover<u64>>,
    prune_above: usize,
    /// The same for the first rows and threads, where nearly all ranges are.
    first: Vec<Cover<u64>>,
    /// For each thread, where its CPU clock was read last.
    hints: Vec<usize>,
}

/// How many rows, and how many threads, those are.
const FIRST: usize = 128;

impl OpenRows {
    fn new(timeline: &Timeline) -> Self {
        let threads = timeline.threads().len();
        let first = vec![Cover::starting_at(0); FIRST * threads.min(FIRST)];
        Self { covers: HashMap::default(), prune_above: 0, first, hints: vec![0; threads] }
    }

    /// Adds a stretch of a range to its share.
    #[inline(always)]
    fn share(&mut self, share: &mut Share, range: Range<'_>, row: usize, start: u64, end: u64) {
        let thread = range.thread().position();
        let new = self.cover(row, thread, start, end);
        share.repeated += end - start - new;
        share.cpu.add(|| range.cpu_within(end - new, end, &mut self.hints[thread]));
    }

    /// The part of a range that is new for its row and thread. Ranges must come in order of start.
    #[inline]
    fn cover(&mut self, row: usize, thread: usize, start: u64, end: u64) -> u64 {
        if row < FIRST && thread < FIRST {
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

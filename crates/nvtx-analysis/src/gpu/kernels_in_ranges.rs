//! Nsight's `nvtx_kern_sum`: the kernels of each name that the ranges of each name launched.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use nvtx_model::{GpuWork, ThreadId, Timeline, nanos};

use super::nsight::enclosures;
use crate::figures::{Distribution, Durations};
use crate::select::gpu::Filter;
use crate::select::{RangeKey, Rows, Selection, Selector};

/// The kernels of one name that one thread launched in the ranges of one name.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct KernelsInRange {
    /// Which ranges; `None` for the kernels that are in none.
    pub key: Option<RangeKey>,
    /// `None` for the kernels whose launch is missing.
    pub thread: Option<ThreadId>,
    /// The kernels' name.
    pub kernel: std::sync::Arc<str>,
    /// How many ranges launched them.
    pub ranges: u64,
    /// How many they are.
    pub kernels: u64,
    /// Their durations, each once for every such range that it is in.
    pub durations: Distribution,
}

#[derive(Debug, Default)]
struct Tally {
    durations: Durations,
    ranges: u64,
    kernels: u64,
    /// The number of the last range that was counted.
    last_range: u64,
}

/// Pools any number of timelines.
#[derive(Debug, Default)]
pub struct KernelsInRanges {
    keys: Rows<()>,
    names: IndexSet<std::sync::Arc<str>, RandomState>,
    /// By the places of a key and a name.
    rows: IndexMap<(Option<usize>, Option<ThreadId>, usize), Tally, RandomState>,
    /// Counts the ranges, from 1.
    ranges: u64,
}

impl KernelsInRanges {
    /// Adds the selected ranges of `timeline`, and the selected kernels that are in no range.
    pub fn add(&mut self, timeline: &Timeline, selection: &Selection<'_>) {
        let (mut selector, mut names) =
            (Selector::new(timeline, selection, true), HashMap::default());
        let mut is_in_range = vec![false; timeline.cuda_calls().len()];
        // How far the calls reach that any range has had, and that those of each row have.
        let (mut reached, mut reached_by_row) = ((usize::MAX, 0), HashMap::default());
        for one in enclosures(timeline) {
            let (thread, calls) = (one.range.thread(), one.calls);
            let from = if reached.0 == thread.position() {
                reached.1.clamp(calls.start, calls.end)
            } else {
                calls.start
            };
            is_in_range[from..calls.end].fill(true);
            reached = (
                thread.position(),
                if reached.0 == thread.position() { reached.1.max(calls.end) } else { calls.end },
            );

            let counts = !calls.is_empty() && selector.window.holds(one.range);
            let Some(key) = counts.then(|| selector.row(one.range, &mut self.keys)).flatten()
            else {
                continue;
            };
            self.ranges += 1;
            let counted: &mut usize = reached_by_row.entry((key, thread.position())).or_default();
            for work in timeline.gpu_work_of(calls.clone()).filter(|work| work.is_kernel()) {
                let range = self.ranges;
                let tally = self.tally(Some(key), work, &mut names);
                tally.ranges += u64::from(std::mem::replace(&mut tally.last_range, range) != range);
                tally.kernels +=
                    u64::from(work.launch().is_some_and(|call| call.position() >= *counted));
            }
            *counted = calls.end.max(*counted);
        }
        let mut filter = Filter::new(timeline, selection);
        for work in timeline.gpu_work().filter(|work| work.is_kernel()) {
            if work.launch().is_none_or(|call| !is_in_range[call.position()]) && filter.has(work) {
                self.tally(None, work, &mut names).kernels += 1;
            }
        }
    }

    /// Adds the work's duration to its row, and returns that.
    fn tally(
        &mut self,
        key: Option<usize>,
        work: GpuWork<'_>,
        names: &mut HashMap<u64, usize>,
    ) -> &mut Tally {
        let name = *names
            .entry(work.name_number())
            .or_insert_with(|| self.names.insert_full(work.name().into()).0);
        let tally =
            self.rows.entry((key, work.launch().map(|call| call.thread().id()), name)).or_default();
        tally.durations.push(nanos(work.duration()));
        tally
    }

    /// Works out the figures.
    pub fn finish(self) -> Vec<KernelsInRange> {
        let rows = self.rows.into_iter().map(|((key, thread, name), tally)| KernelsInRange {
            key: key.and_then(|key| Some(self.keys.get_index(key)?.0.clone())),
            thread,
            kernel: self.names[name].clone(),
            ranges: tally.ranges,
            kernels: tally.kernels,
            durations: Distribution::of(tally.durations),
        });
        rows.collect()
    }
}

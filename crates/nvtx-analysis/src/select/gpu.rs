//! Which GPU work counts.

use foldhash::HashMap;
use nvtx_model::{CUDA_DOMAINS, GpuWork, Range, Timeline};

use super::fields::Item;
use super::selection::{Selection, Window};

/// What the names of a range and of those around it say.
#[derive(Clone, Copy, Default)]
struct Verdict {
    is_wanted: bool,
    is_excluded: bool,
}

impl Verdict {
    fn or(self, other: Self) -> Self {
        Self {
            is_wanted: self.is_wanted || other.is_wanted,
            is_excluded: self.is_excluded || other.is_excluded,
        }
    }
}

/// A [`Selection`] at work on one timeline's GPU work. Work is wanted if its own name is, or that of a
/// range which it counts for, and none of them is excluded. It has the thread that launched it.
pub(crate) struct Filter<'t, 's> {
    selection: &'s Selection<'s>,
    pub window: Window,
    /// By position; last, whether work without a launch counts.
    threads: Vec<bool>,
    ranges: Vec<Option<Verdict>>,
    sites: HashMap<usize, Verdict>,
    names: HashMap<(u64, &'t str), Verdict>,
    chain: Vec<Range<'t>>,
}

impl<'t, 's> Filter<'t, 's> {
    pub(crate) fn new(timeline: &'t Timeline, selection: &'s Selection<'s>) -> Self {
        let mut threads: Vec<bool> = timeline.threads().map(selection.thread).collect();
        threads.push(threads.iter().all(|&counts| counts));
        let (ranges, sites, names, chain) = Default::default();
        Self { selection, window: selection.window(timeline), threads, ranges, sites, names, chain }
    }

    pub(crate) fn has(&mut self, work: GpuWork<'t>) -> bool {
        let (start, end) = work.nanos();
        self.window.contains(start, Some(end)) && self.has_at_any_time(work)
    }

    pub(crate) fn has_at_any_time(&mut self, work: GpuWork<'t>) -> bool {
        let takes_all = self.threads[self.threads.len() - 1];
        if !takes_all && !work.launch().is_some_and(|call| self.threads[call.thread().position()]) {
            return false;
        }
        let (selection, domain) = (self.selection, work.range().map_or("", Range::domain));
        let own = *self
            .names
            .entry((work.name_number(), domain))
            .or_insert_with(|| judge(selection, domain, [work.name(); 2]));
        let Verdict { is_wanted, is_excluded } = own.or(self.of_range(work.range()));
        is_wanted && !is_excluded && selection.passes(Item::Gpu(work))
    }

    fn of_range(&mut self, innermost: Option<Range<'t>>) -> Verdict {
        let mut verdict = Verdict::default();
        for range in std::iter::successors(innermost, |range| range.gpu_parent()) {
            if let Some(&Some(known)) = self.ranges.get(range.position()) {
                verdict = known;
                break;
            }
            self.chain.push(range);
        }
        while let Some(range) = self.chain.pop() {
            let selection = self.selection;
            verdict = verdict.or(*self.sites.entry(range.site_position()).or_insert_with(|| {
                let row = selection.naming.name(range.name(), range.template());
                judge(selection, range.domain(), [range.name(), &row])
            }));
            self.ranges.resize(self.ranges.len().max(range.position() + 1), None);
            self.ranges[range.position()] = Some(verdict);
        }
        verdict
    }
}

fn judge(selection: &Selection<'_>, domain: &str, names: [&str; 2]) -> Verdict {
    Verdict { is_wanted: (selection.name)(domain, names), is_excluded: (selection.excludes)(names) }
}

/// The range that asked for the work: in PyTorch's traces, the innermost is the call of CUDA itself.
pub(crate) fn launcher(work: GpuWork<'_>) -> Option<Range<'_>> {
    work.ranges().find(|range| !is_cuda_call(*range))
}

pub(crate) fn is_cuda_call(range: Range<'_>) -> bool {
    CUDA_DOMAINS.contains(&range.domain())
}

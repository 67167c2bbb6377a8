//! Nsight's `nvtx_gpu_proj_sum`: each range projected onto the GPU, from the first start to the last
//! end of what it launched.

use std::ops::Range;
use std::time::Duration;

use nvtx_model::Timeline;

use super::nsight::{enclosures, parents};
use crate::figures::{Distribution, Durations, duration};
use crate::select::{RangeKey, Rows, Selection, Selector};

/// The ranges of one name that launched something.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Projection {
    /// Which ranges.
    pub key: RangeKey,
    /// Their count and projected times, gaps included.
    pub projected: Distribution,
    /// Their own durations, added up.
    pub range_time: Duration,
    /// Their launches.
    pub launches: u64,
    /// How many ranges are around each, added up.
    pub levels: u64,
    /// Their children that launched something.
    pub children: u64,
}

#[derive(Debug, Default)]
struct Tally {
    projected: Durations,
    range_time: u128,
    launches: u64,
    levels: u64,
    children: u64,
}

/// Pools the projections of any number of timelines.
#[derive(Debug, Default)]
pub struct Projections(Rows<Tally>);

impl Projections {
    /// Adds the selected ranges of `timeline`.
    pub fn add(&mut self, timeline: &Timeline, selection: &Selection<'_>) {
        let (mut selector, extents) =
            (Selector::new(timeline, selection, true), Extents::new(timeline));
        for of_thread in enclosures(timeline).chunk_by(|a, b| a.range.thread() == b.range.thread())
        {
            let parents = parents(of_thread);
            let projections: Vec<_> =
                of_thread.iter().map(|one| extents.of(one.calls.clone())).collect();
            let (mut levels, mut children) =
                (vec![0u32; of_thread.len()], vec![0u32; of_thread.len()]);
            for (place, parent) in parents.into_iter().enumerate() {
                if let Some(parent) = parent {
                    levels[place] = levels[parent] + 1;
                    children[parent] += u32::from(projections[place].launches > 0);
                }
            }
            for (place, (one, projection)) in of_thread.iter().zip(projections).enumerate() {
                let counts = projection.launches > 0 && selector.window.holds(one.range);
                let Some(row) = counts.then(|| selector.row(one.range, &mut self.0)).flatten()
                else {
                    continue;
                };
                let tally = &mut self.0[row];
                tally.projected.push(projection.end - projection.start);
                tally.range_time += u128::from(one.end - one.start);
                tally.launches += projection.launches;
                tally.levels += u64::from(levels[place]);
                tally.children += u64::from(children[place]);
            }
        }
    }

    /// Works out the figures.
    pub fn finish(self) -> Vec<Projection> {
        let rows = self.0.into_iter().map(
            |(key, Tally { projected, range_time, launches, levels, children })| Projection {
                key,
                projected: Distribution::of(projected),
                range_time: duration(range_time),
                launches,
                levels,
                children,
            },
        );
        rows.collect()
    }
}

/// Where the work of some calls of CUDA starts and ends, and how many of them had any.
#[derive(Clone, Copy)]
struct Extent {
    start: u64,
    end: u64,
    launches: u64,
}

impl Extent {
    const NONE: Self = Self { start: u64::MAX, end: 0, launches: 0 };

    fn and(self, other: Self) -> Self {
        Self {
            start: self.start.min(other.start),
            end: self.end.max(other.end),
            launches: self.launches + other.launches,
        }
    }
}

/// The extents of ever longer runs of calls, so that an outer range need not visit all of its own.
struct Extents<'t> {
    timeline: &'t Timeline,
    levels: Vec<Vec<Extent>>,
}

impl<'t> Extents<'t> {
    /// How many of one level's runs make one of the next.
    const RUN: usize = 8;

    fn new(timeline: &'t Timeline) -> Self {
        let (mut extents, mut count) =
            (Self { timeline, levels: Vec::new() }, timeline.cuda_calls().len());
        while count >= Self::RUN {
            count /= Self::RUN;
            let level = extents.levels.len();
            let runs = (0..count)
                .map(|run| extents.each(level, run * Self::RUN..(run + 1) * Self::RUN))
                .collect();
            extents.levels.push(runs);
        }
        extents
    }

    fn of(&self, Range { mut start, mut end }: Range<usize>) -> Extent {
        let mut extent = Extent::NONE;
        for level in 0.. {
            let (first, last) = (start.div_ceil(Self::RUN), end / Self::RUN);
            if first >= last {
                return extent.and(self.each(level, start..end));
            }
            extent = extent
                .and(self.each(level, start..first * Self::RUN))
                .and(self.each(level, last * Self::RUN..end));
            (start, end) = (first, last);
        }
        extent
    }

    /// Level 0 is the calls themselves.
    fn each(&self, level: usize, places: Range<usize>) -> Extent {
        if let Some(above) = level.checked_sub(1) {
            return self.levels[above][places].iter().copied().fold(Extent::NONE, Extent::and);
        }
        let mut previous = None;
        let all = self.timeline.gpu_work_of(places).map(|work| {
            let ((start, end), launch) = (work.nanos(), work.launch());
            Extent {
                start,
                end,
                launches: u64::from(std::mem::replace(&mut previous, launch) != launch),
            }
        });
        all.fold(Extent::NONE, Extent::and)
    }
}

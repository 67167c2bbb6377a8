//! What the host was doing while a device had no work.

use std::cmp::{Ordering, Reverse};
use std::time::Duration;

use nvtx_model::{CudaCall, GpuWork, Range, Thread, Timeline};

use crate::select::Naming;
use crate::select::gpu::is_cuda_call;

/// How many of the ranges around the host's are named.
const DEPTH: usize = 16;

/// A time in which a device had no work.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Gap {
    /// When it began, counted from the timeline's start.
    pub start: Duration,
    /// How long it was.
    pub duration: Duration,
    /// The name of the work that ended it.
    pub next: String,
    /// Whether that had been launched before it began, so that the host was not what it waited for.
    pub was_queued: Option<bool>,
    /// The innermost range that the host was in for most of it, after those around that one.
    pub ranges: Vec<String>,
    /// That range's thread.
    pub thread: Option<String>,
    /// The part of the gap in that range.
    pub in_range: Duration,
    /// The call of CUDA that took the most of it, with that part.
    pub cuda_call: Option<(String, Duration)>,
}

#[derive(Clone, Copy)]
pub(super) struct Hole<'t> {
    pub start: u64,
    pub end: u64,
    pub next: GpuWork<'t>,
}

impl Hole<'_> {
    pub(super) fn longer_first(a: &Self, b: &Self) -> Ordering {
        (b.end - b.start, a.start).cmp(&(a.end - a.start, b.start))
    }

    /// How much of it an interval takes, if that is on a thread of its process.
    fn overlap(&self, thread: Thread<'_>, start: u64, end: u64) -> Option<u64> {
        let is_own = thread.id().pid == self.next.stream().process().pid();
        end.min(self.end).checked_sub(start.max(self.start)).filter(|&time| is_own && time > 0)
    }
}

/// How well a range explains a gap. Of those that take at least half of it, the best is on the
/// thread that launched the next work, and then the shortest; of the others, the one that takes most.
type Merit = (u64, bool, Reverse<u64>, usize);

/// `holes` are one device's.
pub(super) fn explain(timeline: &Timeline, naming: Naming, mut holes: Vec<Hole<'_>>) -> Vec<Gap> {
    holes.sort_unstable_by_key(|hole| hole.start);
    let touched = |start: u64, end: u64| {
        let first = holes.partition_point(|hole| hole.end <= start);
        (first..).zip(&holes[first..]).take_while(move |(_, hole)| hole.start < end)
    };
    let mut ranges: Vec<Option<(Merit, Range<'_>, u64)>> = vec![None; holes.len()];
    for range in timeline.ranges() {
        let (start, end) = (range.nanos().0, range.nanos().1.unwrap_or(u64::MAX));
        for (place, hole) in touched(start, end).filter(|_| !is_cuda_call(range)) {
            let Some(time) = hole.overlap(range.thread(), start, end) else { continue };
            let launches = hole.next.launch().is_some_and(|call| call.thread() == range.thread());
            let merit = (
                time.min((hole.end - hole.start).div_ceil(2)),
                launches,
                Reverse(end - start),
                range.position(),
            );
            if ranges[place].is_none_or(|(best, ..)| merit > best) {
                ranges[place] = Some((merit, range, time));
            }
        }
    }
    let mut calls: Vec<Option<(u64, CudaCall<'_>)>> = vec![None; holes.len()];
    for call in timeline.cuda_calls() {
        let (start, end) = call.nanos();
        for (place, hole) in touched(start, end) {
            let time = hole.overlap(call.thread(), start, end);
            if time > calls[place].map(|(best, _)| best) {
                calls[place] = time.zip(Some(call));
            }
        }
    }

    let gaps = holes.iter().zip(ranges).zip(calls).map(|((hole, range), call)| {
        let outwards =
            std::iter::successors(range.map(|(_, range, _)| range), |range| range.gpu_parent());
        let mut ranges: Vec<_> = outwards
            .take(DEPTH)
            .map(|range| naming.name(range.name(), range.template()).into_owned())
            .collect();
        ranges.reverse();
        Gap {
            start: Duration::from_nanos(hole.start).saturating_sub(timeline.start()),
            duration: Duration::from_nanos(hole.end - hole.start),
            next: hole.next.name().to_owned(),
            was_queued: hole.next.launch().map(|call| call.nanos().1 <= hole.start),
            ranges,
            thread: range.map(|(_, range, _)| range.thread().to_string()),
            in_range: Duration::from_nanos(range.map_or(0, |(.., time)| time)),
            cuda_call: call
                .map(|(time, call)| (call.name().to_owned(), Duration::from_nanos(time))),
        }
    });
    let mut gaps: Vec<_> = gaps.collect();
    gaps.sort_by_key(|gap| Reverse(gap.duration));
    gaps
}

//! Ranges as the reports of Nsight Systems see them: each has the calls of CUDA that lie within it on
//! its own thread, and links play no part.

use std::ops;

use nvtx_model::{Range, Timeline};

pub(super) struct Enclosure<'t> {
    pub range: Range<'t>,
    pub start: u64,
    pub end: u64,
    /// The positions of its calls of CUDA.
    pub calls: ops::Range<usize>,
}

/// By thread, and then the outer first. One that never closed lasts as long as any range does.
pub(super) fn enclosures(timeline: &Timeline) -> Vec<Enclosure<'_>> {
    let closed_end = |range: Range<'_>| range.nanos().1.filter(|_| !range.is_cut_short());
    let latest = timeline.ranges().map(|range| closed_end(range).unwrap_or(range.nanos().0)).max();
    let all = timeline.ranges().filter_map(|range| {
        let (start, end) = (range.nanos().0, closed_end(range).or(latest)?);
        Some(Enclosure { range, start, end, calls: range.cuda_calls_until(end)? })
    });
    let mut all: Vec<_> = all.collect();
    all.sort_unstable_by_key(|one| {
        (one.range.thread().position(), one.start, !one.end, one.range.position())
    });
    all
}

/// For each of one thread's, the shortest other that contains it, whatever its kind and domain.
pub(super) fn parents(of_thread: &[Enclosure<'_>]) -> Vec<Option<usize>> {
    let mut ends: Vec<u64> = of_thread.iter().map(|one| !one.end).collect();
    ends.sort_unstable();
    // A Fenwick tree over the ends, the latest first, of the shortest so far. Of equals the later wins.
    let mut shortest = vec![(u64::MAX, usize::MAX); ends.len() + 1];
    let parents = of_thread.iter().enumerate().map(|(place, one)| {
        let rank = ends.partition_point(|&end| end <= !one.end);
        let downwards = std::iter::successors(Some(rank), |&node| {
            Some(node & (node - 1)).filter(|&next| next > 0)
        });
        let best =
            downwards.map(|node| shortest[node]).min().filter(|&(length, _)| length != u64::MAX);
        let upwards =
            std::iter::successors(Some(rank), |&node| Some(node + (1 << node.trailing_zeros())));
        for node in upwards.take_while(|&node| node <= ends.len()) {
            shortest[node] = shortest[node].min((one.end - one.start, !place));
        }
        best.map(|(_, parent)| !parent)
    });
    parents.collect()
}

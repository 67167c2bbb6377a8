//! The GPU's part of an excerpt. It has no NVTX calls, so its tables are carried over.

use std::ops::RangeInclusive;

use foldhash::HashMap;

use crate::tables::{GpuActivity, Id, SpanId, Timeline};

/// The work that ran or was launched in `window`, with its launches and the other calls of CUDA there.
pub(super) fn within(timeline: &Timeline, window: &RangeInclusive<u64>) -> GpuActivity {
    let overlaps = |start, end| start <= *window.end() && end >= *window.start();
    let mut gpu = GpuActivity { indices: Default::default(), ..timeline.gpu.clone() };
    let mut is_kept: Vec<_> = gpu.calls.iter().map(|call| overlaps(call.start, call.end)).collect();
    gpu.work.retain(|work| {
        overlaps(work.start, work.end) || work.launch().is_some_and(|call| is_kept[call])
    });
    gpu.work.iter().filter_map(|work| work.launch()).for_each(|call| is_kept[call] = true);

    let mut kept = 0;
    let places: Vec<u32> = is_kept
        .iter()
        .map(|&is_kept| {
            kept += u32::from(is_kept);
            kept
        })
        .collect();
    for work in &mut gpu.work {
        work.launch = work.launch().map_or(0, |call| places[call]);
    }
    let mut is_kept = is_kept.into_iter();
    gpu.calls.retain(|_| is_kept.next() == Some(true));
    gpu
}

/// The same without what it says of ranges, as a reader would give it.
pub(super) fn unbound(gpu: &GpuActivity) -> GpuActivity {
    let (linked, waiters, forward) = Default::default();
    let mut gpu = GpuActivity { linked, waiters, forward, ..gpu.clone() };
    gpu.calls.iter_mut().for_each(|call| (call.span, call.call) = (None, None));
    gpu
}

/// Gives `part` the tables, with its own ids for the ranges of `whole`. A launch whose range is left
/// out goes to the innermost around that which is there.
pub(super) fn bind(mut gpu: GpuActivity, whole: &Timeline, part: &mut Timeline) {
    fn key(timeline: &Timeline, id: SpanId) -> impl std::hash::Hash + Eq + use<'_> {
        let span = &timeline.spans[id];
        let name = timeline.symbols.text(timeline.sites[span.site].name);
        (timeline.threads[span.track].id, span.start, span.end, name)
    }

    let ids: HashMap<_, _> = SpanId::all(part.spans.len()).map(|id| (key(part, id), id)).collect();
    let in_part = |id| ids.get(&key(whole, id)).copied();
    let mut found = HashMap::default();
    for call in &mut gpu.calls {
        call.span = call.span.and_then(|span| {
            let mut outwards = std::iter::successors(Some(span), |&id| whole.spans[id].parent);
            *found.entry(span).or_insert_with(|| outwards.find_map(in_part))
        });
        call.call = call.span.and_then(|span| part.spans[span].call);
    }
    gpu.linked = gpu.linked.iter().copied().filter_map(in_part).collect();
    gpu.linked.sort_unstable();
    for pairs in [&mut gpu.waiters, &mut gpu.forward] {
        *pairs = pairs.iter().filter_map(|&(from, to)| in_part(from).zip(in_part(to))).collect();
        pairs.sort_unstable();
    }
    drop(ids);
    part.gpu = gpu;
}

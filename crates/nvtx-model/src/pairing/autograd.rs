//! PyTorch's backward pass is launched from threads of autograd, outside the user's annotations. Its
//! work goes to the range that waited for it, on the thread that ran the forward pass.

use foldhash::{HashMap, HashSet};

use crate::tables::{CUDA_DOMAINS, Id, Shape, SpanId, Timeline, TrackId};

/// The domain of the flows from a forward operator to its backward one.
const FLOW: &str = "fwdbwd";
/// That of operators, which a thread runs, as it does calls of CUDA, and so does not wait in.
const OPERATORS: &str = "cpu_op";

pub(super) fn resolve(timeline: &mut Timeline) {
    if timeline.gpu.is_empty() {
        return;
    }
    let flows = timeline.edges.iter().filter(|edge| timeline.symbols.is(edge.domain, FLOW));
    // An operator that launches at once starts when its call of CUDA does.
    let operator = |span: SpanId| {
        let row = &timeline.spans[span];
        let domain = timeline.symbols.text(timeline.sites[row.site].domain);
        row.parent.filter(|_| CUDA_DOMAINS.contains(&domain)).unwrap_or(span)
    };
    let ends =
        flows.filter_map(|edge| Some((operator(edge.ends[1]?.2?), operator(edge.ends[0]?.2?))));
    timeline.gpu.forward = ends.collect();
    timeline.gpu.forward.sort_unstable();

    let forward_threads = forward_threads(timeline);
    if forward_threads.is_empty() {
        return;
    }
    // What needs a range that waited: its thread and times, and its span or else its call of CUDA.
    let Timeline { spans, gpu, threads, .. } = &*timeline;
    let roots = SpanId::all(spans.len()).filter(|&span| spans[span].parent.is_none());
    let roots = roots.map(|span| (spans[span].track, spans[span].start, spans[span].end, Ok(span)));
    let bare = gpu.calls.iter().enumerate().filter(|(_, call)| call.span.is_none());
    let bare = bare.filter_map(|(place, call)| {
        let track =
            threads.binary_search_by_key(&gpu.threads[call.thread as usize], |thread| thread.id);
        Some((TrackId::new(track.ok()?), call.start, call.end, Err(place)))
    });
    let mut needs: Vec<_> = (roots.chain(bare))
        .filter_map(|(track, start, end, what)| {
            Some((start, end, *forward_threads.get(&track)?, what))
        })
        .collect();
    needs.sort_unstable();

    let mut stacks: HashMap<TrackId, Vec<SpanId>> =
        forward_threads.values().map(|&track| (track, Vec::new())).collect();
    let mut next = SpanId::all(timeline.spans.len()).peekable();
    // The spans that are inside one of autograd, which cannot also wait for it.
    let mut inside = HashSet::default();
    for (start, end, track, what) in needs {
        let Timeline { spans, sites, symbols, gpu, .. } = &mut *timeline;
        while let Some(span) = next.next_if(|&span| spans[span].start <= start) {
            let (row, site) = (&spans[span], &sites[spans[span].site]);
            let is_below = |parent: SpanId| {
                parent > span
                    || inside.contains(&parent)
                    || forward_threads.contains_key(&spans[parent].track)
            };
            if row.parent.is_some_and(is_below) {
                inside.extend((!forward_threads.contains_key(&row.track)).then_some(span));
            } else if site.shape == Shape::PushPop
                && !symbols.is(site.domain, OPERATORS)
                && !CUDA_DOMAINS.contains(&symbols.text(site.domain))
            {
                stacks.entry(row.track).and_modify(|stack| stack.push(span));
            }
        }
        let stack = stacks.entry(track).or_default();
        while stack.pop_if(|span| spans[*span].end < start).is_some() {}
        let Some(&waiter) = stack.iter().rev().take(64).find(|&&span| end <= spans[span].end)
        else {
            continue;
        };
        match what {
            Ok(span) => gpu.waiters.push((span, waiter)),
            Err(place) => gpu.calls[place].span = Some(waiter),
        }
    }
    timeline.gpu.waiters.sort_unstable();
}

/// For each thread of autograd, the one that waits for it: where its flows come from, or else the
/// thread of its process that has the most ranges.
fn forward_threads(timeline: &Timeline) -> HashMap<TrackId, TrackId> {
    let Timeline { spans, sites, threads, symbols, gpu, .. } = timeline;
    let is_engine: Vec<bool> = sites
        .iter()
        .map(|site| symbols.text(site.name).starts_with("autograd::engine::"))
        .collect();
    // How many ranges each thread has, and how many of its outermost are the engine's and others.
    let mut counts = vec![[0u64; 3]; threads.len()];
    for span in spans {
        let counts = &mut counts[span.track.get()];
        counts[0] += 1;
        counts[2 - usize::from(is_engine[span.site.get()])] += u64::from(span.parent.is_none());
    }
    let is_autograd = |track: TrackId| {
        let ([_, engine, others], thread) = (counts[track.get()], &threads[track]);
        thread.name.is_some_and(|name| symbols.text(name).contains("pt_autograd"))
            || engine > others && thread.id.tid != thread.id.pid
    };
    let mut busiest: HashMap<u32, TrackId> = HashMap::default();
    for track in TrackId::all(threads.len()).filter(|&track| !is_autograd(track)) {
        let best = busiest.entry(threads[track].id.pid).or_insert(track);
        if counts[track.get()][0] > counts[best.get()][0] {
            *best = track;
        }
    }
    let guesses = TrackId::all(threads.len())
        .filter_map(|track| Some((track, *busiest.get(&threads[track].id.pid)?)));
    let flows = gpu
        .forward
        .iter()
        .map(|&(backward, forward)| (spans[backward].track, spans[forward].track));
    guesses
        .chain(flows)
        .filter(|&(own, forward)| is_autograd(own) && !is_autograd(forward))
        .collect()
}

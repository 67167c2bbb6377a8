//! Puts the tables in order of time, and keeps the ids between them right.

use crate::tables::{Groups, Id, OPEN, SpanId, SpanRow, TaskId, Timeline};

/// How to sort a table stably and in place, in 8 bytes an item. Both lists are empty if it is sorted.
struct Moves<I> {
    /// For each place, where the item is that belongs there.
    sources: Vec<I>,
    /// For each item, where it belongs.
    targets: Vec<I>,
}

impl<I: Id> Moves<I> {
    fn sorting<T, K: Ord>(table: &[T], key: impl Fn(&T) -> K) -> Self {
        Self::sorting_from(table, || I::all(table.len()).collect(), key)
    }

    /// `nearly_sorted` gives every id once. The longer its sorted runs, the less is left to do.
    fn sorting_from<T, K: Ord>(
        table: &[T],
        nearly_sorted: impl FnOnce() -> Vec<I>,
        key: impl Fn(&T) -> K,
    ) -> Self {
        let mut sources = if table.is_sorted_by_key(&key) { Vec::new() } else { nearly_sorted() };
        sources.sort_by_key(|&id| (key(&table[id.get()]), id));
        let mut targets = sources.clone();
        for (target, source) in sources.iter().enumerate() {
            targets[source.get()] = I::new(target);
        }
        Self { sources, targets }
    }

    fn update<'a>(&self, ids: impl IntoIterator<Item = &'a mut I>)
    where
        I: 'a,
    {
        if !self.targets.is_empty() {
            ids.into_iter().for_each(|id| *id = self.targets[id.get()]);
        }
    }

    /// Fills the places from first to last. Following each cycle instead would miss the cache.
    fn apply<T>(self, table: &mut [T]) {
        let Self { mut sources, mut targets } = self;
        for place in 0..sources.len() {
            let (source, displaced_to) = (sources[place], targets[place]);
            table.swap(place, source.get());
            (sources[displaced_to.get()], targets[source.get()]) = (source, displaced_to);
        }
    }
}

pub(super) fn sort_tables(timeline: &mut Timeline) {
    let Timeline {
        spans,
        threads,
        calls,
        tasks,
        runs,
        thefts,
        edges,
        gpu,
        capture_of_root,
        polls,
        window,
        task_of_span,
        ..
    } = timeline;

    let owners = spans.iter().map(|span: &SpanRow| Some(span.track));
    let by_thread = || Groups::<_, SpanId>::new(threads.len(), owners).into_members();
    let moves = Moves::sorting_from(spans, by_thread, |span| span.start);
    moves.update(spans.iter_mut().flat_map(|span| &mut span.parent));
    moves.update(calls.iter_mut().flat_map(|call| &mut call.span));
    moves.update(runs.iter_mut().chain(&mut *polls).flat_map(|run| &mut run.span));
    moves.update(
        edges.iter_mut().flat_map(|edge| &mut edge.ends).flatten().flat_map(|end| &mut end.2),
    );
    moves.update(capture_of_root.iter_mut().map(|(span, _)| span));
    moves.update(window.spans.rows());
    moves.update(gpu.calls.iter_mut().flat_map(|call| &mut call.span).chain(&mut gpu.linked));
    moves.apply(spans);
    polls.sort_by_key(|poll| poll.span);
    window.spans.sort();
    spans.truncate(spans.partition_point(|span| span.start != OPEN));
    capture_of_root.sort_unstable();

    let moves = Moves::sorting(threads, |thread| thread.id);
    moves.update(spans.iter_mut().map(|span| &mut span.track));
    moves.update(runs.iter_mut().chain(&mut *polls).map(|run| &mut run.track));
    moves.update(thefts.iter_mut().map(|theft| &mut theft.track));
    moves.update(edges.iter_mut().flat_map(|edge| &mut edge.ends).flatten().map(|end| &mut end.0));
    moves.update(tasks.iter_mut().flat_map(|task| &mut task.submit).map(|(_, track)| track));
    moves.apply(threads);

    let moves = Moves::sorting(calls, |call| (call.is_carrier, call.start, call.number));
    moves.update(spans.iter_mut().flat_map(|span| &mut span.call));
    moves.update(calls.iter_mut().flat_map(|call| &mut call.parent));
    moves.update(tasks.iter_mut().map(|task| &mut task.call));
    moves.update(thefts.iter_mut().map(|theft| &mut theft.call));
    moves.update(gpu.calls.iter_mut().flat_map(|call| &mut call.call));
    moves.update(window.calls.rows());
    moves.apply(calls);
    window.calls.sort();
    thefts.sort_unstable_by_key(|theft| (theft.track, theft.call, theft.start, OPEN - theft.end));

    tasks.sort_unstable_by_key(|task| (runs[task.runs.start as usize].start, task.runs.start));
    let seams = std::mem::take(&mut window.tasks);
    for (position, task) in tasks.iter().enumerate() {
        let seam = seams.of(TaskId::new(task.runs.start as usize));
        window.tasks.0.extend(seam.map(|seam| (TaskId::new(position), seam)));
        let own = &runs[task.runs.start as usize..task.runs.end as usize];
        task_of_span.extend(own.iter().filter_map(|run| Some((run.span?, TaskId::new(position)))));
    }
    task_of_span.sort_unstable();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn moves_sort_stably_from_any_first_order_and_indices_follow() {
        let mut random = fastrand::Rng::with_seed(1);
        for len in 0..100 {
            let mut table: Vec<_> = SpanId::all(len).map(|own| (random.u8(..10), own)).collect();
            let mut first_order: Vec<_> = SpanId::all(len).collect();
            random.shuffle(&mut first_order);
            let mut expected = table.clone();
            expected.sort_by_key(|&(key, _)| key);

            let moves = Moves::sorting_from(&table, || first_order, |&(key, _)| key);
            let mut places: Vec<_> = SpanId::all(len).collect();
            moves.update(&mut places);
            moves.apply(&mut table);
            assert_eq!(table, expected);
            assert!(places.iter().map(|&place| table[place.get()].1).eq(SpanId::all(len)));
        }
    }
}

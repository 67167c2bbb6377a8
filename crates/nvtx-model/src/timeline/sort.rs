//! Puts the tables in order of time, and keeps the indices between them right.

use super::Timeline;
use super::rows::{Groups, Index, Row};

/// How to sort a table stably and in place, in 8 bytes an item. Both lists are empty if it is sorted.
#[derive(Default)]
struct Moves {
    /// For each place, where the item is that belongs there.
    sources: Vec<Index>,
    /// For each item, where it belongs.
    targets: Vec<Index>,
}

impl Moves {
    fn sorting<T, K: Ord>(table: &[T], key: impl Fn(&T) -> K) -> Self {
        Self::sorting_from(table, || Index::all(table.len()).collect(), key)
    }

    /// `nearly_sorted` gives every index once. The longer its sorted runs, the less is left to do.
    fn sorting_from<T, K: Ord>(
        table: &[T],
        nearly_sorted: impl FnOnce() -> Vec<Index>,
        key: impl Fn(&T) -> K,
    ) -> Self {
        if table.is_sorted_by_key(&key) {
            return Self::default();
        }
        let mut sources = nearly_sorted();
        sources.sort_by_key(|&index| (key(&table[index]), index));
        let mut targets = sources.clone();
        for (target, &source) in sources.iter().enumerate() {
            targets[source] = Index::new(target);
        }
        Self { sources, targets }
    }

    fn update<'a>(&self, indices: impl IntoIterator<Item = &'a mut Index>) {
        if !self.targets.is_empty() {
            indices.into_iter().for_each(|index| *index = self.targets[*index]);
        }
    }

    /// Fills the places from first to last. Following each cycle instead would miss the cache.
    fn apply<T>(self, table: &mut [T]) {
        let Self { mut sources, mut targets } = self;
        for place in Index::all(sources.len()) {
            let (source, displaced_to) = (sources[place], targets[place]);
            table.swap(place.get(), source.get());
            (sources[displaced_to], targets[source]) = (source, displaced_to);
        }
    }
}

pub(super) fn sort_tables(timeline: &mut Timeline) {
    let Timeline { rows, threads, calls, tasks, runs, polls, capture_of_root, task_of_row, .. } =
        timeline;

    let owners = rows.iter().map(|row: &Row| Some(row.thread));
    let by_thread = || Groups::new(threads.len(), owners).into_members();
    let moves = Moves::sorting_from(rows, by_thread, |row| row.start);
    moves.update(rows.iter_mut().flat_map(|row| &mut row.parent));
    moves.update(calls.iter_mut().flat_map(|call| &mut call.row));
    moves.update(runs.iter_mut().flat_map(|run| &mut run.row));
    moves.update(capture_of_root.iter_mut().map(|(row, _)| row));
    moves.update(polls.iter_mut());
    moves.update(timeline.in_hidden_task.iter_mut());
    moves.apply(rows);
    timeline.in_hidden_task.sort_unstable();
    capture_of_root.sort_unstable();
    polls.sort_unstable();

    let moves = Moves::sorting(threads, |thread| thread.id);
    moves.update(rows.iter_mut().map(|row| &mut row.thread));
    moves.update(runs.iter_mut().map(|run| &mut run.thread));
    moves.update(tasks.iter_mut().flat_map(|task| &mut task.submit).map(|(_, thread)| thread));
    moves.apply(threads);

    let moves = Moves::sorting(calls, |call| (call.start, call.number));
    moves.update(rows.iter_mut().flat_map(|row| &mut row.call));
    moves.update(calls.iter_mut().flat_map(|call| &mut call.parent));
    moves.update(tasks.iter_mut().map(|task| &mut task.call));
    moves.apply(calls);

    tasks.sort_unstable_by_key(|task| (runs[task.runs.start as usize].start, task.runs.start));
    for (index, task) in tasks.iter().enumerate() {
        let own = &runs[task.runs.start as usize..task.runs.end as usize];
        task_of_row.extend(own.iter().filter_map(|run| Some((run.row?, Index::new(index)))));
    }
    task_of_row.sort_unstable();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn moves_sort_stably_from_any_first_order_and_indices_follow() {
        let mut random = fastrand::Rng::with_seed(1);
        for len in 0..100 {
            let mut table: Vec<_> = Index::all(len).map(|own| (random.u8(..10), own)).collect();
            let mut first_order: Vec<_> = Index::all(len).collect();
            random.shuffle(&mut first_order);
            let mut expected = table.clone();
            expected.sort_by_key(|&(key, _)| key);

            let moves = Moves::sorting_from(&table, || first_order, |&(key, _)| key);
            let mut places: Vec<_> = Index::all(len).collect();
            moves.update(&mut places);
            moves.apply(&mut table);
            assert_eq!(table, expected);
            assert!(places.iter().map(|&place| table[place].1).eq(Index::all(len)));
        }
    }
}

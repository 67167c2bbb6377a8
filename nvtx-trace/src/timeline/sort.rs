//! Puts the tables in order of time, and keeps the indices between them right.

use super::Timeline;
use super::rows::Index;

/// Where a table's items went when it was sorted; empty if none moved.
struct Moves(Vec<Index>);

impl Moves {
    /// Sorts in place and stably, with 8 bytes an item beside the table.
    fn sort<T, K: Ord>(table: &mut [T], key: impl Fn(&T) -> K) -> Self {
        if table.is_sorted_by_key(&key) {
            return Self(Vec::new());
        }
        let mut sources: Vec<Index> = Index::all(table.len()).collect();
        sources.sort_by_key(|&index| key(&table[index]));
        let mut targets = sources.clone();
        for (target, &source) in sources.iter().enumerate() {
            targets[source] = Index::new(target);
        }
        for first in Index::all(table.len()) {
            let mut place = first;
            loop {
                let source = std::mem::replace(&mut sources[place], place);
                if source == first || source == place {
                    break;
                }
                table.swap(place.get(), source.get());
                place = source;
            }
        }
        Self(targets)
    }

    fn update<'a>(&self, indices: impl IntoIterator<Item = &'a mut Index>) {
        if !self.0.is_empty() {
            indices.into_iter().for_each(|index| *index = self.0[*index]);
        }
    }
}

pub(super) fn sort_tables(timeline: &mut Timeline) {
    let Timeline { rows, threads, calls, tasks, runs, polls, capture_of_root, task_of_row, .. } =
        timeline;

    let moves = Moves::sort(rows, |row| row.start);
    moves.update(rows.iter_mut().flat_map(|row| &mut row.parent));
    moves.update(calls.iter_mut().flat_map(|call| &mut call.row));
    moves.update(runs.iter_mut().flat_map(|run| &mut run.row));
    moves.update(capture_of_root.iter_mut().map(|(row, _)| row));
    moves.update(polls.iter_mut());
    moves.update(timeline.in_hidden_task.iter_mut());
    timeline.in_hidden_task.sort_unstable();
    capture_of_root.sort_unstable();
    polls.sort_unstable();

    let moves = Moves::sort(threads, |thread| thread.id);
    moves.update(rows.iter_mut().map(|row| &mut row.thread));
    moves.update(runs.iter_mut().map(|run| &mut run.thread));
    moves.update(tasks.iter_mut().flat_map(|task| &mut task.submit).map(|(_, thread)| thread));

    let moves = Moves::sort(calls, |call| (call.start, call.number));
    moves.update(rows.iter_mut().flat_map(|row| &mut row.call));
    moves.update(calls.iter_mut().flat_map(|call| &mut call.parent));
    moves.update(tasks.iter_mut().map(|task| &mut task.call));

    tasks.sort_unstable_by_key(|task| (runs[task.runs.start as usize].start, task.runs.start));
    for (index, task) in tasks.iter().enumerate() {
        let own = &runs[task.runs.start as usize..task.runs.end as usize];
        task_of_row.extend(own.iter().filter_map(|run| Some((run.row?, Index::new(index)))));
    }
    task_of_row.sort_unstable();
}

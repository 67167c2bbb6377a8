//! Recursion and own time of start/end ranges. These overlap freely, so unlike with pushed ranges,
//! only the tree says which is inside which.

use nvtx_model::{Cover, Range, RangeKind, Step, Timeline, nanos};

/// The parts of a start/end range's duration that are also another range's.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Overlaps {
    /// With a range of its own row that awaits it.
    pub with_itself: u64,
    pub with_children: u64,
}

/// The ranges of one row on the path from the root.
#[derive(Clone, Copy, Debug)]
struct Enclosing {
    /// How many tasks the path had entered. What runs in a further one is parallel, not recursive.
    tasks: u32,
    cover: Cover<u64>,
}

/// A start/end range on the path that is being measured.
#[derive(Debug)]
struct Measured {
    row: usize,
    /// What its row's entry was before it.
    outer: Option<Enclosing>,
}

/// Reports the overlaps of each start/end range that has a row. Only a closed range may have one.
pub(super) fn measure(
    timeline: &Timeline,
    row_count: usize,
    row_of: impl Fn(Range<'_>) -> Option<usize>,
    mut report: impl FnMut(usize, Overlaps),
) {
    let is_start_end = |range: Range<'_>| range.kind() == RangeKind::StartEnd;
    if !timeline.ranges().filter_map(Range::parent).any(is_start_end) {
        return;
    }
    let mut enclosing: Vec<Option<Enclosing>> = vec![None; row_count];
    let mut path: Vec<(u32, Option<Measured>)> = Vec::new();
    timeline.walk(|step| match step {
        Step::Enter(range) => {
            let (start, end) = range.nanos();
            let end = end.unwrap_or(u64::MAX);
            let tasks = path.last().map_or(0, |&(tasks, _)| tasks);
            let tasks = tasks + u32::from(range.task().is_some());
            let measured = row_of(range).filter(|_| is_start_end(range)).map(|row| {
                let outer = enclosing[row];
                let same_task = outer.filter(|outer| outer.tasks == tasks);
                let mut cover = same_task.map_or(Cover::starting_at(0), |outer| outer.cover);
                let with_itself = end - start - cover.add(start, end);
                enclosing[row] = Some(Enclosing { tasks, cover });
                let with_children = end - start - range.exclusive().map_or(0, nanos);
                report(row, Overlaps { with_itself, with_children });
                Measured { row, outer }
            });
            path.push((tasks, measured));
        }
        Step::Leave => {
            if let Some((_, Some(measured))) = path.pop() {
                enclosing[measured.row] = measured.outer;
            }
        }
    });
}

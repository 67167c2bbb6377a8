//! Recursion and own time of start/end ranges. These overlap freely, so unlike with pushed ranges,
//! only the tree says which is inside which.

use nvtx_model::{Cover, Range, RangeKind, Step, Timeline, nanos};

use crate::figures::CpuTally;

/// The parts of the durations of a row's start/end ranges that are also another range's.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Overlaps {
    /// With a range of its own row that awaits it.
    pub with_itself: u128,
    pub with_children: u128,
    /// And the CPU time of those that no range of their row awaits.
    pub cpu: CpuTally,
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

/// The overlaps of the closed start/end ranges that have a row, by row. `with_itself` is shown each
/// one's overlap with its own row.
pub(super) fn measure<'a>(
    timeline: &'a Timeline,
    mut row_of: impl FnMut(Range<'a>) -> Option<usize>,
    mut with_itself: impl FnMut(Range<'a>, u64),
) -> Vec<Overlaps> {
    let is_start_end = |range: Range<'_>| range.kind() == RangeKind::StartEnd;
    if !timeline.has_start_end() || !timeline.ranges().filter_map(Range::parent).any(is_start_end) {
        return Vec::new();
    }
    let mut enclosing: Vec<Option<Enclosing>> = Vec::new();
    let mut overlaps: Vec<Overlaps> = Vec::new();
    let mut path: Vec<(u32, Option<Measured>)> = Vec::new();
    timeline.walk(|step| match step {
        Step::Enter(range) => {
            let (start, end) = range.nanos();
            let tasks = path.last().map_or(0, |&(tasks, _)| tasks);
            let tasks = tasks + u32::from(range.is_task());
            let measured = end.filter(|_| is_start_end(range)).and_then(|end| {
                let row = row_of(range)?;
                enclosing.resize(enclosing.len().max(row + 1), None);
                overlaps.resize(enclosing.len(), Overlaps::default());
                let outer = enclosing[row];
                let same_task = outer.filter(|outer| outer.tasks == tasks);
                let mut cover = same_task.map_or(Cover::starting_at(0), |outer| outer.cover);
                let new = cover.add(start, end);
                overlaps[row].with_itself += u128::from(end - start - new);
                with_itself(range, end - start - new);
                if new > 0 || same_task.is_none() {
                    overlaps[row].cpu.add(|| range.cpu());
                }
                enclosing[row] = Some(Enclosing { tasks, cover });
                overlaps[row].with_children +=
                    u128::from(end - start - range.exclusive().map_or(0, nanos));
                Some(Measured { row, outer })
            });
            path.push((tasks, measured));
        }
        Step::Leave => {
            if let Some((_, Some(measured))) = path.pop() {
                enclosing[measured.row] = measured.outer;
            }
        }
    });
    overlaps
}

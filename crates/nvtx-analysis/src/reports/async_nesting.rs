//! Recursion of start/end ranges. These overlap freely, so unlike with pushed ranges, only the tree says
//! which is inside which.

use foldhash::HashMap;
use nvtx_model::{Cover, Range, RangeKind, Step, Timeline};

pub(super) struct Recursion {
    /// Whether no start/end range has another range inside it.
    pub is_flat: bool,
    by_position: HashMap<usize, u64>,
}

impl Recursion {
    /// For how long a range of its own row awaits it; `None` if none does.
    pub(super) fn of(&self, range: Range<'_>) -> Option<u64> {
        self.by_position.get(&range.position()).copied()
    }
}

/// The ranges of one row on the path from the root.
#[derive(Clone, Copy, Debug)]
struct Enclosing {
    /// How many tasks the path had entered. What runs in a further one is parallel, not recursive.
    tasks: u32,
    cover: Cover<u64>,
}

/// That of the closed start/end ranges that have a row.
pub(super) fn recursion<'a>(
    timeline: &'a Timeline,
    mut row_of: impl FnMut(Range<'a>) -> Option<usize>,
) -> Recursion {
    let is_start_end = |range: Range<'_>| range.kind() == RangeKind::StartEnd;
    let is_flat =
        !timeline.has_start_end() || !timeline.ranges().filter_map(Range::parent).any(is_start_end);
    let mut by_position = HashMap::default();
    if is_flat {
        return Recursion { is_flat, by_position };
    }
    let mut enclosing: Vec<Option<Enclosing>> = Vec::new();
    // For each range on the path: the tasks so far and, if it counts, its row and that row's entry before it.
    let mut path: Vec<(u32, Option<(usize, Option<Enclosing>)>)> = Vec::new();
    timeline.walk(|step| match step {
        Step::Enter(range) => {
            let (start, end) = range.nanos();
            let tasks = path.last().map_or(0, |&(tasks, _)| tasks) + u32::from(range.is_task());
            let measured = end.filter(|_| is_start_end(range)).and_then(|end| {
                let row = row_of(range)?;
                enclosing.resize(enclosing.len().max(row + 1), None);
                let same_task = enclosing[row].filter(|outer| outer.tasks == tasks);
                let mut cover = same_task.map_or(Cover::starting_at(0), |outer| outer.cover);
                let new = cover.add(start, end);
                by_position.extend(same_task.map(|_| (range.position(), end - start - new)));
                Some((row, enclosing[row].replace(Enclosing { tasks, cover })))
            });
            path.push((tasks, measured));
        }
        Step::Leave => {
            if let Some((_, Some((row, outer)))) = path.pop() {
                enclosing[row] = outer;
            }
        }
    });
    Recursion { is_flat, by_position }
}

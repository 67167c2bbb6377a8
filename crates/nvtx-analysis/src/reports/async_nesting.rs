//! Recursion of start/end ranges. These overlap freely, so unlike with pushed ranges, only the tree says
//! which is inside which.

use std::hash::Hash;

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

/// That of the closed start/end ranges that have a row.
pub(super) fn recursion<'a>(
    timeline: &'a Timeline,
    mut row_of: impl FnMut(Range<'a>) -> Option<usize>,
) -> Recursion {
    let is_flat =
        !timeline.has_start_end() || !timeline.ranges().filter_map(Range::parent).any(is_start_end);
    let mut by_position = HashMap::default();
    if !is_flat {
        let row_of = |range: Range<'a>| range.end().and_then(|_| row_of(range));
        fold_recursion(timeline, row_of, |range, outer: Option<Cover<u64>>| {
            let ((start, end), mut cover) = (range.nanos(), outer.unwrap_or(Cover::starting_at(0)));
            let end = end.unwrap_or(start);
            let repeated = end - start - cover.add(start, end);
            by_position.extend(outer.map(|_| (range.position(), repeated)));
            cover
        });
    }
    Recursion { is_flat, by_position }
}

fn is_start_end(range: Range<'_>) -> bool {
    range.kind() == RangeKind::StartEnd
}

/// Shows `visit` each start/end range that has a row, outer ones first, with what it returned for the
/// innermost of that row which awaits this one. What runs in a further task is parallel, not recursive.
pub fn fold_recursion<'a, Row: Clone + Eq + Hash, T: Copy>(
    timeline: &'a Timeline,
    mut row_of: impl FnMut(Range<'a>) -> Option<Row>,
    mut visit: impl FnMut(Range<'a>, Option<T>) -> T,
) {
    // The ranges on the path from the root, in all and by row, each with the tasks that it is in.
    let (mut path, mut enclosing) = (Vec::new(), HashMap::<Row, Vec<(u32, T)>>::default());
    timeline.walk(|step| match step {
        Step::Enter(range) => {
            let tasks = path.last().map_or(0, |&(tasks, _)| tasks) + u32::from(range.is_task());
            let row = is_start_end(range).then(|| row_of(range)).flatten();
            if let Some(outers) = row.clone().map(|row| enclosing.entry(row).or_default()) {
                let outer = outers.last().filter(|outer| outer.0 == tasks).map(|outer| outer.1);
                outers.push((tasks, visit(range, outer)));
            }
            path.push((tasks, row));
        }
        Step::Leave => _ = path.pop().and_then(|(_, row)| enclosing.get_mut(&row?)?.pop()),
    });
}

//! The start/end ranges that one of their own name awaits, whose time must not count twice. For
//! pushed ranges, the page sees that from their times.

use std::io::{self, Write};

use foldhash::HashMap;
use nvtx_analysis::Naming;
use nvtx_model::{RangeKind, Step, Timeline};

use crate::column::{Steps, table};

// An outer range comes before those inside it.
table!("recursion" RecursionTable {
    item: Steps,
    outer: Steps,
});

pub(super) fn write(timeline: &Timeline, out: &mut dyn Write) -> io::Result<()> {
    let mut table = RecursionTable::default();
    if timeline.has_start_end() {
        // By name, the ranges on the path from the root, each with how many tasks that had entered.
        let mut enclosing = HashMap::<_, Vec<(u64, u32)>>::default();
        let mut path = Vec::<(u32, Option<_>)>::new();
        timeline.walk(|step| match step {
            Step::Enter(range) => {
                let tasks = path.last().map_or(0, |step| step.0) + u32::from(range.is_task());
                let name = || (range.domain(), Naming::Site.name(range.name(), range.template()));
                let key = (range.kind() == RangeKind::StartEnd).then(name);
                if let Some(key) = &key {
                    let (item, outers) =
                        (range.position() as u64, enclosing.entry(key.clone()).or_default());
                    // What runs in a further task is parallel, not recursive.
                    if let Some(&(outer, _)) = outers.last().filter(|outer| outer.1 == tasks) {
                        table.item.push(item);
                        table.outer.push(outer);
                    }
                    outers.push((item, tasks));
                }
                path.push((tasks, key));
            }
            Step::Leave => {
                let key = path.pop().and_then(|step| step.1);
                key.and_then(|key| enclosing.get_mut(&key)?.pop());
            }
        });
    }
    table.write(out)
}

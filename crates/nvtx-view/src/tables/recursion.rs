//! The start/end ranges that one of their own name awaits, whose time must not count twice. For
//! pushed ranges, the page sees that from their times.

use std::io::{self, Write};

use nvtx_analysis::{Naming, fold_recursion};
use nvtx_model::{Range, Timeline};

use crate::column::{Steps, table};

// An outer range comes before those inside it.
table!("recursion" RecursionTable {
    item: Steps,
    outer: Steps,
});

pub(super) fn write<'a>(timeline: &'a Timeline, out: &mut dyn Write) -> io::Result<()> {
    let mut table = RecursionTable::default();
    if timeline.has_start_end() {
        let row_of = |range: Range<'a>| {
            Some((range.domain(), Naming::Site.name(range.name(), range.template())))
        };
        fold_recursion(timeline, row_of, |range, outer| {
            let item = range.position() as u64;
            if let Some(outer) = outer {
                table.item.push(item);
                table.outer.push(outer);
            }
            item
        });
    }
    table.write(out)
}

//! `--kind marks`.

use nvtx_analysis::{MarkStats, MarkTally, RangeKey};

use super::args::Sort;
use super::job::Job;
use crate::filters::Subject;
use crate::labels::Labels;
use crate::table::{Cell, Columns};

pub(super) fn run(job: &Job<'_>) -> anyhow::Result<()> {
    let mut tally = MarkTally::default();
    job.read(Subject::Marks, |_, timeline, selection| tally.add(timeline, selection))?;
    let all = tally.finish();
    if all.is_empty() {
        job.warn_of_no("mark");
    }
    let (labels, mut rows) = (Labels::new(all.iter().map(|(key, _)| key)), Vec::from_iter(&all));
    let figure = |(_, row): &&(RangeKey, MarkStats)| {
        if job.sort() == Sort::Name { 0 } else { row.count.into() }
    };
    let omitted = job.rank(&mut rows, figure, |a, b| a.0.cmp(&b.0));

    let table = Columns::new("marks", &rows, job.args.format)
        .keyed("Mark", labels, false, job.group_by(), |(key, _)| key)
        .both("Count", "count", |(_, row)| row.count)
        .both("First", "first_ns", |(_, row)| row.first)
        .both("Last", "last_ns", |(_, row)| row.last)
        .known("Payload", "payload_sum", |(_, row)| {
            row.payload_sum().map(|sum| Cell::Amount(sum, ""))
        });
    job.print(&[table.finish(omitted)])
}

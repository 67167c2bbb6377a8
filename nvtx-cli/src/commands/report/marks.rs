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

    let has_payloads = rows.iter().any(|(_, row)| row.payload_sum().is_some());
    let table = Columns::new("marks", &rows, job.args.format)
        .people("Mark", |(key, _)| labels.of(key))
        .programs("domain", |(key, _)| key.domain())
        .programs("name", |(key, _)| key.name())
        .group(job.group_by(), |(key, _)| key.group())
        .both("Count", "count", |(_, row)| row.count)
        .both("First", "first_ns", |(_, row)| row.first)
        .both("Last", "last_ns", |(_, row)| row.last)
        .when(has_payloads || !job.args.format.is_for_people(), |columns| {
            columns.both("Payload", "payload_sum", |(_, row)| {
                row.payload_sum().map(|sum| Cell::Amount(sum, ""))
            })
        });
    job.print(&[table.finish(omitted)])
}

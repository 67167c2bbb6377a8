//! `--kind counters`.

use nvtx_analysis::{CounterStats, CounterTally, RangeKey};
use nvtx_model::Payload;

use super::args::Sort;
use super::job::Job;
use crate::filters::Subject;
use crate::labels::Labels;
use crate::table::{Cell, Columns};

pub(super) fn run(job: &Job<'_>) -> anyhow::Result<()> {
    let mut tally = CounterTally::default();
    job.read(Subject::Counters, |_, timeline, selection| tally.add(timeline, selection))?;
    let all = tally.finish();
    if all.is_empty() {
        job.warn_of_no("counter");
    }
    let (labels, mut rows) = (Labels::new(all.iter().map(|(key, _)| key)), Vec::from_iter(&all));
    let figure = |(_, row): &&(RangeKey, CounterStats)| {
        if job.sort() == Sort::Count { row.samples.into() } else { 0 }
    };
    let omitted = job.rank(&mut rows, figure, |a, b| (&a.0, &a.1.unit).cmp(&(&b.0, &b.1.unit)));

    let amount = |value: Payload| Cell::Amount(value.into(), "");
    let table = Columns::new("counters", &rows, job.args.format)
        .keyed("Counter", labels, false, job.group_by(), |(key, _)| key)
        .both("Unit", "unit", |(_, row)| Some(&*row.unit).filter(|unit| !unit.is_empty()))
        .both("Samples", "samples", |(_, row)| row.samples)
        .both("Min", "min", |(_, row)| amount(row.min))
        .both("Mean", "mean", |(_, row)| amount(row.mean().into()))
        .both("Over time", "mean_over_time", |(_, row)| {
            row.mean_over_time().map(|mean| amount(mean.into()))
        })
        .both("Max", "max", |(_, row)| amount(row.max))
        .both("Last", "last", |(_, row)| amount(row.last.1));
    job.print(&[table.finish(omitted)])
}

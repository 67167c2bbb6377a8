//! `--kind nvtx_sum`, with the columns and arithmetic of Nsight Systems.

use nvtx_analysis::RangeStats;

use super::job::Job;
use super::ranges;
use crate::filters::Subject;
use crate::labels::kind_word;
use crate::table::{Cell, Columns};

/// Its column names are the same for people and programs.
type Column<'a> = (&'static str, &'a dyn Fn(&RangeStats) -> Cell);

pub(super) fn run(job: &Job<'_>) -> anyhow::Result<()> {
    let report = job.args.filters.ranges(&job.files, Subject::RangesAsInNsight, |_| None)?;
    let mut rows = ranges::closed(job, &report);
    let total = |row: &RangeStats| row.durations.sum().as_nanos();
    let all_time = rows.iter().map(|row| total(row)).sum::<u128>().max(1);
    let figure = |row: &&RangeStats| job.sort().figure(&row.durations);
    let omitted = job.rank(&mut rows, figure, |a, b| a.key.cmp(&b.key));

    let columns: [Column<'_>; 10] = [
        ("Time (%)", &|row| Cell::Tenths(total(row) as f64 * 100.0 / all_time as f64)),
        ("Total Time (ns)", &|row| Cell::Count(total(row))),
        ("Instances", &|row| row.durations.count().into()),
        ("Avg (ns)", &|row| Cell::Tenths(row.durations.unrounded()[0])),
        ("Med (ns)", &|row| Cell::Tenths(row.durations.unrounded()[1])),
        ("Min (ns)", &|row| Cell::Count(row.durations.min().as_nanos())),
        ("Max (ns)", &|row| Cell::Count(row.durations.max().as_nanos())),
        ("StdDev (ns)", &|row| Cell::Tenths(row.durations.unrounded()[2])),
        ("Style", &|row| kind_word(row.key.kind()).into()),
        ("Range", &|row| format!("{}:{}", row.key.domain(), row.key.name()).into()),
    ];
    let table = Columns::new("nvtx_sum", &rows, job.args.format);
    let table = columns
        .into_iter()
        .fold(table, |table, (name, cell)| table.both(name, name, |row| cell(row)));
    job.print(&[table.finish(omitted)])
}

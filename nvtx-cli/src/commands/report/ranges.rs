//! `--kind ranges`.

use nvtx_analysis::{PayloadSum, RangeReport, RangeStats};

use super::args::Sort;
use super::job::{Job, missing_launches, warn_of_left_out};
use crate::filters::Subject;
use crate::labels::Labels;
use crate::table::{Cell, Columns};

pub(super) fn run(job: &Job<'_>) -> anyhow::Result<()> {
    let report = job.args.filters.ranges(&job.files, Subject::Ranges, missing_launches)?;
    let mut rows = closed(job, &report);
    let all_time = rows.iter().map(|row| row.exclusive.as_secs_f64()).sum::<f64>().max(1e-9);
    let share = |row: &RangeStats| row.exclusive.as_secs_f64() / all_time;
    let labels = Labels::new(rows.iter().copied().map(|row| &row.key));
    let figure = |row: &&RangeStats| match job.sort() {
        Sort::Total => row.inclusive.as_nanos(),
        Sort::Exclusive => row.exclusive.as_nanos(),
        Sort::Gpu => row.gpu.unwrap_or_default().time.as_nanos(),
        Sort::Cpu => row.cpu.unwrap_or_default().as_nanos(),
        other => other.figure(&row.durations),
    };
    let omitted = job.rank(&mut rows, figure, |a, b| a.key.cmp(&b.key));

    let is_stolen_shown =
        !job.args.format.is_for_people() || rows.iter().any(|row| !row.stolen.is_zero());
    let table = Columns::new("ranges", &rows, job.args.format)
        .keyed("Range", labels, true, job.group_by(), |row| &row.key)
        .both("Count", "count", |row| row.durations.count())
        .both("Inclusive", "inclusive_ns", |row| row.inclusive)
        .both("Exclusive", "exclusive_ns", |row| row.exclusive)
        .when(job.args.format.is_for_people(), |columns| columns.known("CPU", "", |row| row.cpu))
        .people("Share", |row| Cell::Share(share(row)))
        .people("", |row| Cell::Bar(share(row)))
        .when(
            job.args.format.is_for_people() && rows.iter().any(|row| row.gpu.is_some()),
            |columns| {
                let has_backward = rows.iter().any(|row| !row.backward_gpu.is_zero());
                columns
                    .people("GPU", |row| row.gpu.map(|gpu| gpu.time))
                    .people("Kernels", |row| row.gpu.map(|gpu| gpu.kernels))
                    .when(has_backward, |columns| {
                        columns.people("Backward", |row| row.backward_gpu)
                    })
            },
        )
        .both("Mean", "mean_ns", |row| row.durations.mean())
        .both("Median", "median_ns", |row| row.durations.median())
        .both("p99", "p99_ns", |row| row.durations.p99())
        .both("Max", "max_ns", |row| row.durations.max())
        .programs("min_ns", |row| row.durations.min())
        .programs("unclosed", |row| row.unclosed)
        .when(job.args.payloads, |columns| {
            columns
                .both("Payload", "payload_sum", |row| {
                    row.exact_payload_sum().map(|sum| Cell::Amount(sum, ""))
                })
                .both("Rate", "payload_per_s", |row| {
                    row.payload_rate().map(|rate| Cell::Amount(PayloadSum::Float(rate), "/s"))
                })
        })
        .rare("Errors", "errors", |row| row.errors)
        .rare("Panics", "panics", |row| row.panics)
        .rare("Cancelled", "cancelled", |row| row.cancelled)
        .rare("Cut short", "cut_short", |row| row.cut_short)
        .when(is_stolen_shown, |columns| columns.both("Stolen", "stolen_ns", |row| row.stolen))
        .programs("cpu_ns", |row| row.cpu)
        .programs("preempted_ns", |row| row.preempted)
        .programs("gpu_ns", |row| row.gpu.map(|gpu| gpu.time))
        .programs("kernels", |row| row.gpu.map(|gpu| gpu.kernels))
        .programs("backward_gpu_ns", |row| row.gpu.map(|_| row.backward_gpu))
        .programs("source_file", |row| row.location.as_ref().map(|(file, _)| &**file))
        .programs("source_line", |row| {
            row.location.as_ref().map(|&(_, line)| Cell::Id(line.into()))
        });
    job.print(&[table.finish(omitted)])
}

/// The rows that have a closed range. The unclosed ranges are named on standard error.
pub(super) fn closed<'a>(job: &Job<'_>, report: &'a RangeReport) -> Vec<&'a RangeStats> {
    let unclosed = report.rows().iter().filter(|row| row.unclosed > 0);
    warn_of_left_out("unclosed range", unclosed.map(|row| (row.key.to_string(), row.unclosed)));
    let rows: Vec<_> = report.rows().iter().filter(|row| row.durations.count() > 0).collect();
    if rows.is_empty() {
        job.warn_of_no("closed range");
    }
    rows
}

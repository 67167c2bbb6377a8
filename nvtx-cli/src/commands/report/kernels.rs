//! `--kind kernels`.

use std::time::Duration;

use nvtx_analysis::{KernelStats, KernelTally, PayloadSum, short_kernel_names};

use super::job::Job;
use crate::table::{Cell, Columns};

pub(super) fn run(job: &Job<'_>) -> anyhow::Result<()> {
    let mut tally = KernelTally::default();
    job.read_gpu(false, |_, timeline, selection| tally.add(timeline, selection))?;
    let all = tally.finish();
    if all.is_empty() {
        job.warn_of_no("GPU work");
    }
    let names = short_kernel_names(&Vec::from_iter(all.iter().map(|row| &*row.name)));
    let all_time = all.iter().map(|row| row.durations.sum().as_secs_f64()).sum::<f64>().max(1e-9);
    let mut rows: Vec<(&KernelStats, String)> = all.iter().zip(names).collect();
    let figure = |(row, _): &(&KernelStats, _)| job.sort().figure(&row.durations);
    let omitted = job.rank(&mut rows, figure, |(a, _), (b, _)| {
        (&a.name, a.kind, &a.group).cmp(&(&b.name, b.kind, &b.group))
    });

    let delay = |row: &KernelStats, figure: Duration| (row.delays.count() > 0).then_some(figure);
    let table = Columns::new("kernels", &rows, job.args.format)
        .people("Kernel or copy", |(_, short)| &**short)
        .programs("name", |(row, _)| &*row.name)
        .programs("kind", |(row, _)| row.kind.word())
        .group(job.group_by(), |(row, _)| row.group.as_ref())
        .both("Count", "count", |(row, _)| row.durations.count())
        .both("Total", "total_ns", |(row, _)| row.durations.sum())
        .people("Share", |(row, _)| Cell::Share(row.durations.sum().as_secs_f64() / all_time))
        .programs("mean_ns", |(row, _)| row.durations.mean())
        .both("Median", "median_ns", |(row, _)| row.durations.median())
        .programs("p99_ns", |(row, _)| row.durations.p99())
        .both("Max", "max_ns", |(row, _)| row.durations.max())
        .programs("min_ns", |(row, _)| row.durations.min())
        .both("Delay", "median_delay_ns", |(row, _)| delay(row, row.delays.median()))
        .programs("max_delay_ns", |(row, _)| delay(row, row.delays.max()))
        .known("Bytes", "bytes", |(row, _)| {
            row.bytes.map(|(bytes, _)| Cell::Amount(PayloadSum::Integer(bytes as i128), "B"))
        })
        .known("Rate", "bytes_per_s", |(row, _)| rate(row))
        .rare("No launch", "without_launch", |(row, _)| row.durations.count() - row.delays.count())
        .people("Launched by", |(row, _)| first_launcher(row))
        .programs("launched_by", |(row, _)| {
            Vec::from_iter(row.launchers.iter().map(|(name, _)| &**name)).join("; ")
        });
    job.print(&[table.finish(omitted)])
}

fn rate(row: &KernelStats) -> Option<Cell> {
    let (bytes, time) = row.bytes.filter(|(_, time)| !time.is_zero())?;
    Some(Cell::Amount(PayloadSum::Float((bytes as f64 / time.as_secs_f64()).round()), "B/s"))
}

fn first_launcher(row: &KernelStats) -> Option<String> {
    let ((first, _), others) = row.launchers.split_first()?;
    Some(if others.is_empty() {
        first.clone()
    } else {
        format!("{first}, and {} more", others.len())
    })
}

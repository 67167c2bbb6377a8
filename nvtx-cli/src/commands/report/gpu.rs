//! `--kind gpu`.

use std::path::Path;
use std::time::Duration;

use nvtx_analysis::{DeviceStats, Gap, devices, keep_top, short_kernel_names};

use super::args::Sort;
use super::job::Job;
use crate::table::{Cell, Columns, Format, Table};

const DEFAULT_GAPS: usize = 5;
/// How many of the ranges around a gap people are shown.
const SHOWN_RANGES: usize = 3;

type Device<'a> = (&'a Path, DeviceStats);

pub(super) fn run(job: &Job<'_>) -> anyhow::Result<()> {
    let (wanted, mut rows) = (job.args.slowest.unwrap_or(DEFAULT_GAPS), Vec::new());
    job.read_gpu(false, |file, timeline, selection| {
        rows.extend(devices(timeline, selection, wanted).into_iter().map(|device| (file, device)));
    })?;
    if rows.is_empty() {
        job.warn_of_no("GPU work");
    }
    let figure = |(_, device): &Device<'_>| match job.sort() {
        Sort::Busy => device.busy.as_nanos(),
        Sort::Idle => (device.span - device.busy).as_nanos(),
        _ => 0,
    };
    let omitted = job.rank(&mut rows, figure, |a, b| {
        (a.1.rank, a.0, a.1.device).cmp(&(b.1.rank, b.0, b.1.device))
    });
    let mut gaps: Vec<_> =
        rows.iter().flat_map(|row| row.1.gaps.iter().map(move |gap| (row, gap))).collect();
    keep_top(&mut gaps, wanted, |a, b| (b.1.duration, a.1.start).cmp(&(a.1.duration, b.1.start)));
    let names = short_kernel_names(&Vec::from_iter(gaps.iter().map(|(_, gap)| &*gap.next)));
    let gaps: Vec<_> =
        gaps.into_iter().zip(names).map(|((device, gap), next)| (device, gap, next)).collect();

    let (summary, list) = (summary(job, &rows).finish(omitted), list(job, &gaps));
    match job.args.format {
        Format::Csv if job.args.slowest.is_some_and(|count| count > 0) => job.print(&[list]),
        Format::Table | Format::Markdown if gaps.is_empty() => job.print(&[summary]),
        _ => job.print(&[summary, list]),
    }
}

/// The columns that say which device a row is of.
fn identified<'a, T>(
    job: &Job<'_>,
    key: &'static str,
    rows: &'a [T],
    device: fn(&'a T) -> &'a Device<'a>,
) -> Columns<'a, T> {
    let is_for_programs = !job.args.format.is_for_people();
    let has_ranks = rows.iter().any(|row| device(row).1.rank.is_some());
    Columns::new(key, rows, job.args.format)
        .file(job.files.len() > 1 && !has_ranks, move |row| device(row).0)
        .when(is_for_programs || has_ranks, |columns| {
            columns.both("Rank", "rank", move |row| {
                device(row).1.rank.map(|rank| Cell::Id(rank.into()))
            })
        })
        .both("GPU", "device", move |row| Cell::Id(device(row).1.device.into()))
}

fn share(part: Duration, whole: Duration) -> Option<Cell> {
    (!whole.is_zero()).then(|| Cell::Share(part.div_duration_f64(whole)))
}

fn summary<'a>(job: &Job<'_>, rows: &'a [Device<'a>]) -> Columns<'a, Device<'a>> {
    identified(job, "devices", rows, |row| row)
        .both("Model", "model", |(_, row)| row.name.as_deref())
        .programs("streams", |(_, row)| row.streams)
        .programs("count", |(_, row)| row.count)
        .both("Span", "span_ns", |(_, row)| row.span)
        .programs("busy_ns", |(_, row)| row.busy)
        .both("Idle", "idle_ns", |(_, row)| row.span - row.busy)
        .people("", |(_, row)| share(row.span - row.busy, row.span))
        .both("Compute", "compute_ns", |(_, row)| row.compute)
        .both("Communication", "communication_ns", |(_, row)| row.communication)
        .people("Overlapped", |(_, row)| share(row.communication_overlap, row.communication))
        .programs("communication_overlap_ns", |(_, row)| row.communication_overlap)
        .both("Copies", "copy_ns", |(_, row)| row.copies)
        .people("Overlapped", |(_, row)| share(row.copy_overlap, row.copies))
        .programs("copy_overlap_ns", |(_, row)| row.copy_overlap)
        .both("Host waited", "host_wait_ns", |(_, row)| row.host_waiting)
}

fn list<'a>(job: &Job<'_>, gaps: &'a [(&'a Device<'a>, &'a Gap, String)]) -> Table<'a> {
    let path = |gap: &Gap, most: usize| {
        let shown = &gap.ranges[gap.ranges.len().saturating_sub(most)..];
        (!shown.is_empty()).then(|| shown.join(" > "))
    };
    let columns = identified(job, "gaps", gaps, |gap| gap.0)
        .both("Start", "start_ns", |(_, gap, _)| gap.start)
        .both("Gap", "duration_ns", |(_, gap, _)| gap.duration)
        .programs("ranges", move |(_, gap, _)| path(gap, usize::MAX))
        .programs("thread", |(_, gap, _)| gap.thread.as_deref())
        .both("CUDA call", "cuda_call", |(_, gap, _)| {
            gap.cuda_call.as_ref().map(|(name, _)| &**name)
        })
        .both("For", "in_cuda_call_ns", |(_, gap, _)| gap.cuda_call.as_ref().map(|&(_, time)| time))
        .people("Next", |(_, gap, short)| {
            if gap.was_queued == Some(true) { format!("{short} (queued)") } else { short.clone() }
        })
        .both("Host for", "in_range_ns", |(_, gap, _)| gap.thread.is_some().then_some(gap.in_range))
        .people("in", move |(_, gap, _)| path(gap, SHOWN_RANGES))
        .programs("next", |(_, gap, _)| &*gap.next)
        .programs("was_queued", |(_, gap, _)| {
            gap.was_queued.map(|flag| Cell::Literal(flag.to_string()))
        });
    let mut table = columns.finish(0);
    table.heading = Some("Longest gaps:".to_owned());
    table
}

//! `--kind threads`.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use nvtx_analysis::{Selection, selected_threads};
use nvtx_model::{RangeKind, ThreadId, Timeline};

use super::{Job, Sort, warn_of_left_out};
use crate::labels::{differ, label};
use crate::table::{Cell, Columns};

/// A thread's figures, kept after its timeline has gone.
struct Row<'a> {
    file: &'a Path,
    id: ThreadId,
    name: Option<String>,
    ranges: u64,
    task_runs: u64,
    busy: Duration,
    idle: Duration,
    longest_idle: Duration,
    utilization: f64,
}

pub(super) fn run(job: &Job<'_>) -> anyhow::Result<()> {
    let (mut rows, mut unclosed) = (Vec::new(), BTreeMap::new());
    job.each_timeline(|file, timeline| {
        count_unclosed(timeline, job.selection, &mut unclosed);
        rows.extend(selected_threads(timeline, job.selection).into_iter().map(|stats| Row {
            file,
            id: stats.thread.id(),
            name: stats.thread.name().map(str::to_owned),
            ranges: stats.ranges,
            task_runs: stats.task_runs,
            busy: stats.busy,
            idle: stats.idle,
            longest_idle: stats.longest_idle,
            utilization: stats.utilization(),
        }));
    })?;
    warn_of_left_out("unclosed range", unclosed.into_iter());
    if rows.is_empty() {
        job.warn_of_no("thread");
    }
    let figure = |row: &Row<'_>| match job.sort() {
        Sort::Busy => row.busy.as_nanos(),
        Sort::Idle => row.idle.as_nanos(),
        Sort::Count => row.ranges.into(),
        _ => 0,
    };
    let omitted = job.rank(&mut rows, figure, |a, b| {
        let [first, second] =
            [a, b].map(|row| row.name.as_ref().filter(|_| job.sort() == Sort::Name));
        (first, a.file, a.id).cmp(&(second, b.file, b.id))
    });

    let for_programs = !job.args.format.is_for_people();
    let table = Columns::new("threads", &rows, job.args.format)
        .when(for_programs || job.files.len() > 1, |columns| {
            columns.both("File", "file", |row| row.file.display().to_string())
        })
        .people("Thread", |row| row.name.as_deref().unwrap_or("(unnamed)"))
        .programs("name", |row| row.name.as_deref())
        .when(for_programs || differ(rows.iter().map(|row| row.id.pid)), |columns| {
            columns.both("PID", "pid", |row| Cell::Id(row.id.pid.into()))
        })
        .both("TID", "tid", |row| Cell::Id(row.id.tid.into()))
        .both("Ranges", "ranges", |row| row.ranges)
        .both("Task runs", "task_runs", |row| row.task_runs)
        .both("Busy", "busy_ns", |row| row.busy)
        .both("Idle", "idle_ns", |row| row.idle)
        .both("Longest idle", "longest_idle_ns", |row| row.longest_idle)
        .both("Utilization", "busy_percent", |row| Cell::Share(row.utilization))
        .people("", |row| Cell::Bar(row.utilization));
    job.print(&[table.finish(omitted)])
}

/// Counts the pushed ranges that never closed, by name and thread. Such a thread shows as idle, though
/// it may have hung there, even since before the window.
fn count_unclosed(
    timeline: &Timeline,
    selection: &Selection<'_>,
    counts: &mut BTreeMap<String, u64>,
) {
    let pushed = timeline.ranges().filter(|range| range.kind() == RangeKind::PushPop);
    let window_end = selection.window(timeline).to;
    for range in pushed.filter(|range| range.end().is_none() && range.start() <= window_end) {
        let (domain, name, thread) = (range.domain(), range.name(), range.thread());
        if (selection.name)(domain, name) && (selection.thread)(thread) {
            let what = format!("{} on thread {}", label(domain, name, true), thread.id().tid);
            *counts.entry(what).or_default() += 1;
        }
    }
}

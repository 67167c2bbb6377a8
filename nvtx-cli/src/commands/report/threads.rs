//! `--kind threads`.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use nvtx_analysis::{selected_threads, unclosed_on_threads};
use nvtx_model::ThreadId;

use super::args::Sort;
use super::job::{Job, warn_of_left_out};
use crate::filters::Subject;
use crate::labels::{differ, label};
use crate::table::{Cell, Columns};

/// A thread's figures, kept after its timeline has gone.
struct Row<'a> {
    file: &'a Path,
    id: ThreadId,
    name: Option<String>,
    /// As it prints, and its name, host and rank.
    process: (String, Option<String>, Option<String>, Option<u32>),
    ranges: u64,
    task_runs: u64,
    busy: Duration,
    idle: Duration,
    longest_idle: Duration,
    utilization: f64,
}

pub(super) fn run(job: &Job<'_>) -> anyhow::Result<()> {
    let (mut rows, mut unclosed) = (Vec::new(), BTreeMap::new());
    job.read(Subject::Ranges, |file, timeline, selection| {
        for range in unclosed_on_threads(timeline, selection) {
            let (name, tid) = (label(range.domain(), range.name(), true), range.thread().id().tid);
            *unclosed.entry(format!("{name} on thread {tid}")).or_default() += 1;
        }
        rows.extend(selected_threads(timeline, selection).into_iter().map(|stats| Row {
            file,
            id: stats.thread.id(),
            name: stats.thread.name().map(str::to_owned),
            process: {
                let process = stats.thread.process();
                (
                    process.to_string(),
                    process.name().map(str::to_owned),
                    process.host().map(str::to_owned),
                    process.rank(),
                )
            },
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
        .file(job.files.len() > 1, |row| row.file)
        .when(
            differ(rows.iter().map(|row| &row.process.0))
                && rows.iter().any(|row| row.process.1.is_some() || row.process.3.is_some()),
            |columns| columns.people("Process", |row| &*row.process.0),
        )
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
        .people("", |row| Cell::Bar(row.utilization))
        .programs("process", |row| row.process.1.as_deref())
        .programs("host", |row| row.process.2.as_deref())
        .programs("rank", |row| row.process.3.map(|rank| Cell::Id(rank.into())));
    job.print(&[table.finish(omitted)])
}

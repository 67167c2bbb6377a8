//! `--kind calls`.

use std::path::Path;
use std::time::Duration;

use nvtx_analysis::{CallGroup, CallStats, CallTally, PayloadSum, keep_top};
use nvtx_model::{GpuTotals, Payload, Range, Task};

use super::args::Sort;
use super::job::{Job, warn_of_left_out, warn_of_missing_launches};
use super::path::{self, Step};
use crate::filters::Subject;
use crate::labels::{differ, fields, label, thread_name};
use crate::table::{Cell, Columns, Format, Table};

const DEFAULT_SLOWEST: usize = 5;

pub(super) fn run(job: &Job<'_>) -> anyhow::Result<()> {
    let wanted = job.args.slowest.unwrap_or(DEFAULT_SLOWEST);
    let (mut tally, mut slowest) = (CallTally::default(), Slowest::new(wanted));
    job.read(Subject::Ranges, |file, timeline, selection| {
        warn_of_missing_launches(file, timeline);
        tally.add(timeline, selection, |call| slowest.offer(file, timeline.start(), call));
    })?;
    slowest.prune();

    let mut groups = tally.finish();
    let unfinished = groups.iter().filter(|group| group.unfinished > 0);
    let named = |group: &CallGroup| (label(&group.domain, &group.name, true), group.unfinished);
    warn_of_left_out("unfinished call", unfinished.map(named));
    groups.retain(|group| group.durations.count() > 0);
    if groups.is_empty() {
        job.warn_of_no("finished call; a range with `color = auto` opens one");
    }
    let with_domains = differ(groups.iter().map(|group| &group.domain));
    let figure = |group: &CallGroup| match job.sort() {
        Sort::Wait => mean_wait(group.wait, group.tasks).unwrap_or_default().as_nanos(),
        Sort::Gpu => group.gpu.unwrap_or_default().time.as_nanos(),
        Sort::Cpu => group.cpu.unwrap_or_default().as_nanos(),
        other => other.figure(&group.durations),
    };
    let omitted = job.rank(&mut groups, figure, |a, b| {
        (&a.domain, &a.name, &a.group).cmp(&(&b.domain, &b.name, &b.group))
    });

    let paths = Vec::from_iter(slowest.calls.iter_mut().map(|call| std::mem::take(&mut call.path)));
    let (steps, omitted_steps) = path::rows(paths.into_iter(), job.args.format);
    let summary = summary(job, &groups, with_domains).finish(omitted);
    let list = list(job, &slowest.calls, with_domains);
    match job.args.format {
        Format::Csv if job.args.slowest.is_some_and(|count| count > 0) => job.print(&[list]),
        Format::Table | Format::Markdown if slowest.calls.is_empty() => job.print(&[summary]),
        Format::Table | Format::Markdown if steps.len() < 2 => job.print(&[summary, list]),
        _ => job.print(&[summary, list, path::table(&steps, omitted_steps, job.args.format)]),
    }
}

fn mean_wait(wait: Duration, tasks: u64) -> Option<Duration> {
    wait.checked_div(tasks.try_into().ok()?)
}

fn summary<'a>(
    job: &Job<'_>,
    groups: &'a [CallGroup],
    with_domains: bool,
) -> Columns<'a, CallGroup> {
    let columns = Columns::new("calls", groups, job.args.format)
        .people("Call", move |group| label(&group.domain, &group.name, with_domains))
        .programs("domain", |group| &*group.domain)
        .programs("name", |group| &*group.name)
        .group(job.group_by(), |group| group.group.as_ref())
        .both("Count", "count", |group| group.durations.count())
        .both("Total", "total_ns", |group| group.durations.sum())
        .programs("mean_ns", |group| group.durations.mean())
        .both("Median", "median_ns", |group| group.durations.median())
        .both("p99", "p99_ns", |group| group.durations.p99())
        .both("Max", "max_ns", |group| group.durations.max())
        .both("Tasks", "tasks", |group| group.tasks)
        .both("Threads", "max_threads", |group| group.max_threads)
        .both("Mean wait", "mean_wait_ns", |group| mean_wait(group.wait, group.tasks))
        .both("Max wait", "max_wait_ns", |group| (group.tasks > 0).then_some(group.max_wait))
        .both("Parallelism", "parallelism", |group| Cell::Factor(group.parallelism()))
        .both("Peak", "peak_parallelism", |group| group.peak_parallelism)
        .programs("unfinished", |group| group.unfinished)
        .rare("Cut short", "cut_short", |group| group.cut_short)
        .known("CPU", "cpu_ns", |group| group.cpu);
    with_gpu(columns, |group| group.gpu)
        .known("With GPU", "true_total_ns", |group| group.gpu.map(|_| group.true_total))
}

fn with_gpu<T>(columns: Columns<'_, T>, gpu: fn(&T) -> Option<GpuTotals>) -> Columns<'_, T> {
    let amount = |bytes: u64| Cell::Amount(PayloadSum::Integer(bytes.into()), "B");
    columns
        .known("GPU", "gpu_ns", move |row| gpu(row).map(|gpu| gpu.time))
        .known("Kernels", "kernels", move |row| gpu(row).map(|gpu| gpu.kernels))
        .known("Copied", "copied_bytes", move |row| gpu(row).map(|gpu| amount(gpu.bytes)))
}

fn list<'a>(job: &Job<'_>, calls: &'a [SlowCall<'a>], with_domains: bool) -> Table<'a> {
    let last = |call: &'a SlowCall<'a>| call.last_task.as_ref();
    let columns = Columns::new("slowest", calls, job.args.format)
        .file(job.files.len() > 1, |call| call.file)
        .people("Call", move |call| label(&call.domain, &call.name, with_domains))
        .programs("domain", |call| &*call.domain)
        .programs("name", |call| &*call.name)
        .both("Index", "index", |call| Cell::Id(call.index.into()))
        .both("Start", "start_ns", |call| call.start)
        .both("Duration", "duration_ns", |call| call.duration)
        .both("Tasks", "tasks", |call| call.tasks)
        .both("Threads", "threads", |call| call.threads)
        .programs("mean_wait_ns", |call| mean_wait(call.wait, call.tasks))
        .both("Max wait", "max_wait_ns", |call| (call.tasks > 0).then_some(call.max_wait))
        .both("Parallelism", "parallelism", |call| Cell::Factor(call.parallelism))
        .both("Peak", "peak_parallelism", |call| call.peak_parallelism)
        .both("Last task", "last_task", move |call| last(call).map(|task| &*task.name))
        .both("On", "last_task_thread", move |call| last(call).map(|task| &*task.thread))
        .both("Waited", "last_task_wait_ns", move |call| last(call).and_then(|task| task.wait))
        .both("Ran", "last_task_duration_ns", move |call| last(call).map(|task| task.duration))
        .rare("Cut short", "cut_short", |call| call.is_cut_short.into())
        .known("CPU", "cpu_ns", |call| call.cpu)
        .known("Payload", "payload", |call| call.payload)
        .known("Fields", "fields", |call| call.fields.as_deref());
    let columns = with_gpu(columns, |call| call.gpu)
        .known("With GPU", "true_duration_ns", |call| call.gpu.map(|_| call.true_duration))
        .programs("true_end_ns", |call| call.gpu.map(|_| call.start + call.true_duration));
    let mut table = columns.finish(0);
    table.heading = Some("Slowest calls:".to_owned());
    table
}

/// A call's figures, kept after its timeline has gone.
struct SlowCall<'a> {
    file: &'a Path,
    domain: String,
    name: String,
    index: u32,
    start: Duration,
    duration: Duration,
    tasks: u64,
    threads: u64,
    wait: Duration,
    max_wait: Duration,
    parallelism: f64,
    peak_parallelism: u64,
    is_cut_short: bool,
    cpu: Option<Duration>,
    payload: Option<Payload>,
    fields: Option<String>,
    path: Vec<Step>,
    gpu: Option<GpuTotals>,
    true_duration: Duration,
    last_task: Option<LastTask>,
}

struct LastTask {
    name: String,
    /// That of its last run.
    thread: String,
    wait: Option<Duration>,
    duration: Duration,
}

impl LastTask {
    fn of(task: Task<'_>) -> Option<Self> {
        let thread = task.threads().last()?;
        Some(Self {
            name: task.range().map_or("(hidden)", Range::name).to_owned(),
            thread: thread_name(thread),
            wait: task.wait(),
            duration: task.duration()?,
        })
    }
}

/// The slowest calls so far, in memory that does not grow with the others.
struct Slowest<'a> {
    wanted: usize,
    calls: Vec<SlowCall<'a>>,
    /// What a call must beat, once there are enough.
    cutoff: Option<Duration>,
}

impl<'a> Slowest<'a> {
    fn new(wanted: usize) -> Self {
        Self { wanted, calls: Vec::new(), cutoff: None }
    }

    fn offer(&mut self, file: &'a Path, origin: Duration, stats: &CallStats<'_>) {
        if self.wanted == 0 || Some(stats.duration) <= self.cutoff {
            return;
        }
        self.calls.push(SlowCall {
            file,
            domain: stats.domain().to_owned(),
            name: stats.call.name().to_owned(),
            index: stats.call.index(),
            start: stats.call.start().saturating_sub(origin),
            duration: stats.duration,
            tasks: stats.tasks,
            threads: stats.threads,
            wait: stats.wait,
            max_wait: stats.max_wait,
            parallelism: stats.parallelism(),
            peak_parallelism: stats.peak_parallelism,
            gpu: stats.gpu,
            true_duration: stats.true_duration,
            is_cut_short: stats.call.is_cut_short(),
            cpu: stats.cpu,
            payload: stats.call.face().and_then(Range::own_payload),
            fields: stats.call.face().and_then(fields),
            path: path::steps(stats.call),
            last_task: stats.last_task.and_then(LastTask::of),
        });
        if self.calls.len() / 2 >= self.wanted {
            self.prune();
            self.cutoff = self.calls.last().map(|call| call.duration);
        }
    }

    fn prune(&mut self) {
        let rank = |call: &SlowCall<'a>| {
            (Duration::MAX - call.duration, call.file, call.start, call.index)
        };
        keep_top(&mut self.calls, self.wanted, |a, b| rank(a).cmp(&rank(b)));
    }
}

//! The schema.

use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

use nvtx_analysis::{CallStats, Shares};
use nvtx_model::{
    Call, Counter, Ending, GpuKind, GpuWork, Mark, Payload, Process, Range, RangeKind, Task,
    Thread, Timeline,
};

use crate::column::{Cell, Kind};
use crate::table::{SCHEMA_VERSION, Table};

#[derive(Clone, Copy)]
pub(crate) struct Origin<'a> {
    pub name: &'a str,
    pub timeline: &'a Timeline,
    pub shares: &'a Shares,
}

type Write = fn(Origin<'_>, &Path) -> io::Result<()>;

/// `processes` is last, so a source that is in it is whole.
pub(crate) const ALL: [(&str, Write); 7] = [
    ("ranges", ranges),
    ("marks", marks),
    ("samples", samples),
    ("gpu", gpu),
    ("calls", calls),
    ("tasks", tasks),
    ("processes", processes),
];

/// What ranges and marks have alike.
fn spans(Origin { name, shares, .. }: Origin<'_>) -> Table<'_, Range<'_>> {
    Table::new(name, |range: Range<'_>| range.thread().process())
        .thread(|range| Some(range.thread()))
        .text("domain", |range| Some(range.domain()))
        .text("name", |range| Some(shares.name(range)))
        .text("exact_name", |range| Some(range.name()))
        .text("category", Range::category)
        .number("category_number", |range| range.category_number().map(u64::from))
        .text("source_file", Range::file)
        .number("source_line", |range| range.line().map(u64::from))
        .id("parent_id", |range| range.parent().map(Range::position))
        .id("call_id", |range| range.call().map(Call::position))
        .fields(Some)
}

fn ranges(origin: Origin<'_>, path: &Path) -> io::Result<()> {
    let (shares, has_gpu) = (origin.shares, origin.timeline.has_gpu());
    spans(origin)
        .id("range_id", |range| Some(range.position()))
        .id("task_id", |range| range.task().map(Task::position))
        .text("kind", |range| {
            Some(if range.kind() == RangeKind::PushPop { "PushPop" } else { "StartEnd" })
        })
        .number("start_ns", |range| Some(range.nanos().0))
        .number("end_ns", |range| range.nanos().1)
        .number("duration_ns", |range| shares.duration(range))
        .number("inclusive_ns", |range| shares.inclusive(range))
        .number("exclusive_ns", |range| shares.exclusive(range))
        .time("cpu_ns", Range::cpu_time)
        .time("preempted_ns", Range::preempted)
        .time("gpu_ns", move |range| has_gpu.then(|| range.gpu().time))
        .number("kernels", move |range| has_gpu.then(|| range.gpu().kernels))
        .flag("cut_short", Range::is_cut_short)
        .write(path, origin.timeline.ranges())
}

fn marks(origin: Origin<'_>, path: &Path) -> io::Result<()> {
    spans(origin)
        .number("time_ns", |mark| Some(mark.nanos().0))
        .write(path, origin.timeline.marks().map(Mark::as_range))
}

fn samples(origin: Origin<'_>, path: &Path) -> io::Result<()> {
    let rows = origin
        .timeline
        .counters()
        .flat_map(|counter| counter.samples().map(move |sample| (counter, sample)));
    Table::new(origin.name, |(counter, _): (Counter<'_>, (Duration, Payload))| counter.process())
        .text("domain", |(counter, _)| Some(counter.domain()))
        .text("name", |(counter, _)| Some(counter.name()))
        .text("unit", |(counter, _)| Some(counter.unit()))
        .time("time_ns", |(_, (time, _))| Some(time))
        .column("value", Kind::Float, |(_, (_, value))| Some(Cell::Float(value.as_f64())))
        .column("value_int", Kind::Int, |(_, (_, value))| value.as_i64().map(Cell::Int))
        .write(path, rows)
}

fn gpu(origin: Origin<'_>, path: &Path) -> io::Result<()> {
    Table::new(origin.name, |work: GpuWork<'_>| work.stream().process())
        .number("device", |work| Some(work.stream().device().into()))
        .number("stream", |work| Some(work.stream().id().into()))
        .text("kind", |work| {
            Some(match work.kind() {
                GpuKind::Kernel => "kernel",
                GpuKind::Graph => "graph",
                GpuKind::Copy => "copy",
                GpuKind::Memset => "memset",
                _ => "other",
            })
        })
        .text("name", |work| Some(work.name()))
        .id("range_id", |work| work.range().map(Range::position))
        .id("call_id", |work| work.call().map(Call::position))
        .time("start_ns", |work| Some(work.start()))
        .time("duration_ns", |work| Some(work.duration()))
        .number("bytes", GpuWork::bytes)
        .write(path, origin.timeline.gpu_work())
}

fn calls(Origin { name, timeline, shares }: Origin<'_>, path: &Path) -> io::Result<()> {
    type Row<'a> = (Call<'a>, Thread<'a>, Option<CallStats<'a>>);
    // As in a report, a call of which nothing at all is shown has no row.
    let rows = timeline.calls().filter_map(|call| {
        let thread =
            call.face().map(Range::thread).or_else(|| call.tasks().next()?.threads().next())?;
        Some((call, thread, CallStats::of(call)))
    });
    let has_gpu = timeline.has_gpu();
    Table::new(name, |(_, thread, _): Row<'_>| thread.process())
        .thread(|(_, thread, _)| Some(thread))
        .text("domain", |(call, ..)| Some(call.face().map_or("", Range::domain)))
        .text("name", |(call, ..)| Some(call.face().map_or("", |face| shares.name(face))))
        .id("call_id", |(call, ..)| Some(call.position()))
        .id("parent_call_id", |(call, ..)| call.parent().map(Call::position))
        .id("range_id", |(call, ..)| call.range().map(Range::position))
        .time("start_ns", |(call, ..)| Some(call.start()))
        .time("duration_ns", |(.., stats)| Some(stats?.duration))
        .number("tasks", |(.., stats)| Some(stats?.tasks))
        .number("threads", |(.., stats)| Some(stats?.threads))
        .time("busy_ns", |(.., stats)| Some(stats?.busy))
        .time("cpu_ns", |(.., stats)| stats?.cpu)
        .time("gpu_ns", move |(call, ..)| has_gpu.then(|| call.gpu().time))
        .number("kernels", move |(call, ..)| has_gpu.then(|| call.gpu().kernels))
        .flag("cut_short", |(call, ..)| call.is_cut_short())
        .fields(|(call, ..)| call.face())
        .write(path, rows)
}

fn tasks(Origin { name, timeline, shares }: Origin<'_>, path: &Path) -> io::Result<()> {
    // A future that was dropped before its first poll has only the thread that wrapped it.
    let rows = timeline
        .tasks()
        .filter_map(|task| Some((task, task.threads().next().or(task.submitter())?)));
    Table::new(name, |(_, thread): (Task<'_>, Thread<'_>)| thread.process())
        .thread(|(_, thread)| Some(thread))
        .text("domain", |(task, _)| task.range().map(Range::domain))
        .text("name", |(task, _)| task.range().map(|range| shares.name(range)))
        .id("task_id", |(task, _)| Some(task.position()))
        .id("call_id", |(task, _)| Some(task.call().position()))
        .time("start_ns", |(task, _)| Some(task.start()))
        .time("duration_ns", |(task, _)| task.duration())
        .time("queue_wait_ns", |(task, _)| task.queue_wait())
        .time("stolen_ns", |(task, _)| Some(task.stolen()))
        .time("cpu_ns", |(task, _)| task.cpu_time())
        .flag("cut_short", |(task, _)| task.is_cut_short())
        .fields(|(task, _)| task.range())
        .write(path, rows)
}

fn processes(Origin { name, timeline, .. }: Origin<'_>, path: &Path) -> io::Result<()> {
    let ending = |process: Process<'_>| process.ending().map(|(_, ending)| ending);
    Table::new(name, |process: Process<'_>| process)
        .text("name", Process::name)
        .time("epoch_ns", |process| {
            process.wall_clock()?.duration_since(SystemTime::UNIX_EPOCH).ok()
        })
        .column("exit_status", Kind::Int, move |process| match ending(process)? {
            Ending::Exited(status) => Some(Cell::Int(status?.into())),
            Ending::Killed(_) => None,
        })
        .column("signal", Kind::Int, move |process| match ending(process)? {
            Ending::Exited(_) => None,
            Ending::Killed(signal) => Some(Cell::Int(signal.into())),
        })
        .number("lost_events", |_| Some(timeline.faults().lost))
        .flag("cut_off", |_| timeline.is_cut_off())
        .number("schema_version", |_| Some(SCHEMA_VERSION))
        .write(path, timeline.processes())
}

//! The schema.

use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

use nvtx_analysis::{CallSums, TaskSums, Totals};
use nvtx_model::{
    Call, Counter, CpuTime, Ending, GpuWork, Mark, Payload, Process, Range, Task, Thread,
};

use crate::column::{Cell, Kind};
use crate::table::{SCHEMA_VERSION, Table};

#[derive(Clone, Copy)]
pub(crate) struct Origin<'a> {
    pub name: &'a str,
    pub totals: &'a Totals<'a>,
}

impl<'a> Origin<'a> {
    fn table<T: Copy + 'a>(self, process: fn(T) -> Process<'a>) -> Table<'a, T> {
        Table::new(self.name, self.totals.timeline.is_last_part(), process)
    }

    fn range_id(self, range: Option<Range<'_>>) -> Option<u64> {
        Some(self.totals.ranges.id(range?.position()))
    }

    fn call_id(self, call: Option<Call<'_>>) -> Option<u64> {
        Some(self.totals.calls.id(call?.position()))
    }

    fn task_id(self, task: Option<Task<'_>>) -> Option<u64> {
        Some(self.totals.tasks.id(task?.position()))
    }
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

/// A range or mark, with its duration, inclusive and exclusive time and its time on a CPU.
type Span<'a> = (Range<'a>, Option<([u64; 3], Option<CpuTime>)>);

/// What ranges and marks have alike.
fn spans(origin: Origin<'_>) -> Table<'_, Span<'_>> {
    origin
        .table(|(range, _): Span<'_>| range.thread().process())
        .thread(|(range, _)| Some(range.thread()))
        .text("domain", |(range, _)| Some(range.domain()))
        .text("name", |(range, _)| Some(origin.totals.shares.name(range)))
        .text("exact_name", |(range, _)| Some(range.name()))
        .text("category", |(range, _)| range.category())
        .number("category_number", |(range, _)| range.category_number().map(u64::from))
        .text("source_file", |(range, _)| range.file())
        .number("source_line", |(range, _)| range.line().map(u64::from))
        .number("parent_id", move |(range, _)| origin.range_id(range.parent()))
        .number("call_id", move |(range, _)| origin.call_id(range.call()))
        .fields(|(range, _)| Some(range))
}

fn ranges(origin @ Origin { totals, .. }: Origin<'_>, path: &Path) -> io::Result<()> {
    let has_gpu = totals.timeline.has_gpu();
    let rows = totals.timeline.ranges().filter(|range| !range.goes_on());
    spans(origin)
        .number("range_id", move |(range, _)| origin.range_id(Some(range)))
        .number("task_id", move |(range, _)| origin.task_id(range.task()))
        .text("kind", |(range, _)| Some(range.kind().word()))
        .number("start_ns", |(range, _)| Some(range.nanos().0))
        .number("end_ns", |(range, _)| range.nanos().1)
        .number("duration_ns", |(_, times)| Some(times?.0[0]))
        .number("inclusive_ns", |(_, times)| Some(times?.0[1]))
        .number("exclusive_ns", |(_, times)| Some(times?.0[2]))
        .number("cpu_ns", |(_, times)| Some(times?.1?.cpu))
        .number("preempted_ns", |(_, times)| times?.1?.preempted)
        .time("gpu_ns", move |(range, _)| has_gpu.then(|| range.gpu().time))
        .number("kernels", move |(range, _)| has_gpu.then(|| range.gpu().kernels))
        .flag("cut_short", |(range, _)| range.is_cut_short())
        .write(path, rows.map(|range| (range, totals.range(range))))
}

fn marks(origin: Origin<'_>, path: &Path) -> io::Result<()> {
    let rows = origin.totals.timeline.marks().map(Mark::as_range).filter(|mark| !mark.goes_on());
    spans(origin)
        .number("time_ns", |(mark, _)| Some(mark.nanos().0))
        .write(path, rows.map(|mark| (mark, None)))
}

fn samples(origin: Origin<'_>, path: &Path) -> io::Result<()> {
    let rows = origin
        .totals
        .timeline
        .counters()
        .flat_map(|counter| counter.samples().map(move |sample| (counter, sample)));
    origin
        .table(|(counter, _): (Counter<'_>, (Duration, Payload))| counter.process())
        .text("domain", |(counter, _)| Some(counter.domain()))
        .text("name", |(counter, _)| Some(counter.name()))
        .text("unit", |(counter, _)| Some(counter.unit()))
        .time("time_ns", |(_, (time, _))| Some(time))
        .column("value", Kind::Float, |(_, (_, value))| Some(Cell::Float(value.as_f64())))
        .column("value_int", Kind::Int, |(_, (_, value))| value.as_i64().map(Cell::Int))
        .write(path, rows)
}

fn gpu(origin: Origin<'_>, path: &Path) -> io::Result<()> {
    origin
        .table(|work: GpuWork<'_>| work.stream().process())
        .number("device", |work| Some(work.stream().device().into()))
        .number("stream", |work| Some(work.stream().id().into()))
        .text("kind", |work| Some(work.kind().word()))
        .text("name", |work| Some(work.name()))
        .number("range_id", move |work| origin.range_id(work.range()))
        .number("call_id", move |work| origin.call_id(work.call()))
        .time("start_ns", |work| Some(work.start()))
        .time("duration_ns", |work| Some(work.duration()))
        .number("bytes", GpuWork::bytes)
        .write(path, origin.totals.timeline.gpu_work())
}

fn calls(origin @ Origin { totals, .. }: Origin<'_>, path: &Path) -> io::Result<()> {
    type Row<'a> = (Call<'a>, Thread<'a>, &'a CallSums);
    // As in a report, a call of which nothing at all is shown has no row.
    let calls = totals.timeline.calls().filter(|call| totals.calls.ends_here(call.position()));
    let calls = Vec::from_iter(calls.filter_map(|call| {
        Some((call, call.thread()?, totals.call(call))).filter(|(.., sums)| !sums.is_carrier)
    }));
    let has_gpu = totals.timeline.has_gpu();
    origin
        .table(|(_, thread, _): Row<'_>| thread.process())
        .thread(|(_, thread, _)| Some(thread))
        .text("domain", |(call, ..)| Some(call.face().map_or("", Range::domain)))
        .text("name", |(call, ..)| Some(call.face().map_or("", |face| totals.shares.name(face))))
        .number("call_id", move |(call, ..)| origin.call_id(Some(call)))
        .number("parent_call_id", move |(call, ..)| origin.call_id(call.parent()))
        .number("range_id", move |(call, ..)| origin.range_id(call.range()))
        .time("start_ns", |(.., sums)| Some(sums.start))
        .time("duration_ns", |(.., sums)| Some(sums.end? - sums.start))
        .number("tasks", |(.., sums)| sums.end.map(|_| sums.work.tasks))
        .number("threads", |(.., sums)| sums.end.map(|_| sums.work.threads.len() as u64))
        .time("busy_ns", |(.., sums)| sums.end.map(|_| sums.work.busy))
        .time("cpu_ns", |(.., sums)| sums.end.and(sums.work.cpu()))
        .time("gpu_ns", move |(call, ..)| has_gpu.then(|| call.gpu().time))
        .number("kernels", move |(call, ..)| has_gpu.then(|| call.gpu().kernels))
        .flag("cut_short", |(.., sums)| sums.is_cut_short)
        .fields(|(call, ..)| call.face())
        .write(path, calls.iter().map(|(call, thread, sums)| (*call, *thread, sums)))
}

fn tasks(origin @ Origin { totals, .. }: Origin<'_>, path: &Path) -> io::Result<()> {
    type Row<'a> = (Task<'a>, Thread<'a>, TaskSums);
    // A future that was dropped before its first poll has only the thread that wrapped it.
    let rows = totals.timeline.tasks().filter(|task| !task.goes_on()).filter_map(|task| {
        Some((task, task.threads().next().or(task.submitter())?, totals.task(task)))
    });
    origin
        .table(|(_, thread, _): Row<'_>| thread.process())
        .thread(|(_, thread, _)| Some(thread))
        .text("domain", |(task, ..)| task.range().map(Range::domain))
        .text("name", |(task, ..)| task.range().map(|range| totals.shares.name(range)))
        .number("task_id", move |(task, ..)| origin.task_id(Some(task)))
        .number("call_id", move |(task, ..)| origin.call_id(Some(task.call())))
        .time("start_ns", |(task, ..)| Some(task.start()))
        .time("duration_ns", |(task, _, sums)| {
            Some(task.end()?.saturating_sub(task.start() + sums.stolen))
        })
        .time("queue_wait_ns", |(task, ..)| task.queue_wait())
        .time("stolen_ns", |(.., sums)| Some(sums.stolen))
        .time("cpu_ns", |(.., sums)| sums.cpu?)
        .flag("cut_short", |(task, ..)| task.is_cut_short())
        .fields(|(task, ..)| task.range())
        .write(path, rows)
}

fn processes(origin: Origin<'_>, path: &Path) -> io::Result<()> {
    let timeline = origin.totals.timeline;
    let ending = |process: Process<'_>| process.ending().map(|(_, ending)| ending);
    origin
        .table(|process: Process<'_>| process)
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
        .write(path, timeline.processes().filter(|_| timeline.is_last_part()))
}

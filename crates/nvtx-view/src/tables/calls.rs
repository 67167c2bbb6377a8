//! The calls, with the figures that `nvtx report` gives for them, and their tasks.

use std::io::{self, Write};
use std::time::Duration;

use nvtx_analysis::CallStats;
use nvtx_model::{Call, Timeline, nanos};

use crate::column::{Numbers, Steps, table};

// A call that never ended has no duration, and none of the figures after it.
table!("call" CallTable {
    index: Steps,
    parent: Steps,
    /// Its own range.
    item: Steps,
    /// The range that gives it its name.
    face: Steps,
    start: Steps,
    cut_short: Numbers,
    tasks: Numbers,
    duration: Numbers,
    threads: Numbers,
    busy: Numbers,
    wait: Numbers,
    max_wait: Numbers,
    cpu: Numbers,
    last_task: Steps,
});

table!("task" TaskTable {
    call: Steps,
    start: Steps,
    /// In the queue.
    wait: Numbers,
    /// The lane of the thread that submitted it.
    submitter: Numbers,
});

table!("run" RunTable {
    task: Steps,
    item: Steps,
});

/// A lone job's call has no place if other calls took it.
pub(super) fn listed(call: Call<'_>, calls: usize) -> Option<u64> {
    (call.position() < calls).then_some(call.position() as u64)
}

pub(super) fn write(timeline: &Timeline, origin: Duration, out: &mut dyn Write) -> io::Result<()> {
    let mut table = CallTable::default();
    for call in timeline.calls() {
        let stats = CallStats::of(call);
        table.index.push(u64::from(call.index()));
        table.parent.push(call.parent().map(|parent| parent.position() as u64));
        table.item.push(call.range().map(|range| range.position() as u64));
        table.face.push(call.face().map(|range| range.position() as u64));
        table.start.push(nanos(call.start() - origin));
        table.cut_short.push(u64::from(call.is_cut_short()));
        table.tasks.push(call.tasks().len() as u64);
        table.duration.push(stats.map(|stats| nanos(stats.duration)));
        table.threads.push(stats.map(|stats| stats.threads));
        table.busy.push(stats.map(|stats| nanos(stats.busy)));
        table.wait.push(stats.map(|stats| nanos(stats.wait)));
        table.max_wait.push(stats.map(|stats| nanos(stats.max_wait)));
        table.cpu.push(stats.and_then(|stats| stats.cpu).map(nanos));
        table.last_task.push(stats.and_then(|stats| Some(stats.last_task?.position() as u64)));
    }
    table.write(out)?;

    let (mut tasks, mut runs) = (TaskTable::default(), RunTable::default());
    let calls = timeline.calls().len();
    for task in timeline.tasks() {
        tasks.call.push(listed(task.call(), calls));
        tasks.start.push(nanos(task.start().saturating_sub(origin)));
        tasks.wait.push(task.queue_wait().map(nanos));
        tasks.submitter.push(task.submitter().map(|thread| thread.position() as u64));
        for range in task.ranges() {
            runs.task.push(task.position() as u64);
            runs.item.push(range.position() as u64);
        }
    }
    tasks.write(out)?;
    runs.write(out)
}

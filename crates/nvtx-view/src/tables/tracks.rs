//! The processes, and the lanes and counters that each has.

use std::io::{self, Write};
use std::time::Duration;

use nvtx_model::{Timeline, nanos};

use crate::column::{Floats, Lines, Numbers, Steps, table};
use crate::lanes::Lanes;

table!("process" ProcessTable {
    pid: Numbers,
    name: Lines,
    host: Lines,
    file: Lines,
    rank: Numbers,
    /// When it ended, if that is known.
    end: Numbers,
});

table!("lane" LaneTable {
    pid: Numbers,
    /// A `LaneKind`.
    kind: Numbers,
    tid: Numbers,
    name: Lines,
    marks: Numbers,
    rows: Numbers,
});

table!("counter" CounterTable {
    pid: Numbers,
    name: Lines,
    domain: Lines,
    unit: Lines,
    samples: Numbers,
});

// Counter by counter.
table!("sample" SampleTable {
    time: Steps,
    value: Floats,
});

pub(super) fn write(
    timeline: &Timeline,
    origin: Duration,
    lanes: &Lanes<'_>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut processes = ProcessTable::default();
    for process in timeline.processes() {
        processes.pid.push(u64::from(process.pid()));
        processes.name.push(process.name().unwrap_or_default());
        processes.host.push(process.host().unwrap_or_default());
        processes.file.push(process.file().unwrap_or_default());
        processes.rank.push(process.rank().map(u64::from));
        processes.end.push(process.ending().map(|(time, _)| nanos(time.saturating_sub(origin))));
    }
    processes.write(out)?;

    let mut table = LaneTable::default();
    for lane in lanes.all() {
        table.pid.push(u64::from(lane.pid));
        table.kind.push(lane.kind as u64);
        table.tid.push(lane.tid.map(u64::from));
        table.name.push(&lane.name);
        table.marks.push(u64::from(lane.has_marks));
        table.rows.push(u64::from(lane.rows));
    }
    table.write(out)?;

    let (mut counters, mut samples) = (CounterTable::default(), SampleTable::default());
    for counter in timeline.counters() {
        counters.pid.push(u64::from(counter.pid()));
        counters.name.push(counter.name());
        counters.domain.push(counter.domain());
        counters.unit.push(counter.unit());
        counters.samples.push(counter.samples().count() as u64);
        for (time, value) in counter.samples() {
            samples.time.push(nanos(time - origin));
            samples.value.push(value.as_f64());
        }
    }
    counters.write(out)?;
    samples.write(out)
}

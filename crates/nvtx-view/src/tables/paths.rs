//! The critical path of each call that set anything off.

use std::io::{self, Write};
use std::time::Duration;

use nvtx_analysis::{StepKind, critical_path};
use nvtx_model::{Timeline, nanos};

use crate::column::{Numbers, Steps, table};

/// A path takes in all the calls inside its own, so deeper ones have none: the work would be quadratic.
const DEPTH: usize = 16;

// Call by call, and in order of time.
table!("step" StepTable {
    call: Steps,
    /// Running, waiting for a thread or on a GPU, counted from 0.
    kind: Numbers,
    item: Steps,
    start: Steps,
    duration: Numbers,
});

pub(super) fn write(timeline: &Timeline, origin: Duration, out: &mut dyn Write) -> io::Result<()> {
    let mut table = StepTable::default();
    for call in timeline.calls() {
        let is_deep = std::iter::successors(Some(call), |call| call.parent()).nth(DEPTH).is_some();
        if is_deep || (call.tasks().len() + call.children().len() == 0 && call.gpu_end().is_none())
        {
            continue;
        }
        for step in critical_path(call) {
            table.call.push(call.position() as u64);
            table.kind.push(match step.kind {
                StepKind::Run => 0,
                StepKind::Queue => 1,
                _ => 2,
            });
            table.item.push(step.range.map(|range| range.position() as u64));
            table.start.push(nanos(step.start.saturating_sub(origin)));
            table.duration.push(nanos(step.end - step.start));
        }
    }
    table.write(out)
}

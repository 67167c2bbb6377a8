//! The tables that the page is drawn from. `page/trace.js` reads them.
//!
//! An *item* is a range, a mark or an operation of a GPU, and a *site* is what many items have in
//! common. Tables refer to each other by position, and times are nanoseconds since the first thing
//! that the page shows.

mod calls;
mod items;
mod launches;
mod paths;
mod ranks;
mod recursion;
mod tracks;

use std::io::{self, Write};
use std::time::Duration;

use nvtx_model::{Call, Timeline, nanos};

use crate::column::{Numbers, table};
use crate::lanes::Lanes;

table!("trace" TraceTable {
    /// The time that `nvtx report` counts from.
    zero: Numbers,
    unmatched_pops: Numbers,
    unmatched_ends: Numbers,
    lost: Numbers,
});

pub(crate) fn write(timeline: &Timeline, out: &mut dyn Write) -> io::Result<()> {
    // A submit, a sample or a kernel can come before the first range opens.
    let submits = timeline.tasks().map(|task| task.submitted().unwrap_or(task.start()));
    let samples = timeline.counters().filter_map(|counter| Some(counter.samples().next()?.0));
    let starts = timeline.calls().map(Call::start).chain(submits).chain(samples);
    let starts = starts.chain(timeline.gpu_work().next().map(|work| work.start()));
    let origin = starts.fold(timeline.start(), Duration::min);

    let (mut table, faults) = (TraceTable::default(), timeline.faults());
    table.zero.push(nanos(timeline.start() - origin));
    table.unmatched_pops.push(faults.unmatched_pops);
    table.unmatched_ends.push(faults.unmatched_ends);
    table.lost.push(faults.lost);
    table.write(out)?;

    let mut lanes = Lanes::new(timeline);
    items::write(timeline, origin, &mut lanes, out)?;
    recursion::write(timeline, out)?;
    tracks::write(timeline, origin, &lanes, out)?;
    launches::write(timeline, origin, out)?;
    paths::write(timeline, origin, out)?;
    ranks::write(timeline, out)?;
    calls::write(timeline, origin, out)
}

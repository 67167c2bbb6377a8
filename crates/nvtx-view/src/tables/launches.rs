//! Where each operation of a GPU was launched, and the ranges that it counts for.

use std::io::{self, Write};
use std::time::Duration;

use foldhash::HashSet;
use nvtx_model::{Timeline, nanos};

use crate::column::{Numbers, Steps, table};

// One for each operation. They are the last of the items.
table!("launch" LaunchTable {
    /// The lane of the thread that launched it.
    lane: Numbers,
    time: Steps,
    delay: Numbers,
    /// The innermost range that it counts for.
    item: Steps,
});

// For each range that has GPU work, the next one that this counts for.
table!("owner" OwnerTable {
    item: Steps,
    outer: Steps,
});

pub(super) fn write(timeline: &Timeline, origin: Duration, out: &mut dyn Write) -> io::Result<()> {
    let (mut launches, mut owners) = (LaunchTable::default(), OwnerTable::default());
    let mut known = HashSet::default();
    for work in timeline.gpu_work() {
        let launch = work.launch();
        launches.lane.push(launch.map(|call| call.thread().position() as u64));
        launches.time.push(launch.map(|call| nanos(call.start().saturating_sub(origin))));
        launches.delay.push(work.launch_delay().map(nanos));
        let positions = work.ranges().map(|range| range.position() as u64);
        launches.item.push(positions.clone().next());
        let pairs = positions.clone().zip(positions.skip(1));
        for (item, outer) in pairs.take_while(|&(item, _)| known.insert(item)) {
            owners.item.push(item);
            owners.outer.push(outer);
        }
    }
    launches.write(out)?;
    owners.write(out)
}

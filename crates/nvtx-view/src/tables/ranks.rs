//! The rows of `nvtx report --kind ranks`.

use std::io::{self, Write};

use nvtx_analysis::{RankTally, Selection};
use nvtx_model::{Place, Timeline, nanos};

use crate::column::{Lines, Numbers, table};

table!("rank" RankTable {
    name: Lines,
    domain: Lines,
    count: Numbers,
    /// The least time that a rank was in these ranges.
    least: Numbers,
    most: Numbers,
    most_rank: Numbers,
    /// The rank that the others waited for, if all leave these ranges together.
    last_rank: Numbers,
    last_count: Numbers,
    lost_to_last: Numbers,
});

pub(super) fn write(timeline: &Timeline, out: &mut dyn Write) -> io::Result<()> {
    let (mut table, mut tally) = (RankTable::default(), RankTally::default());
    let mut ranks = timeline.processes().filter_map(|process| process.rank());
    if ranks.next().is_some_and(|first| ranks.any(|rank| rank != first)) {
        tally.add(timeline, &Selection::ALL);
    }
    for row in tally.finish(&[Place::default()]) {
        let (least, most) = (row.times.first(), row.times.last());
        table.name.push(row.key.name());
        table.domain.push(row.key.domain());
        table.count.push(row.count);
        table.least.push(least.map(|&(time, _)| nanos(time)));
        table.most.push(most.map(|&(time, _)| nanos(time)));
        table.most_rank.push(most.map(|&(_, rank)| rank.into()));
        table.last_rank.push(row.arrival.map(|arrival| arrival.rank.into()));
        table.last_count.push(row.arrival.map(|arrival| arrival.times));
        table.lost_to_last.push(row.arrival.map(|arrival| nanos(arrival.lost_to_it)));
    }
    table.write(out)
}

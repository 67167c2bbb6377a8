//! `--kind ranks`.

use std::time::Duration;

use anyhow::anyhow;
use nvtx_analysis::{RankStats, RankTally};
use nvtx_model::{Alignment, Extent};

use super::args::Sort;
use super::job::Job;
use crate::filters::Subject;
use crate::labels::Labels;
use crate::message;
use crate::table::{Cell, Columns};

pub(super) fn run(job: &Job<'_>) -> anyhow::Result<()> {
    let (align_on, mut tally, mut extents) =
        (job.args.align_on.as_deref(), RankTally::default(), Vec::new());
    job.read(Subject::Ranges, |file, timeline, selection| {
        extents.push(Extent::of(file.display().to_string(), timeline, align_on));
        tally.add(timeline, selection);
    })?;
    let Alignment { places, notes } =
        Alignment::of(&extents, align_on).map_err(|cause| anyhow!(cause))?;
    notes.iter().for_each(message::note);
    if !tally.has_ranks() {
        message::warning(
            "no process knows its rank, so the files are taken for ranks 0, 1 and so on",
        );
    }
    if places.iter().any(|place| place.run != places[0].run) {
        message::warning(
            "who arrived last needs one clock; if this is one run, name a barrier with --align-on",
        );
    }
    let all = tally.finish(&places);
    if all.is_empty() {
        job.warn_of_no("closed range in any rank");
    }

    let slowest = |row: &RankStats| row.times[row.times.len() - 1];
    let median = |row: &RankStats| {
        (row.times[(row.times.len() - 1) / 2].0 + row.times[row.times.len() / 2].0) / 2
    };
    let lost = |row: &RankStats| row.arrival.map_or(Duration::ZERO, |arrival| arrival.lost);
    let figure = |row: &&RankStats| match job.sort() {
        Sort::Name => 0,
        Sort::Max => slowest(row).0.as_nanos(),
        _ => lost(row).max(slowest(row).0 - row.times[0].0).as_nanos(),
    };
    let (labels, mut rows) = (Labels::new(all.iter().map(|row| &row.key)), Vec::from_iter(&all));
    let omitted = job.rank(&mut rows, figure, |a, b| a.key.cmp(&b.key));

    let table = Columns::new("ranks", &rows, job.args.format)
        .keyed("Range", labels, true, job.group_by(), |row| &row.key)
        .both("Ranks", "ranks", |row| row.times.len() as u64)
        .both("Count", "count", |row| row.count)
        .both("Min", "min_ns", |row| row.times[0].0)
        .both("Median", "median_ns", |row| median(row))
        .both("Max", "max_ns", |row| slowest(row).0)
        .both("Slowest rank", "slowest_rank", |row| Cell::Id(slowest(row).1.into()))
        .known("Last to arrive", "last_rank", |row| {
            row.arrival.map(|arrival| Cell::Id(arrival.rank.into()))
        })
        .known("Times", "last_count", |row| row.arrival.map(|arrival| arrival.times))
        .known("Lost to it", "lost_to_last_ns", |row| row.arrival.map(|arrival| arrival.lost_to_it))
        .known("Lost in all", "lost_ns", |row| row.arrival.map(|arrival| arrival.lost));
    job.print(&[table.finish(omitted)])
}

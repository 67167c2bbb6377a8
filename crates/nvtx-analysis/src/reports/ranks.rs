//! Each range across the ranks of a job, and which rank the others wait for.

use std::collections::BTreeMap;
use std::time::Duration;

use nvtx_model::{Cover, Place, Process, Timeline};

use crate::figures::duration;
use crate::select::{RangeKey, Rows, Selection, Selector};

/// Who came last to a range that all ranks leave together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arrival {
    /// The rank that made the others wait longest.
    pub rank: u32,
    /// How often it was the last.
    pub times: u64,
    /// What all ranks lost by waiting for the last one, added up.
    pub lost: Duration,
    /// The part of that which they waited for this rank.
    pub lost_to_it: Duration,
}

/// One row's ranges across ranks.
#[derive(Clone, Debug)]
pub struct RankStats {
    /// Which ranges.
    pub key: RangeKey,
    /// How many there are in all ranks.
    pub count: u64,
    /// The time that each rank was in them, with the rank, the least first.
    pub times: Vec<(Duration, u32)>,
    /// Who came last, if all ranks leave them together.
    pub arrival: Option<Arrival>,
}

/// A file's number, and a process of it with the rank that it claims.
type Member = (usize, u32, Option<u32>);

/// Pools the ranges of a job's files. It keeps the start and end of each.
#[derive(Debug, Default)]
pub struct RankTally {
    rows: Rows<BTreeMap<Member, Vec<(u64, u64)>>>,
    files: usize,
    has_ranks: bool,
}

impl RankTally {
    /// Adds the selected ranges of the next file.
    pub fn add(&mut self, timeline: &Timeline, selection: &Selection<'_>) {
        self.has_ranks |= timeline.processes().any(|process| process.rank().is_some());
        let member = |process: Process<'_>| (self.files, process.pid(), process.rank());
        let members = Vec::from_iter(timeline.threads().map(|thread| member(thread.process())));
        let mut selector = Selector::new(timeline, selection, true);
        for range in timeline.ranges() {
            if let (start, Some(end)) = range.nanos()
                && selector.window.holds(range)
                && let Some(row) = selector.row(range, &mut self.rows)
            {
                self.rows[row]
                    .entry(members[range.thread().position()])
                    .or_default()
                    .push((start, end));
            }
        }
        self.files += 1;
    }

    /// Whether any process knows its rank. If none does, each file is taken for a rank.
    pub fn has_ranks(&self) -> bool {
        self.has_ranks
    }

    /// Works out the figures. `places` has each file's. A process without a rank, such as the launcher's,
    /// is left out.
    pub fn finish(self, places: &[Place]) -> Vec<RankStats> {
        let is_one_run = places.iter().all(|place| place.run == places[0].run);
        let stats = self.rows.into_iter().filter_map(|(key, members)| {
            let mut ranks: BTreeMap<u32, Vec<(u64, u64)>> = BTreeMap::new();
            for ((file, _, rank), ranges) in members {
                let Some(rank) = rank.or((!self.has_ranks).then_some(file as u32)) else {
                    continue;
                };
                let ranges = ranges
                    .into_iter()
                    .map(|(start, end)| (places[file].time(start), places[file].time(end)));
                ranks.entry(rank).or_default().extend(ranges);
            }
            ranks.values_mut().for_each(|ranges| ranges.sort_unstable());
            let mut times = Vec::from_iter(ranks.iter().map(|(&rank, ranges)| {
                let mut cover = Cover::starting_at(0);
                (
                    Duration::from_nanos(
                        ranges.iter().map(|&(start, end)| cover.add(start, end)).sum(),
                    ),
                    rank,
                )
            }));
            times.sort_unstable();
            let count = ranks.values().map(|ranges| ranges.len() as u64).sum();
            (count > 0).then(|| RankStats {
                key,
                count,
                times,
                arrival: arrival(&ranks).filter(|_| is_one_run),
            })
        });
        stats.collect()
    }
}

/// Ranks leave a range together if each has it equally often, nearly always all are in it at once, and
/// their ends lie at most half as far apart as their starts.
fn arrival(ranks: &BTreeMap<u32, Vec<(u64, u64)>>) -> Option<Arrival> {
    let rounds = ranks.values().next()?.len();
    if ranks.len() < 2 || ranks.values().any(|ranges| ranges.len() != rounds) {
        return None;
    }
    let (mut apart, mut spreads) = (0, [0u128; 2]);
    let mut blame: BTreeMap<u32, (u128, u64)> = BTreeMap::new();
    for round in 0..rounds {
        let starts = ranks.iter().map(|(&rank, ranges)| (ranges[round].0, rank));
        let ends = ranks.values().map(|ranges| ranges[round].1);
        let ((last, rank), first_end) = (starts.clone().max()?, ends.clone().min()?);
        spreads[0] += u128::from(last - starts.clone().min()?.0);
        spreads[1] += u128::from(ends.max()? - first_end);
        if last > first_end {
            apart += 1;
            continue;
        }
        let (lost, times) = blame.entry(rank).or_default();
        *lost += starts.map(|(start, _)| u128::from(last - start)).sum::<u128>();
        *times += 1;
    }
    let (&rank, &(lost_to_it, times)) = blame.iter().max_by_key(|&(_, &lost)| lost)?;
    let lost = duration(blame.values().map(|&(lost, _)| lost).sum());
    let is_together = apart * 10 <= rounds && spreads[1] * 2 <= spreads[0] && lost_to_it > 0;
    is_together.then_some(Arrival { rank, times, lost, lost_to_it: duration(lost_to_it) })
}

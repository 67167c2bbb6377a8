//! The slowest single ranges, each beside the median one of its row.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::time::Duration;

use foldhash::HashMap;
use nvtx_model::{Range, RangeKind, Timeline, nanos};

use crate::select::{Naming, RangeKey, Rows, Selection, Selector};

/// Ranges deeper than this count toward the one above them.
const DEEPEST: usize = 6;

/// Where some time went, in nanoseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spent {
    /// All of it.
    pub wall: u64,
    /// On a CPU, if that is known.
    pub cpu: Option<u64>,
    /// Ready to run without a CPU, if that is known.
    pub preempted: Option<u64>,
}

impl Spent {
    /// That of a closed range, less what was stolen from it.
    pub fn of(range: Range<'_>) -> Self {
        let time = range.cpu();
        Self {
            wall: length(range),
            cpu: time.map(|time| time.cpu),
            preempted: time.and_then(|time| time.preempted),
        }
    }

    /// The rest, which includes being preempted if that is not known.
    pub fn blocked(self) -> Option<u64> {
        Some(self.wall.saturating_sub(self.cpu?).saturating_sub(self.preempted.unwrap_or(0)))
    }

    fn combine(self, other: Self, with: fn(u64, u64) -> u64) -> Self {
        let both = |a: Option<u64>, b: Option<u64>| Some(with(a?, b?));
        Self {
            wall: with(self.wall, other.wall),
            cpu: both(self.cpu, other.cpu),
            preempted: both(self.preempted, other.preempted),
        }
    }
}

fn length(range: Range<'_>) -> u64 {
    let (start, end) = range.nanos();
    end.unwrap_or(start) - start - range.thefts().map(|(from, to)| to - from).sum::<u64>()
}

/// The own time of the ranges at one place inside a slow range, and inside the median one.
#[derive(Clone, Debug)]
pub struct Part {
    /// The sites that lead there; none for the range itself.
    pub path: Vec<String>,
    /// How many such ranges each of the two has, and their own time.
    pub sides: [(u64, Spent); 2],
}

impl Part {
    /// How much longer it took in the slow range.
    pub fn extra(&self) -> i128 {
        i128::from(self.sides[0].1.wall) - i128::from(self.sides[1].1.wall)
    }
}

/// A slow range.
#[derive(Clone, Debug)]
pub struct Slow<'a> {
    /// Its row.
    pub key: RangeKey,
    /// The range.
    pub range: Range<'a>,
    /// The median one of its row; of the middle two, the quicker.
    pub median: Range<'a>,
    /// How many ranges that row has.
    pub count: u64,
}

impl Slow<'_> {
    /// The parts of both ranges, that which adds most first.
    pub fn parts(&self) -> Vec<Part> {
        let none = (0, Spent { wall: 0, cpu: Some(0), preempted: Some(0) });
        let mut parts: BTreeMap<Vec<String>, [(u64, Spent); 2]> = BTreeMap::new();
        for (side, root) in [self.range, self.median].into_iter().enumerate() {
            let mut unvisited = vec![(root, Vec::new())];
            while let Some((range, path)) = unvisited.pop() {
                let mut own = Spent::of(range);
                for child in range.children().filter(|child| child.end().is_some()) {
                    if is_part_of(child, range) {
                        own = own.combine(Spent::of(child), u64::saturating_sub);
                    }
                    let name = Naming::Site.name(child.name(), child.template());
                    let deeper =
                        (path.len() < DEEPEST && !child.is_poll()).then(|| name.into_owned());
                    unvisited.push((child, path.iter().cloned().chain(deeper).collect()));
                }
                own.wall = range.exclusive().map_or(0, nanos);
                own.cpu = own.cpu.map(|cpu| cpu.min(own.wall));
                let sum = &mut parts.entry(path).or_insert([none; 2])[side];
                *sum = (
                    sum.0 + u64::from(!range.is_further_poll()),
                    sum.1.combine(own, u64::saturating_add),
                );
            }
        }
        let mut parts = Vec::from_iter(parts.into_iter().map(|(path, sides)| Part { path, sides }));
        parts.sort_by_key(|part| Reverse(part.extra()));
        parts
    }

    /// Its duration, less what was stolen from it.
    pub fn duration(&self) -> Duration {
        Duration::from_nanos(length(self.range))
    }
}

/// Whether the CPU time of `parent` includes that of `child`.
pub(super) fn is_part_of(child: Range<'_>, parent: Range<'_>) -> bool {
    match parent.kind() {
        RangeKind::PushPop => parent.thread() == child.thread() && parent.end() >= child.end(),
        RangeKind::StartEnd => !child.is_task(),
    }
}

/// The `count` slowest of the selected ranges of `timeline`, the slowest first.
pub fn slowest<'a>(
    timeline: &'a Timeline,
    selection: &Selection<'_>,
    count: usize,
) -> Vec<Slow<'a>> {
    let (mut selector, mut rows) =
        (Selector::new(timeline, selection, true), Rows::<()>::default());
    let window = selector.window;
    let closed =
        timeline.ranges().filter(|&range| range.nanos().1.is_some() && window.holds(range));
    let mut top = BinaryHeap::new();
    for range in closed.clone() {
        let rank = (Reverse(length(range)), range.position());
        if (top.len() < count || top.peek().is_some_and(|&(least, _)| rank < least))
            && let Some(row) = selector.row(range, &mut rows)
        {
            top.push((rank, row));
            if top.len() > count {
                top.pop();
            }
        }
    }

    let mut peers: HashMap<usize, Vec<(u64, usize)>> =
        top.iter().map(|&(_, row)| (row, Vec::new())).collect();
    for range in closed {
        if let Some(peers) = selector.row(range, &mut rows).and_then(|row| peers.get_mut(&row)) {
            peers.push((length(range), range.position()));
        }
    }
    for peers in peers.values_mut() {
        let middle = (peers.len() - 1) / 2;
        peers.select_nth_unstable(middle);
    }
    let slow = |((_, position), row): ((_, usize), usize)| {
        let (key, peers) = (rows.get_index(row)?.0.clone(), &peers[&row]);
        let [range, median] = [position, peers[(peers.len() - 1) / 2].1]
            .map(|place| timeline.range_by_position(place));
        Some(Slow { key, range, median, count: peers.len() as u64 })
    };
    top.into_sorted_vec().into_iter().filter_map(slow).collect()
}

//! Gives each range and mark a lane, and each range a row in which it covers no other.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

use foldhash::HashMap;
use nvtx_model::{GpuWork, Mark, Range, RangeKind, Timeline};

/// What a lane shows.
#[derive(Clone, Copy, Default)]
pub(super) enum LaneKind {
    #[default]
    Thread,
    /// The start/end ranges of one domain in one process.
    Started,
    /// Of a GPU.
    Stream,
}

#[derive(Default)]
pub(super) struct Lane<'a> {
    pub pid: u32,
    pub kind: LaneKind,
    /// Only a thread has one.
    pub tid: Option<u32>,
    /// The thread's or the domain's.
    pub name: Cow<'a, str>,
    pub has_marks: bool,
    pub rows: u32,
    /// The rows in use, the first to come free on top.
    taken: BinaryHeap<Reverse<(Moment, u32)>>,
    free: BinaryHeap<Reverse<u32>>,
}

/// When a range ends. Of two that end at once, the one that opened later ends first.
type Moment = (Duration, Reverse<usize>);

fn end_of(range: Range<'_>) -> Moment {
    (range.end().unwrap_or(Duration::MAX), Reverse(range.position()))
}

impl Lane<'_> {
    /// The first free row. Where ranges nest, that is the range's depth.
    fn take_row(&mut self, range: Range<'_>) -> u32 {
        // A coarse clock can start a range at the very time at which its parent ends.
        let parent = range.parent().filter(|parent| {
            parent.end() == Some(range.start())
                && parent.thread() == range.thread()
                && parent.kind() == range.kind()
        });
        let is_over =
            |end: Moment| parent.map_or(end.0 <= range.start(), |parent| end < end_of(parent));
        self.take_row_until(end_of(range), is_over)
    }

    fn take_row_until(&mut self, until: Moment, is_over: impl Fn(Moment) -> bool) -> u32 {
        while let Some(&Reverse((end, row))) = self.taken.peek()
            && is_over(end)
        {
            self.taken.pop();
            self.free.push(Reverse(row));
        }
        let row = self.free.pop().map_or(self.rows, |Reverse(row)| row);
        self.rows = self.rows.max(row + 1);
        self.taken.push(Reverse((until, row)));
        row
    }
}

/// The lanes of a timeline. The threads' come first, each at its thread's position, and then
/// the streams'.
pub(super) struct Lanes<'a> {
    lanes: Vec<Lane<'a>>,
    first_stream: usize,
    by_process_and_domain: HashMap<(u32, &'a str), usize>,
}

impl<'a> Lanes<'a> {
    pub(super) fn new(timeline: &'a Timeline) -> Self {
        let lanes = timeline.threads().map(|thread| Lane {
            pid: thread.id().pid,
            tid: Some(thread.id().tid),
            name: thread.name().unwrap_or_default().into(),
            ..Lane::default()
        });
        let streams = timeline.gpu_streams().map(|stream| Lane {
            pid: stream.process().pid(),
            kind: LaneKind::Stream,
            name: format!("GPU {} stream {}", stream.device(), stream.id()).into(),
            ..Lane::default()
        });
        let first_stream = lanes.len();
        Self {
            lanes: lanes.chain(streams).collect(),
            first_stream,
            by_process_and_domain: HashMap::default(),
        }
    }

    /// The lane and row of `range`. Ranges must come in order of start.
    pub(super) fn place_range(&mut self, range: Range<'a>) -> (usize, u32) {
        let lane = match range.kind() {
            RangeKind::PushPop => range.thread().position(),
            RangeKind::StartEnd => {
                let (pid, name) = (range.thread().id().pid, range.domain());
                *self.by_process_and_domain.entry((pid, name)).or_insert_with(|| {
                    self.lanes.push(Lane {
                        pid,
                        kind: LaneKind::Started,
                        name: name.into(),
                        ..Lane::default()
                    });
                    self.lanes.len() - 1
                })
            }
        };
        (lane, self.lanes[lane].take_row(range))
    }

    /// The lane and row of `work`, which must come in order of start.
    pub(super) fn place_gpu_work(&mut self, work: GpuWork<'a>) -> (usize, u32) {
        let (lane, until) =
            (self.first_stream + work.stream().position(), (work.end(), Reverse(0)));
        (lane, self.lanes[lane].take_row_until(until, |end| end.0 <= work.start()))
    }

    /// The lane of `mark`.
    pub(super) fn place_mark(&mut self, mark: Mark<'a>) -> usize {
        let lane = mark.thread().position();
        self.lanes[lane].has_marks = true;
        lane
    }

    pub(super) fn all(&self) -> &[Lane<'a>] {
        &self.lanes
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use nvtx_model::{Attributes, Event, EventKind, ThreadId, Trace};

    type Kind = EventKind<&'static str>;

    fn push(domain: &'static str) -> Kind {
        EventKind::Push(Attributes::new(domain, ""))
    }

    fn pop(domain: &'static str) -> Kind {
        EventKind::Pop { domain }
    }

    fn start(domain: &'static str, id: u64) -> Kind {
        EventKind::Start { id, attributes: Attributes::new(domain, "") }
    }

    fn trace(events: impl IntoIterator<Item = (u64, Kind)>) -> Trace {
        events.into_iter().map(|(time, kind)| Event::new(time, ThreadId::default(), kind)).collect()
    }

    fn places(trace: &Trace) -> Vec<(usize, u32)> {
        let mut lanes = Lanes::new(trace);
        trace.ranges().map(|range| lanes.place_range(range)).collect()
    }

    #[test]
    fn nested_ranges_lie_at_their_depth_however_coarse_the_clock() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut events, mut expected, mut depth, mut time) = (Vec::new(), Vec::new(), 0, 0);
        for _ in 0..5_000 {
            time += u64::from(random.u8(..4) == 0);
            if depth == 0 || random.u8(..5) < 2 {
                events.push((time, push("")));
                expected.push((0, depth));
                depth += 1;
            } else {
                events.push((time, pop("")));
                depth -= 1;
            }
        }
        assert_eq!(places(&trace(events)), expected);
    }

    #[test]
    fn domains_that_overlap_in_turn_need_only_two_rows() {
        let turns = [pop("a"), push("a"), pop("b"), push("b")].into_iter().cycle().take(8);
        let events = (0..).zip([push("a"), push("b")].into_iter().chain(turns));
        assert_eq!(places(&trace(events)), [(0, 0), (0, 1)].repeat(3));
    }

    #[test]
    fn start_end_ranges_have_a_lane_per_domain_and_reuse_its_rows() {
        let end = EventKind::End { id: 1 };
        let kinds = [start("a", 1), start("a", 2), start("b", 3), push("a"), end, start("a", 4)];
        assert_eq!(places(&trace((0..).zip(kinds))), [(1, 0), (1, 1), (2, 0), (0, 0), (1, 0)]);
    }
}

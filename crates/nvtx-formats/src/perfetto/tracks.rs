//! Puts each range on a track where it nests, as Perfetto requires.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

use foldhash::HashMap;
use nvtx_model::{Counter, Range, RangeKind, Thread, Timeline};

use super::proto::{CounterDescriptor, ProcessDescriptor, ThreadDescriptor, TrackDescriptor};

type Uuid = u64;
/// Tracks that hold one range at a time, the one that is free soonest first.
type Lanes = BinaryHeap<Reverse<(Duration, Uuid)>>;

/// Whose lanes they are.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Owner<'a> {
    Domain(&'a str),
    Cuda,
    /// A graph's kernels can overlap on one.
    Stream(usize),
}

#[derive(Default)]
pub(super) struct Tracks<'a> {
    /// The tracks that are yet to be written.
    pub new: Vec<TrackDescriptor>,
    count: u64,
    processes: HashMap<u32, Uuid>,
    /// Each thread's track, and the ends of the ranges that are open on it.
    threads: Vec<(Uuid, Vec<Duration>)>,
    /// By parent track.
    lanes: HashMap<(Uuid, Owner<'a>), Lanes>,
}

impl<'a> Tracks<'a> {
    pub(super) fn new(timeline: &'a Timeline) -> Self {
        let mut tracks = Self::default();
        for process in timeline.processes() {
            let (pid, name) = (process.pid(), process.name().unwrap_or_default());
            let process =
                Some(ProcessDescriptor { pid: pid.cast_signed(), process_name: name.to_owned() });
            let uuid = tracks.add(TrackDescriptor { process, ..Default::default() });
            tracks.processes.insert(pid, uuid);
        }
        for thread in timeline.threads() {
            let parent_uuid = tracks.processes[&thread.id().pid];
            let thread = Some(ThreadDescriptor {
                pid: thread.id().pid.cast_signed(),
                tid: thread.id().tid.into(),
                thread_name: thread.name().unwrap_or_default().to_owned(),
            });
            let uuid = tracks.add(TrackDescriptor { parent_uuid, thread, ..Default::default() });
            tracks.threads.push((uuid, Vec::new()));
        }
        tracks
    }

    pub(super) fn of_thread(&self, thread: Thread<'_>) -> Uuid {
        self.threads[thread.position()].0
    }

    /// Ranges must come in order of start.
    pub(super) fn place(&mut self, range: Range<'a>) -> Uuid {
        let end = range.end().unwrap_or(Duration::MAX);
        if range.kind() == RangeKind::StartEnd {
            let process = self.processes[&range.thread().id().pid];
            return self.range_lane(process, range, end, "start/end");
        }
        let (track, ends) = &mut self.threads[range.thread().position()];
        while ends.pop_if(|end| *end <= range.start()).is_some() {}
        if ends.last().is_none_or(|&outer_end| end <= outer_end) {
            ends.push(end);
            return *track;
        }
        let thread = *track;
        self.range_lane(thread, range, end, "overlapping")
    }

    fn range_lane(&mut self, parent: Uuid, range: Range<'a>, end: Duration, what: &str) -> Uuid {
        let domain = range.domain();
        let name = || format!("{} ({what})", if domain.is_empty() { "NVTX" } else { domain });
        self.lane((parent, Owner::Domain(domain)), [range.start(), end], name)
    }

    /// A track that has nothing else from `start` to `end`. Those of one key must come in order of start.
    pub(super) fn lane(
        &mut self,
        key: (Uuid, Owner<'a>),
        [start, end]: [Duration; 2],
        name: impl FnOnce() -> String,
    ) -> Uuid {
        let lanes = self.lanes.entry(key).or_default();
        let is_free = lanes.peek().is_some_and(|&Reverse((until, _))| until <= start);
        let free = is_free.then(|| lanes.pop()).flatten();
        let uuid = free.map_or_else(|| self.add_named(key.0, name()), |Reverse((_, uuid))| uuid);
        self.lanes.entry(key).or_default().push(Reverse((end, uuid)));
        uuid
    }

    /// A track under `parent_uuid`, or at the top if that is 0.
    pub(super) fn add_named(&mut self, parent_uuid: Uuid, name: String) -> Uuid {
        self.add(TrackDescriptor { name, parent_uuid, ..Default::default() })
    }

    pub(super) fn add_counter(&mut self, counter: Counter<'_>) -> Uuid {
        let (categories, unit_name) = (counter.domain().to_owned(), counter.unit().to_owned());
        self.add(TrackDescriptor {
            name: counter.name().to_owned(),
            parent_uuid: self.processes[&counter.pid()],
            counter: Some(CounterDescriptor { categories, unit_name }),
            ..Default::default()
        })
    }

    fn add(&mut self, track: TrackDescriptor) -> Uuid {
        self.count += 1;
        self.new.push(TrackDescriptor { uuid: self.count, ..track });
        self.count
    }
}

//! What each device's time went to.

use std::collections::BTreeMap;
use std::time::Duration;

use foldhash::HashSet;
use nvtx_model::{Cover, GpuStream, GpuWork, Timeline};

use super::gaps::{self, Gap, Hole};
use crate::figures::keep_top;
use crate::select::gpu::Filter;
use crate::select::{Naming, Selection};

/// One device, from the start of its first work to the end of its last. Each time is a union, in
/// which work that overlaps counts once.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceStats {
    /// Its number.
    pub device: u32,
    /// Its model.
    pub name: Option<String>,
    /// That of the first process that used it.
    pub rank: Option<u32>,
    /// How many streams had work.
    pub streams: u64,
    /// How much work it had.
    pub count: u64,
    /// From the first start to the last end.
    pub span: Duration,
    /// In any work.
    pub busy: Duration,
    /// In kernels that do not communicate.
    pub compute: Duration,
    /// In kernels of NCCL.
    pub communication: Duration,
    /// In copies and memsets.
    pub copies: Duration,
    /// In compute and communication at once.
    pub communication_overlap: Duration,
    /// In compute and copies at once.
    pub copy_overlap: Duration,
    /// The part of the span in which a thread of its processes was waiting for a GPU.
    pub host_waiting: Duration,
    /// The longest times without work, the longest first.
    pub gaps: Vec<Gap>,
}

/// The kinds of work that each union is of, as bits: compute, communication and copies.
const UNIONS: [u8; 6] = [0b111, 0b001, 0b010, 0b100, 0b011, 0b101];

struct Device<'t> {
    first: GpuStream<'t>,
    start: u64,
    streams: HashSet<usize>,
    pids: HashSet<u32>,
    count: u64,
    unions: [(Cover<u64>, u64); UNIONS.len()],
    holes: Vec<Hole<'t>>,
}

/// The devices that have selected work, by number, each with its `gaps` longest gaps. Work that
/// reaches out of the window counts as far as it is within.
pub fn devices(timeline: &Timeline, selection: &Selection<'_>, gaps: usize) -> Vec<DeviceStats> {
    let mut filter = Filter::new(timeline, selection);
    let keys: Vec<_> =
        timeline.gpu_streams().map(|stream| (stream.device(), stream.device_position())).collect();
    let mut devices = BTreeMap::new();
    for work in timeline.gpu_work() {
        let (start, end) = work.nanos();
        let (start, end) = (start.max(filter.window.from), end.min(filter.window.to));
        if start <= end && filter.has_at_any_time(work) {
            let device = devices
                .entry(keys[work.stream().position()])
                .or_insert_with(|| Device::new(work, start));
            device.add(work, start, end, gaps);
        }
    }
    let mut waits: Vec<_> = timeline
        .cuda_calls()
        .filter(|call| call.is_sync())
        .map(|call| (call.nanos(), call.thread().id().pid))
        .collect();
    waits.sort_unstable();
    devices
        .into_values()
        .map(|device| device.finish(timeline, selection.naming, &waits, gaps))
        .collect()
}

impl<'t> Device<'t> {
    fn new(first: GpuWork<'t>, start: u64) -> Self {
        let (streams, pids, holes) = Default::default();
        let unions = [(Cover::starting_at(start), 0); UNIONS.len()];
        Self { first: first.stream(), start, streams, pids, count: 0, unions, holes }
    }

    fn add(&mut self, work: GpuWork<'t>, start: u64, end: u64, gaps: usize) {
        self.count += 1;
        if self.streams.insert(work.stream().position()) {
            self.pids.insert(work.stream().process().pid());
        }
        let idle_since = self.unions[0].0.reached();
        if idle_since < start {
            self.holes.push(Hole { start: idle_since, end: start, next: work });
            if self.holes.len() / 2 > gaps {
                keep_top(&mut self.holes, gaps, Hole::longer_first);
            }
            // Work that takes no time ends a gap too.
            self.unions[0].0 = Cover::starting_at(start);
        }
        let bit = if work.is_communication() {
            0b010
        } else if work.is_kernel() {
            0b001
        } else {
            0b100
        };
        for ((cover, time), _) in
            self.unions.iter_mut().zip(UNIONS).filter(|(_, bits)| bits & bit != 0)
        {
            *time += cover.add(start, end);
        }
    }

    fn finish(
        mut self,
        timeline: &'t Timeline,
        naming: Naming,
        waits: &[((u64, u64), u32)],
        gaps: usize,
    ) -> DeviceStats {
        let (end, mut cover) = (self.unions[0].0.reached(), Cover::starting_at(self.start));
        let own = waits.iter().filter(|(_, pid)| self.pids.contains(pid));
        let waiting = own.map(|&((from, to), _)| cover.add(from, to.min(end))).sum();
        let [busy, compute, communication, copies, with_communication, with_copies] =
            self.unions.map(|(_, time)| Duration::from_nanos(time));
        keep_top(&mut self.holes, gaps, Hole::longer_first);
        DeviceStats {
            device: self.first.device(),
            name: self.first.device_name().map(str::to_owned),
            rank: self.first.process().rank(),
            streams: self.streams.len() as u64,
            count: self.count,
            span: Duration::from_nanos(end - self.start),
            busy,
            compute,
            communication,
            copies,
            communication_overlap: compute + communication - with_communication,
            copy_overlap: compute + copies - with_copies,
            host_waiting: Duration::from_nanos(waiting),
            gaps: gaps::explain(timeline, naming, self.holes),
        }
    }
}

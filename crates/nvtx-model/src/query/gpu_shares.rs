//! The GPU work of a range, a task or a call.

use std::ops;
use std::time::Duration;

use super::views::{Call, CudaCall, GpuWork, Range, Task};
use crate::event::RangeKind;
use crate::tables::{GpuKind, Id, Index, SpanId, Sums, Timeline, add_sums};

/// Some GPU work, summed up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct GpuTotals {
    /// The kernels' durations, added up even where they overlap.
    pub time: Duration,
    /// How many kernels there are. A graph that was traced as a whole counts as one.
    pub kernels: u64,
    /// The copies' durations, added up.
    pub copy_time: Duration,
    /// The bytes that they copied.
    pub bytes: u64,
}

impl GpuTotals {
    fn new([time, kernels, copy_time, bytes]: Sums) -> Self {
        let [time, copy_time] = [time, copy_time].map(Duration::from_nanos);
        Self { time, kernels, copy_time, bytes }
    }

    /// The work of ranges of one timeline, in which what counts for several counts once.
    pub fn of_ranges<'a>(ranges: impl IntoIterator<Item = Range<'a>>) -> Self {
        Self::of_shares(ranges.into_iter().map(Range::share))
    }

    /// The same for the backward pass of what they ran forward.
    pub fn of_backward<'a>(ranges: impl IntoIterator<Item = Range<'a>>) -> Self {
        Self::of_shares(
            ranges.into_iter().map(|range| {
                range.timeline.share(By::Forward, range.position()..range.position() + 1)
            }),
        )
    }

    fn of_shares<'a>(shares: impl Iterator<Item = Share<'a>>) -> Self {
        let mut shares: Vec<_> = shares.filter(|share| !share.part.is_empty()).collect();
        shares.sort_unstable_by_key(|share| (share.by, share.part.start));
        let mut reached = (By::Range, 0);
        let sums = shares.into_iter().map(|mut share| {
            share.part.start = reached.max((share.by, share.part.start)).1.min(share.part.end);
            reached = reached.max((share.by, share.part.end));
            share.sums()
        });
        Self::new(sums.fold(Sums::default(), add_sums))
    }
}

impl ops::AddAssign for GpuTotals {
    fn add_assign(&mut self, other: Self) {
        self.time += other.time;
        self.kernels += other.kernels;
        self.copy_time += other.copy_time;
        self.bytes = self.bytes.saturating_add(other.bytes);
    }
}

/// What an index has the work by.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum By {
    Range,
    Launch,
    Call,
    Forward,
}

/// A part of an index.
#[derive(Clone)]
struct Share<'a> {
    timeline: &'a Timeline,
    by: By,
    part: ops::Range<usize>,
}

impl<'a> Share<'a> {
    fn work(self) -> impl ExactSizeIterator<Item = GpuWork<'a>> + Clone {
        let Self { timeline, by, part } = self;
        timeline.gpu_index(by).order[part]
            .iter()
            .map(move |&place| GpuWork::new(timeline, place as usize))
    }

    fn sums(self) -> Sums {
        self.timeline.gpu_index(self.by).sums(self.part, |work| self.timeline.sums_of(work))
    }
}

impl Timeline {
    fn share(&self, by: By, owners: ops::Range<usize>) -> Share<'_> {
        Share { timeline: self, by, part: self.gpu_index(by).part(owners) }
    }

    fn gpu_index(&self, by: By) -> &Index {
        self.gpu.indices[by as usize].get_or_init(|| {
            let (work, sums) = (self.gpu_work(), |work| self.sums_of(work));
            let outer = |span| self.gpu_parent(SpanId::new(span)).map(Id::get);
            match by {
                _ if !self.has_gpu() => Index::default(),
                By::Forward if self.gpu.forward.is_empty() => Index::default(),
                By::Range => Index::new(
                    self.spans.len(),
                    outer,
                    work.map(|work| work.range().map(Range::position)),
                    sums,
                ),
                By::Forward => Index::new(
                    self.spans.len(),
                    outer,
                    work.map(|work| work.forward().map(Range::position)),
                    sums,
                ),
                By::Launch => Index::new(
                    self.gpu.calls.len(),
                    |_| None,
                    work.map(|work| work.launch().map(CudaCall::position)),
                    sums,
                ),
                By::Call => {
                    let outer = |call: usize| self.calls[call].parent.map(Id::get);
                    Index::new(
                        self.calls.len(),
                        outer,
                        work.map(|work| work.call().map(Call::position)),
                        sums,
                    )
                }
            }
        })
    }

    #[inline]
    fn sums_of(&self, place: u32) -> Sums {
        let work = GpuWork::new(self, place as usize);
        let (start, end) = work.nanos();
        match work.kind() {
            GpuKind::Kernel | GpuKind::Graph => [end - start, 1, 0, 0],
            GpuKind::Copy => [0, 0, end - start, work.bytes().unwrap_or(0)],
            GpuKind::Memset => Sums::default(),
        }
    }
}

impl<'a> Range<'a> {
    /// The GPU work that was launched within it, by its inner ranges and by its tasks on any thread.
    ///
    /// An async range has that of its polls. Another start/end range has what the thread that started
    /// it launched meanwhile.
    pub fn gpu_work(self) -> impl ExactSizeIterator<Item = GpuWork<'a>> + Clone {
        self.share().work()
    }

    /// That work, summed up.
    #[must_use]
    pub fn gpu(self) -> GpuTotals {
        GpuTotals::new(self.share().sums())
    }

    /// The next range outwards that its GPU work counts for.
    #[doc(hidden)]
    pub fn gpu_parent(self) -> Option<Range<'a>> {
        Some(Range::new(self.timeline, self.timeline.gpu_parent(self.row_id)?))
    }

    /// The positions of the calls of CUDA on its thread from its start to `end`, as Nsight Systems
    /// finds them; `None` if it ended on another thread.
    #[doc(hidden)]
    pub fn cuda_calls_until(self, end: u64) -> Option<ops::Range<usize>> {
        let (gpu, own @ (thread, start)) =
            (&self.timeline.gpu, (self.thread().id(), self.nanos().0));
        let has_moved =
            self.kind() == RangeKind::StartEnd && gpu.ended_elsewhere.binary_search(&own).is_ok();
        (!has_moved).then(|| gpu.calls_within(thread, start, end))
    }

    fn share(self) -> Share<'a> {
        let (gpu, (start, end)) = (&self.timeline.gpu, self.nanos());
        if self.kind() == RangeKind::PushPop || gpu.linked.binary_search(&self.row_id).is_ok() {
            return self.timeline.share(By::Range, self.position()..self.position() + 1);
        }
        self.timeline
            .share(By::Launch, gpu.calls_within(self.thread().id(), start, end.unwrap_or(u64::MAX)))
    }
}

impl<'a> CudaCall<'a> {
    /// The work that it launched: none, one piece, or all of a graph's.
    pub fn gpu_work(self) -> impl ExactSizeIterator<Item = GpuWork<'a>> + Clone {
        self.timeline.share(By::Launch, self.position()..self.position() + 1).work()
    }
}

impl Timeline {
    /// The work that the calls of CUDA at these positions launched, in their order.
    #[doc(hidden)]
    pub fn gpu_work_of(
        &self,
        calls: ops::Range<usize>,
    ) -> impl ExactSizeIterator<Item = GpuWork<'_>> + Clone {
        self.share(By::Launch, calls).work()
    }
}

impl<'a> Task<'a> {
    /// The GPU work of its run, or of all its polls.
    pub fn gpu_work(self) -> impl Iterator<Item = GpuWork<'a>> + Clone {
        let (timeline, is_hidden) = (self.timeline, self.range().is_none());
        let hidden = self.stretches().take_while(move |_| is_hidden).flat_map(
            move |(thread, start, end)| {
                timeline.gpu_work_of(timeline.gpu.calls_within(thread.id(), start, end))
            },
        );
        self.ranges().flat_map(Range::gpu_work).chain(hidden)
    }

    /// That work, summed up.
    #[must_use]
    pub fn gpu(self) -> GpuTotals {
        let sums = self.gpu_work().map(|work| self.timeline.sums_of(work.position() as u32));
        GpuTotals::new(sums.fold(Sums::default(), add_sums))
    }
}

impl<'a> Call<'a> {
    /// The GPU work of its range, of its tasks on any thread, and of the calls inside it.
    pub fn gpu_work(self) -> impl ExactSizeIterator<Item = GpuWork<'a>> + Clone {
        self.timeline.share(By::Call, self.position()..self.position() + 1).work()
    }

    /// That work, summed up.
    #[must_use]
    pub fn gpu(self) -> GpuTotals {
        GpuTotals::new(self.timeline.share(By::Call, self.position()..self.position() + 1).sums())
    }

    /// Whether its trace has any GPU work.
    #[doc(hidden)]
    pub fn is_beside_gpu(self) -> bool {
        self.timeline.has_gpu()
    }

    /// When the last of that work ended, which may be after its own [`end`](Self::end).
    #[must_use]
    pub fn gpu_end(self) -> Option<Duration> {
        self.gpu_work().map(GpuWork::end).max()
    }
}

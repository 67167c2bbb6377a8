//! Views of GPU work, of its streams, and of the calls of CUDA that launched it.

use std::fmt;
use std::time::Duration;

use super::views::{Call, CudaCall, GpuStream, GpuWork, Process, Range, Thread};
use crate::tables::{
    CudaCallRow, GpuKind, Id, SpanId, StreamId, Timeline, TrackId, WorkRow, look_up,
};

impl Timeline {
    /// Whether it has any GPU work.
    #[must_use]
    pub fn has_gpu(&self) -> bool {
        !self.gpu.is_empty()
    }

    /// All GPU work, in order of start.
    pub fn gpu_work(&self) -> impl ExactSizeIterator<Item = GpuWork<'_>> + Clone {
        (0..self.gpu.work.len()).map(|place| GpuWork::new(self, place))
    }

    /// The streams that have work.
    pub fn gpu_streams(&self) -> impl ExactSizeIterator<Item = GpuStream<'_>> + Clone {
        (0..self.gpu.streams.len()).map(|place| GpuStream::new(self, place))
    }

    /// The calls of CUDA, thread by thread and in order of start. Of those that neither launch nor
    /// wait, an export of Nsight Systems gives only those that took 10 µs or more.
    pub fn cuda_calls(&self) -> impl ExactSizeIterator<Item = CudaCall<'_>> + Clone {
        (0..self.gpu.calls.len()).map(|place| CudaCall::new(self, place))
    }

    /// The next range outwards that a range's GPU work counts for.
    pub(super) fn gpu_parent(&self, span: SpanId) -> Option<SpanId> {
        self.spans[span].parent.or_else(|| look_up(&self.gpu.waiters, span))
    }
}

impl<'a> GpuWork<'a> {
    #[inline]
    fn row(self) -> &'a WorkRow {
        &self.timeline.gpu.work[self.position()]
    }

    /// What it is.
    #[must_use]
    pub fn kind(self) -> GpuKind {
        self.row().kind
    }

    /// Whether it is a kernel or a whole graph, which are what GPU time sums up.
    #[must_use]
    pub fn is_kernel(self) -> bool {
        matches!(self.kind(), GpuKind::Kernel | GpuKind::Graph)
    }

    /// Whether it is a kernel of NCCL or RCCL.
    #[must_use]
    pub fn is_communication(self) -> bool {
        let name = self.name();
        self.is_kernel()
            && (name.starts_with("nccl") && name.contains("Kernel") || name.starts_with("rccl"))
    }

    /// A kernel's whole name, or a copy's direction.
    #[must_use]
    pub fn name(self) -> &'a str {
        self.timeline.gpu.symbols.text(self.row().name)
    }

    /// A small number that those of one name share.
    #[doc(hidden)]
    #[inline]
    pub fn name_number(self) -> u64 {
        self.row().name.to_word()
    }

    /// When it started on the GPU.
    #[must_use]
    pub fn start(self) -> Duration {
        Duration::from_nanos(self.row().start)
    }

    /// When it ended.
    #[must_use]
    pub fn end(self) -> Duration {
        Duration::from_nanos(self.row().end)
    }

    /// How long it ran.
    #[must_use]
    pub fn duration(self) -> Duration {
        self.end() - self.start()
    }

    /// Its start and end in nanoseconds.
    #[doc(hidden)]
    #[inline]
    pub fn nanos(self) -> (u64, u64) {
        (self.row().start, self.row().end)
    }

    /// How much it copied or filled, if the trace says.
    #[must_use]
    pub fn bytes(self) -> Option<u64> {
        Some(self.row().bytes).filter(|&bytes| bytes != u64::MAX)
    }

    /// Where it ran.
    #[must_use]
    pub fn stream(self) -> GpuStream<'a> {
        GpuStream::new(self.timeline, self.row().stream as usize)
    }

    /// The call that launched it; `None` if that is not in the trace, as when it came before it began.
    #[must_use]
    #[inline]
    pub fn launch(self) -> Option<CudaCall<'a>> {
        self.row().launch().map(|place| CudaCall::new(self.timeline, place))
    }

    /// The time from its launch's return to its start; zero if it started before that.
    #[must_use]
    pub fn launch_delay(self) -> Option<Duration> {
        Some(Duration::from_nanos(self.row().start.saturating_sub(self.launch()?.row().end)))
    }

    /// The innermost range that it counts for. That of a poll is the async range, and that of PyTorch's
    /// backward pass, outside any range, is the one that waited for it.
    #[must_use]
    pub fn range(self) -> Option<Range<'a>> {
        Some(Range::new(self.timeline, self.launch()?.row().span?))
    }

    /// That range, and those outwards from it, through tasks to their calls.
    pub fn ranges(self) -> impl Iterator<Item = Range<'a>> + Clone {
        std::iter::successors(self.range(), |range| range.gpu_parent())
    }

    /// For PyTorch's backward pass, the forward operator that it belongs to.
    #[must_use]
    pub fn forward(self) -> Option<Range<'a>> {
        /// A backward operator's own launches are only a few ranges below it.
        const DEPTH: usize = 32;
        let forward = Some(&self.timeline.gpu.forward).filter(|all| !all.is_empty())?;
        let found = self.ranges().take(DEPTH).find_map(|range| look_up(forward, range.row_id));
        Some(Range::new(self.timeline, found?))
    }

    /// The innermost call that it counts for.
    #[must_use]
    pub fn call(self) -> Option<Call<'a>> {
        let own = self.launch()?.row().call.map(|call| Call::new(self.timeline, call));
        own.or_else(|| self.range()?.call()).or_else(|| {
            let waited = Some(self.ranges()).filter(|_| !self.timeline.gpu.waiters.is_empty());
            waited?.find_map(Range::call)
        })
    }
}

impl<'a> GpuStream<'a> {
    fn row(self) -> (u32, StreamId) {
        self.timeline.gpu.streams[self.position()]
    }

    /// Its number in its process.
    #[must_use]
    pub fn id(self) -> u32 {
        self.row().1.stream
    }

    /// Its device's number on its machine.
    #[must_use]
    pub fn device(self) -> u32 {
        self.row().1.device
    }

    /// Its device's model.
    #[must_use]
    pub fn device_name(self) -> Option<&'a str> {
        let gpu = &self.timeline.gpu;
        gpu.symbols.given(gpu.devices[self.device_position()])
    }

    /// A small number that tells its device from all others, also from those of other files.
    #[doc(hidden)]
    pub fn device_position(self) -> usize {
        let (source, id) = self.row();
        self.timeline.gpu.devices.get_index_of(&(source, id.device)).unwrap_or(0)
    }

    /// The process that it belongs to.
    #[must_use]
    pub fn process(self) -> Process<'a> {
        Process { timeline: self.timeline, pid: self.row().1.pid }
    }
}

impl<'a> CudaCall<'a> {
    #[inline]
    fn row(self) -> &'a CudaCallRow {
        &self.timeline.gpu.calls[self.position()]
    }

    /// The function's name.
    #[must_use]
    pub fn name(self) -> &'a str {
        self.timeline.gpu.symbols.text(self.row().name)
    }

    /// The thread that called it.
    #[must_use]
    pub fn thread(self) -> Thread<'a> {
        let Timeline { threads, gpu, .. } = self.timeline;
        let id = gpu.threads[self.row().thread as usize];
        Thread::new(self.timeline, TrackId::new(threads.partition_point(|thread| thread.id < id)))
    }

    /// When it was called.
    #[must_use]
    pub fn start(self) -> Duration {
        Duration::from_nanos(self.row().start)
    }

    /// When it returned.
    #[must_use]
    pub fn end(self) -> Duration {
        Duration::from_nanos(self.row().end)
    }

    /// Its start and end in nanoseconds.
    #[doc(hidden)]
    #[inline]
    pub fn nanos(self) -> (u64, u64) {
        (self.row().start, self.row().end)
    }

    /// The number that ties it to its work in the source.
    #[must_use]
    pub fn correlation(self) -> u32 {
        self.row().correlation
    }

    /// Whether it waits for a GPU, as `cudaStreamSynchronize` does.
    #[must_use]
    pub fn is_sync(self) -> bool {
        self.row().is_sync
    }

    /// Whether the trace has it as a range too, as PyTorch's do.
    #[doc(hidden)]
    pub fn is_range(self) -> bool {
        self.row().is_range
    }
}

impl Thread<'_> {
    /// Whether it is in a call of CUDA that waits for a GPU at this time.
    #[doc(hidden)]
    pub fn syncs_at(self, time: u64) -> bool {
        let gpu = &self.timeline.gpu;
        // A call of the runtime may be around one of the driver.
        let mut latest = gpu.calls[gpu.calls_of(self.id(), 0, time)].iter().rev().take(2);
        latest.any(|call| call.is_sync && call.end >= time)
    }
}

impl fmt::Debug for GpuWork<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = f.debug_struct("GpuWork");
        out.field("name", &self.name())
            .field("start", &self.start())
            .field("end", &self.end())
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for GpuStream<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.row().1.fmt(f)
    }
}

impl fmt::Debug for CudaCall<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CudaCall")
            .field("name", &self.name())
            .field("start", &self.start())
            .finish_non_exhaustive()
    }
}

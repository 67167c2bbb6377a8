//! What GPUs did, and the calls of CUDA that asked for it.

use std::sync::OnceLock;

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

use super::gpu_index::Index;
use super::rows::{CallId, SpanId};
use crate::event::ThreadId;
use crate::symbols::{Symbol, Symbols};

/// What a piece of GPU work is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum GpuKind {
    /// A kernel.
    Kernel,
    /// One run of a CUDA graph that was traced as a whole, with no kernels of its own.
    Graph,
    /// A copy.
    Copy,
    /// Memory is filled with one value.
    Memset,
}

impl GpuKind {
    /// What tables call it.
    #[doc(hidden)]
    pub fn word(self) -> &'static str {
        match self {
            Self::Kernel => "kernel",
            Self::Graph => "graph",
            Self::Copy => "copy",
            Self::Memset => "memset",
        }
    }
}

/// The domains in which PyTorch's traces have the calls of CUDA as ranges.
pub const CUDA_DOMAINS: [&str; 3] = ["cuda_runtime", "cuda_driver", "Runtime"];

/// Which stream, as a source numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StreamId {
    /// The process that it belongs to.
    pub pid: u32,
    /// Its device.
    pub device: u32,
    /// Its own number.
    pub stream: u32,
}

/// Work on a stream, as a reader has it.
#[derive(Clone, Copy, Debug)]
pub struct NewWork {
    /// What it is.
    pub kind: GpuKind,
    /// From [`GpuActivity::intern`].
    pub name: Symbol,
    /// Where it ran.
    pub stream: StreamId,
    /// Its start and end.
    pub times: [i64; 2],
    /// How much it copied or filled.
    pub bytes: Option<u64>,
    /// That of the call in its process which launched it; 0 for none.
    pub correlation: u32,
}

/// A call of CUDA's runtime or driver, as a reader has it.
#[derive(Clone, Copy, Debug)]
pub struct NewCudaCall {
    /// From [`GpuActivity::intern`].
    pub name: Symbol,
    /// Who called.
    pub thread: ThreadId,
    /// Its start and end.
    pub times: [i64; 2],
    /// What the work that it launched has too.
    pub correlation: u32,
    /// Whether it waits for a GPU.
    pub is_sync: bool,
    /// Whether the source has it as a range too.
    pub is_range: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct WorkRow {
    pub start: u64,
    pub end: u64,
    /// `u64::MAX` if it is not known.
    pub bytes: u64,
    pub name: Symbol,
    pub stream: u32,
    /// The correlation id until the join, and then the place of its launch, from 1; 0 for none.
    pub launch: u32,
    pub kind: GpuKind,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct CudaCallRow {
    pub start: u64,
    pub end: u64,
    pub name: Symbol,
    pub thread: u32,
    pub correlation: u32,
    /// The innermost range that its work counts for.
    pub span: Option<SpanId>,
    pub call: Option<CallId>,
    pub is_sync: bool,
    pub is_range: bool,
}

/// The GPU activity of one source, taken in any order; in a timeline, that of all its sources.
#[derive(Clone, Debug, Default)]
pub struct GpuActivity {
    pub(crate) symbols: Symbols,
    /// Their names, by the number of their source and their own.
    pub(crate) devices: IndexMap<(u32, u32), Symbol, RandomState>,
    /// With the number of their source.
    pub(crate) streams: IndexSet<(u32, StreamId), RandomState>,
    pub(crate) threads: IndexSet<ThreadId, RandomState>,
    /// By start.
    pub(crate) work: Vec<WorkRow>,
    /// By thread and start.
    pub(crate) calls: Vec<CudaCallRow>,
    /// The start/end ranges that ended on another thread, by their own thread and start.
    pub(crate) ended_elsewhere: Vec<(ThreadId, u64)>,
    /// The start/end ranges of which link marks say what is inside them, sorted.
    pub(crate) linked: Vec<SpanId>,
    /// By span: for an outermost range of autograd, the range that waited for it.
    pub(crate) waiters: Vec<(SpanId, SpanId)>,
    /// By span: for a backward operator, its forward one.
    pub(crate) forward: Vec<(SpanId, SpanId)>,
    /// The work by range, by launch, by call and by forward operator.
    pub(crate) indices: [OnceLock<Index>; 4],
}

impl GpuActivity {
    /// Stores a name.
    pub fn intern(&mut self, text: &str) -> Symbol {
        self.symbols.intern(text)
    }

    /// Whether it has no work.
    pub fn is_empty(&self) -> bool {
        self.work.is_empty()
    }

    /// Adds work.
    #[inline]
    pub fn add_work(
        &mut self,
        NewWork { kind, name, stream, times: [start, end], bytes, correlation }: NewWork,
    ) {
        let (place, is_new) = self.streams.insert_full((0, stream));
        if is_new {
            self.devices.entry((0, stream.device)).or_default();
        }
        let [start, end] = [start, end.max(start)].map(i64::cast_unsigned);
        let (bytes, stream) = (bytes.unwrap_or(u64::MAX), place as u32);
        self.work.push(WorkRow { start, end, bytes, name, stream, launch: correlation, kind });
    }

    /// Adds a call.
    #[inline]
    pub fn add_call(
        &mut self,
        NewCudaCall { name, thread, times: [start, end], correlation, is_sync, is_range }: NewCudaCall,
    ) {
        let [start, end] = [start, end.max(start)].map(i64::cast_unsigned);
        let (thread, span, call) = (self.threads.insert_full(thread).0 as u32, None, None);
        self.calls.push(CudaCallRow {
            start,
            end,
            name,
            thread,
            correlation,
            span,
            call,
            is_sync,
            is_range,
        });
    }

    /// The process and the correlation id of each piece of work so far.
    pub fn correlations(&self) -> impl ExactSizeIterator<Item = (u32, u32)> {
        self.work.iter().map(|work| (self.streams[work.stream as usize].1.pid, work.launch))
    }

    /// Whether a thread has made a call.
    pub fn has_thread(&self, thread: ThreadId) -> bool {
        self.threads.contains(&thread)
    }

    /// The thread and the end of each call so far.
    pub fn call_ends(&self) -> impl Iterator<Item = (ThreadId, i64)> {
        self.calls.iter().map(|call| (self.threads[call.thread as usize], call.end.cast_signed()))
    }

    /// Names a device, if it has work by now.
    pub fn name_device(&mut self, device: u32, name: &str) {
        if let Some(own) = self.devices.get_mut(&(0, device)) {
            *own = self.symbols.intern(name);
        }
    }

    /// Notes a start/end range that ended on another thread, which Nsight's reports leave out.
    pub fn add_ended_elsewhere(&mut self, thread: ThreadId, start: i64) {
        self.ended_elsewhere.push((thread, start.cast_unsigned()));
    }

    /// The earliest time that a reader gave.
    pub(crate) fn earliest(&self) -> Option<i64> {
        let starts =
            self.work.iter().map(|work| work.start).chain(self.calls.iter().map(|call| call.start));
        starts.map(u64::cast_signed).min()
    }

    /// Moves all times by `nanos`.
    pub(crate) fn shift(&mut self, nanos: i64) {
        let work = self.work.iter_mut().flat_map(|work| [&mut work.start, &mut work.end]);
        let calls = self.calls.iter_mut().flat_map(|call| [&mut call.start, &mut call.end]);
        let times =
            work.chain(calls).chain(self.ended_elsewhere.iter_mut().map(|(_, start)| start));
        times.for_each(|time| *time = time.wrapping_add_signed(nanos));
    }

    pub(crate) fn map_pids(&mut self, mut pid: impl FnMut(u32) -> u32) {
        let streams = self
            .streams
            .drain(..)
            .map(|(source, id)| (source, StreamId { pid: pid(id.pid), ..id }));
        self.streams = streams.collect();
        self.threads =
            self.threads.drain(..).map(|id| ThreadId { pid: pid(id.pid), ..id }).collect();
        self.ended_elsewhere.iter_mut().for_each(|(thread, _)| thread.pid = pid(thread.pid));
    }

    /// Sorts the calls, and finds each piece of work's. Of two with one id, the earlier is the outer.
    pub(crate) fn join(&mut self) {
        let Self { work, calls, threads, streams, .. } = self;
        calls.sort_unstable_by_key(|call| (call.thread, call.start, !call.end));
        let pids: Vec<u32> = threads.iter().map(|thread| thread.pid).collect();
        let key = |&place: &u32| {
            let call = &calls[place as usize];
            (pids[call.thread as usize], call.correlation)
        };
        let mut by_key: Vec<u32> = (0..calls.len() as u32).collect();
        by_key.sort_unstable_by_key(|place| (key(place), calls[*place as usize].start));
        for work in work.iter_mut().filter(|work| work.launch != 0) {
            let wanted = (streams[work.stream as usize].1.pid, work.launch);
            let found = by_key.get(by_key.partition_point(|place| key(place) < wanted));
            work.launch = found.filter(|place| key(place) == wanted).map_or(0, |place| place + 1);
        }
    }

    /// Adds a later source, whose processes are others. Both have been joined.
    pub(crate) fn append(&mut self, later: Self) {
        if self.is_empty() {
            *self = later;
            return;
        }
        let source = self.devices.last().map_or(0, |(&(source, _), _)| source + 1);
        let [streams, calls] = [self.streams.len(), self.calls.len()].map(|len| len as u32);
        let mut name = |name| self.symbols.intern(later.symbols.text(name));
        self.devices.extend(later.devices.iter().map(|(&(_, id), &own)| ((source, id), name(own))));
        self.streams.extend(later.streams.iter().map(|&(_, id)| (source, id)));
        self.work.extend(later.work.iter().map(|&work| WorkRow {
            name: name(work.name),
            stream: work.stream + streams,
            launch: if work.launch == 0 { 0 } else { work.launch + calls },
            ..work
        }));
        self.calls.extend(later.calls.iter().map(|&call| CudaCallRow {
            name: name(call.name),
            thread: self.threads.insert_full(later.threads[call.thread as usize]).0 as u32,
            ..call
        }));
        self.ended_elsewhere.extend(later.ended_elsewhere);
    }

    /// The places of the calls that a thread began from `start` through `end`.
    pub(crate) fn calls_of(
        &self,
        thread: ThreadId,
        start: u64,
        end: u64,
    ) -> std::ops::Range<usize> {
        let Some(thread) = self.threads.get_index_of(&thread).map(|place| place as u32) else {
            return 0..0;
        };
        let first = self.calls.partition_point(|call| (call.thread, call.start) < (thread, start));
        first
            ..first
                + self.calls[first..]
                    .partition_point(|call| (call.thread, call.start) <= (thread, end))
    }

    /// The same, less those at the end that outlast it.
    pub(crate) fn calls_within(
        &self,
        thread: ThreadId,
        start: u64,
        end: u64,
    ) -> std::ops::Range<usize> {
        /// A call of the runtime may be around one of the driver.
        const DEPTH: usize = 4;
        let places = self.calls_of(thread, start, end);
        let outlasting =
            self.calls[places.clone()].iter().rev().take(DEPTH).take_while(|call| call.end > end);
        places.start..places.end - outlasting.count()
    }
}

impl WorkRow {
    pub(crate) fn launch(&self) -> Option<usize> {
        (self.launch as usize).checked_sub(1)
    }
}

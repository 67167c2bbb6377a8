//! Gives each call of CUDA the range and the call that its thread was in.

use std::ops::Range;

use super::context::Scope;
use super::threads::Threads;
use crate::event::ThreadId;
use crate::tables::{GpuActivity, Shape, Timeline};

/// Follows a sweep over a source's intervals through that source's calls of CUDA.
#[derive(Default)]
pub(super) struct Launches {
    /// The thread that is being swept, and the places of its calls that are yet to be bound.
    current: Option<(ThreadId, Range<usize>)>,
}

impl Launches {
    /// `None` if there is no work.
    pub(super) fn new(mut gpu: GpuActivity, threads: &mut Threads) -> Option<Self> {
        if gpu.is_empty() {
            return None;
        }
        gpu.join();
        gpu.threads.iter().for_each(|&thread| _ = threads.advance(thread, 0));
        for (_, stream) in &gpu.streams {
            threads.timeline.sources.entry(stream.pid).or_default();
        }
        threads.timeline.gpu.append(gpu);
        Some(Self::default())
    }

    /// Binds the calls that began before the sweep's next step, which is on `thread` at `time`.
    pub(super) fn reach(&mut self, thread: ThreadId, time: u64, threads: &mut Threads) {
        if self.current.as_ref().is_none_or(|(current, _)| *current != thread) {
            self.bind(u64::MAX, threads);
            self.current = Some((thread, threads.timeline.gpu.calls_of(thread, 0, u64::MAX)));
        }
        self.bind(time, threads);
    }

    /// Binds the current thread's calls that began before `time`.
    pub(super) fn bind(&mut self, time: u64, threads: &mut Threads) {
        let Some((thread, places)) = &mut self.current else { return };
        let Some(context) = threads.state(*thread).map(|state| state.context()) else { return };
        let calls = &mut threads.timeline.gpu.calls;
        while places.start < places.end && calls[places.start].start < time {
            calls[places.start].call = context.call;
            match context.scope {
                Scope::Span(span) => calls[places.start].span = Some(span),
                Scope::Job(_) => threads.launches_in_jobs.push((places.start, context.scope)),
                Scope::Root | Scope::Capture(_) => {}
            }
            places.start += 1;
        }
    }
}

/// Takes each call out of the ranges that end before it does, once the tables are sorted.
pub(super) fn finish(timeline: &mut Timeline) {
    let Timeline { gpu, spans, sites, threads, extent, .. } = timeline;
    gpu.work.sort_unstable_by_key(|work| (work.start, work.stream, work.end, work.launch));
    gpu.linked.sort_unstable();
    gpu.ended_elsewhere.sort_unstable();
    for call in &mut gpu.calls {
        let thread = gpu.threads[call.thread as usize];
        while let Some(span) = call.span.map(|span| &spans[span])
            // One that ended before the call began is around it as a submitter is around its task.
            && (call.start..call.end).contains(&span.end)
            && (sites[span.site].shape, threads[span.track].id) == (Shape::PushPop, thread)
        {
            call.span = span.parent;
        }
    }
    if let Some(first) = gpu.work.first().filter(|_| spans.is_empty()) {
        *extent = (first.start, gpu.work.iter().map(|work| work.end).max().unwrap_or(0));
    }
}

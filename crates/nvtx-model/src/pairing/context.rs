//! Where a thread is, and what takes it out of there.

use nvtx_protocol::link;

use crate::event::ThreadId;
use crate::stack::Stack;
use crate::symbols::Symbol;
use crate::tables::{CallId, Id, OPEN, RunRow, SiteId, SpanId, SpanRow, TrackId, ids};

ids!(JobId => Job, RunId => Run, LayerId => Layer);

/// What something happened inside of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Scope {
    #[default]
    Root,
    Span(SpanId),
    /// A run or poll, whose place in the tree may not be known yet.
    Job(JobId),
    /// The code given to the capture with this number.
    Capture(u32),
}

/// Where a thread is.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Context {
    pub scope: Scope,
    pub call: Option<CallId>,
    pub layer: Option<LayerId>,
}

/// A place on a thread's stack from which on the thread works for somebody else.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layer {
    pub(super) work: Work,
    pub(super) below: Option<LayerId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Work {
    Run(RunId),
    /// The call's own pushed range.
    Call(CallId),
    Capture {
        is_poll: bool,
    },
}

/// When and where a job was wrapped, or an async range started.
#[derive(Clone, Copy, Debug)]
pub(super) struct Submit {
    pub time: u64,
    pub track: TrackId,
    pub context: Context,
}

/// A wrapped job or an async range.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Job {
    pub(super) id: link::Id,
    pub(super) call: Option<CallId>,
    pub(super) submit: Option<Submit>,
    pub(super) async_span: Option<SpanId>,
    /// When a wrapped future was done; `OPEN` for anything else.
    pub(super) done: u64,
}

impl Job {
    pub(super) fn is_hidden_task(&self) -> bool {
        !self.id.has_range() && !self.is_async()
    }

    pub(super) fn is_async(&self) -> bool {
        self.async_span.is_some() || self.id.has(link::Id::ASYNC)
    }

    pub(super) fn is_future(&self) -> bool {
        self.done != OPEN || self.id.has(link::Id::FUTURE)
    }
}

/// One run or poll of a job.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    pub(super) id: RunId,
    pub(super) job: JobId,
    pub(super) row: RunRow,
}

/// What closes an entry of a thread's stack. NVTX keeps a stack per domain, so a range can close while
/// a later one of another domain is open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Closer {
    Pop(Symbol),
    /// The end of the interval with this serial.
    Interval(u32),
    /// The end of this start/end range, which continues a guard.
    End(SpanId),
    Exit(JobId),
    Capture(u32),
}

/// The event before this one on the thread, where a link depends on it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Previous {
    #[default]
    Other,
    /// A range opened, in this context. A `call` or `async` mark is about it.
    Opened(SpanId, Context),
    Marked(SpanId),
    /// An `enter` that announced a range for this run.
    Entered(RunId),
    /// A `continue` for this start/end range.
    Continued {
        span: SpanId,
        is_guard: bool,
    },
}

/// What the texts of a call came to.
#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Meaning {
    #[default]
    Unknown,
    Push(SiteId, Symbol),
    Pop(Symbol),
    Mark(SiteId),
    /// With the copy of the runtime.
    Link(link::Link, u32),
}

#[derive(Debug)]
pub(super) struct ThreadState {
    pub id: ThreadId,
    pub track: TrackId,
    pub now: u64,
    pub previous: Previous,
    /// Pushed ranges, runs and captures.
    pub frames: Stack<Closer, Context>,
    /// What takes the thread's time: pushed ranges, and stand-ins for hidden tasks.
    pub pushed: Stack<Closer, SpanId>,
    /// The time up to which its ranges have been given theirs.
    pub credited: u64,
}

impl ThreadState {
    pub(super) fn new(id: ThreadId, track: TrackId) -> Self {
        let (previous, frames, pushed) = Default::default();
        Self { id, track, now: 0, previous, frames, pushed, credited: 0 }
    }

    #[inline]
    pub(super) fn context(&self) -> Context {
        self.frames.top().unwrap_or_default()
    }

    /// Gives the time since it last did to the innermost pushed range.
    #[inline]
    pub(super) fn credit_innermost(&mut self, spans: &mut [SpanRow]) {
        if let Some(span) = self.pushed.top() {
            spans[span.get()].innermost += self.now.saturating_sub(self.credited);
        }
        self.credited = self.now.max(self.credited);
    }
}

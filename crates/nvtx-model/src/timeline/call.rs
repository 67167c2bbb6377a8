//! Views of calls and their tasks.

use std::fmt;
use std::time::Duration;

use nvtx_protocol::Payload;

use super::rows::{CallRow, Groups, Index, OPEN, RunRow, TaskRow};
use super::{Range, Thread, Timeline, identified_by_index};
use crate::event::Color;

/// One run of a `color = auto` range, with all the work that it caused.
///
/// A job that was wrapped outside any call has a call to itself, without a range.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    timeline: &'a Timeline,
    index: Index,
}

identified_by_index!(Call);

impl<'a> Call<'a> {
    fn row(self) -> &'a CallRow {
        &self.timeline.calls[self.index]
    }

    /// The index that the runtime gave it. These count from 1 in each process, so in a test they
    /// depend on what other tests did.
    #[must_use]
    pub fn index(self) -> u32 {
        self.row().number
    }

    /// The range that opened it. There is none if a filter hid it, if it began before the trace did,
    /// or if the call is a lone job's.
    #[must_use]
    pub fn range(self) -> Option<Range<'a>> {
        self.row().row.map(|row| Range::new(self.timeline, row))
    }

    /// The range that stands for it: its own, or else its first task's.
    #[doc(hidden)]
    pub fn face(self) -> Option<Range<'a>> {
        self.range().or_else(|| self.tasks().find_map(Task::range))
    }

    /// The name of its range, or else of its first task; empty if neither is shown.
    #[must_use]
    pub fn name(self) -> &'a str {
        self.face().map_or("", Range::name)
    }

    /// The colour of its range, or else of its first task.
    #[must_use]
    pub fn color(self) -> Option<Color> {
        self.face()?.color()
    }

    /// The call that it was opened in.
    #[must_use]
    pub fn parent(self) -> Option<Call<'a>> {
        self.row().parent.map(|parent| Call::new(self.timeline, parent))
    }

    /// The calls that were opened in it, in order of start.
    pub fn children(self) -> impl ExactSizeIterator<Item = Call<'a>> + Clone {
        let Timeline { calls, calls_of_call, .. } = self.timeline;
        let parents = calls.iter().map(|call| call.parent);
        let groups = calls_of_call.get_or_init(|| Groups::new(calls.len(), parents));
        groups.of(self.index).iter().map(|&call| Call::new(self.timeline, call))
    }

    /// Its tasks, and their tasks, in order of start. Those of its child calls are theirs.
    pub fn tasks(self) -> impl ExactSizeIterator<Item = Task<'a>> + Clone {
        let Timeline { calls, tasks, tasks_of_call, .. } = self.timeline;
        let owners = tasks.iter().map(|task| Some(task.call));
        let groups = tasks_of_call.get_or_init(|| Groups::new(calls.len(), owners));
        groups.of(self.index).iter().map(|&task| Task::new(self.timeline, task))
    }

    /// When it began.
    #[must_use]
    pub fn start(self) -> Duration {
        Duration::from_nanos(self.row().start)
    }

    /// When the last of its range, tasks and child calls ended; `None` if one never did.
    #[must_use]
    pub fn end(self) -> Option<Duration> {
        (self.row().end != OPEN).then(|| Duration::from_nanos(self.row().end))
    }

    /// The time from its start to its [`end`](Self::end).
    #[must_use]
    pub fn duration(self) -> Option<Duration> {
        Some(self.end()? - self.start())
    }
}

impl fmt::Debug for Call<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Call")
            .field("index", &self.index())
            .field("name", &self.name())
            .finish_non_exhaustive()
    }
}

/// One run of a wrapped closure, or the whole life of a wrapped future.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    timeline: &'a Timeline,
    index: Index,
}

identified_by_index!(Task);

impl<'a> Task<'a> {
    fn row(self) -> &'a TaskRow {
        &self.timeline.tasks[self.index]
    }

    fn runs(self) -> &'a [RunRow] {
        let runs = &self.row().runs;
        &self.timeline.runs[runs.start as usize..runs.end as usize]
    }

    /// The payload that its ranges have if the user gave them none: the call's index.
    pub(super) fn default_payload(self) -> Option<Payload> {
        (!self.row().has_own_payload).then(|| Payload::U64(self.call().index().into()))
    }

    /// The call that it works for.
    #[must_use]
    pub fn call(self) -> Call<'a> {
        Call::new(self.timeline, self.row().call)
    }

    /// The range of its run, or of its first poll; `None` if a filter hid it.
    #[must_use]
    pub fn range(self) -> Option<Range<'a>> {
        self.ranges().next()
    }

    /// The range of its run, or one for each poll.
    pub fn ranges(self) -> impl DoubleEndedIterator<Item = Range<'a>> + Clone {
        self.runs().iter().filter_map(|run| Some(Range::new(self.timeline, run.row?)))
    }

    /// The thread of its run, or of each poll.
    pub fn threads(self) -> impl ExactSizeIterator<Item = Thread<'a>> + Clone {
        self.runs().iter().map(|run| Thread::new(self.timeline, run.thread))
    }

    /// The thread, start and end of its run or of each poll, hidden by a filter or not.
    #[doc(hidden)]
    pub fn spans(self) -> impl Iterator<Item = (Thread<'a>, Duration, Option<Duration>)> + Clone {
        self.threads().zip(self.runs()).map(|(thread, run)| {
            let end = (run.end != OPEN).then(|| Duration::from_nanos(run.end));
            (thread, Duration::from_nanos(run.start), end)
        })
    }

    /// When its job was wrapped; `None` if that was before the trace began.
    #[must_use]
    pub fn submitted(self) -> Option<Duration> {
        self.row().submit.map(|(time, _)| Duration::from_nanos(time))
    }

    /// The thread on which its job was wrapped.
    #[must_use]
    pub fn submitter(self) -> Option<Thread<'a>> {
        self.row().submit.map(|(_, thread)| Thread::new(self.timeline, thread))
    }

    /// Its wait in the queue, from being wrapped to first running.
    #[must_use]
    pub fn wait(self) -> Option<Duration> {
        Some(self.start() - self.submitted()?)
    }

    /// When it first ran.
    #[must_use]
    pub fn start(self) -> Duration {
        Duration::from_nanos(self.runs()[0].start)
    }

    /// When it returned, completed or was dropped; `None` if it was still running or pending.
    #[must_use]
    pub fn end(self) -> Option<Duration> {
        (self.row().end != OPEN).then(|| Duration::from_nanos(self.row().end))
    }
}

impl fmt::Debug for Task<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Task")
            .field("call", &self.call())
            .field("start", &self.start())
            .field("end", &self.end())
            .finish_non_exhaustive()
    }
}

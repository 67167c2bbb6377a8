//! Views of calls and their tasks.

use std::fmt;
use std::time::Duration;

use super::views::{Call, Range, Task, Thread};
use crate::event::Color;
use crate::tables::{CallRow, Groups, OPEN, RunRow, TaskRow, Timeline, TrackId};

impl<'a> Call<'a> {
    fn row(self) -> &'a CallRow {
        &self.timeline.calls[self.row_id]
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
        self.row().span.map(|row| Range::new(self.timeline, row))
    }

    /// The range that stands for it: its own, or else its first task's.
    #[doc(hidden)]
    pub fn face(self) -> Option<Range<'a>> {
        self.range().or_else(|| self.tasks().find_map(Task::range))
    }

    /// The thread of that range, or else of its first task; `None` if nothing of it is shown.
    #[doc(hidden)]
    pub fn thread(self) -> Option<Thread<'a>> {
        self.face().map(Range::thread).or_else(|| self.tasks().next()?.threads().next())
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
        groups.of(self.row_id).iter().map(|&call| Call::new(self.timeline, call))
    }

    /// Its tasks, and their tasks, in order of start. Those of its child calls are theirs.
    pub fn tasks(self) -> impl ExactSizeIterator<Item = Task<'a>> + Clone {
        let Timeline { calls, tasks, tasks_of_call, .. } = self.timeline;
        let owners = tasks.iter().map(|task| Some(task.call));
        let groups = tasks_of_call.get_or_init(|| Groups::new(calls.len(), owners));
        groups.of(self.row_id).iter().map(|&task| Task::new(self.timeline, task))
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

    /// Whether a clean exit of its process cut any of its work short.
    #[must_use]
    pub fn is_cut_short(self) -> bool {
        self.row().is_cut_short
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

impl<'a> Task<'a> {
    pub(super) fn row(self) -> &'a TaskRow {
        &self.timeline.tasks[self.row_id]
    }

    pub(super) fn runs(self) -> &'a [RunRow] {
        let runs = &self.row().runs;
        &self.timeline.runs[runs.start as usize..runs.end as usize]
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
        self.runs().iter().filter_map(|run| Some(Range::new(self.timeline, run.span?)))
    }

    /// The thread of its run, or of each poll.
    pub fn threads(self) -> impl ExactSizeIterator<Item = Thread<'a>> + Clone {
        self.runs().iter().map(|run| Thread::new(self.timeline, run.track))
    }

    /// The same as [`runs_on_threads`](Self::runs_on_threads), cut where time was stolen.
    #[doc(hidden)]
    pub fn stretches(self) -> impl Iterator<Item = (Thread<'a>, u64, u64)> + Clone {
        self.ended_runs().flat_map(move |(run, (mut reached, end))| {
            let thread = Thread::new(self.timeline, run.track);
            let gaps = self.thefts(run.track, run.start, run.end).chain([(end, end)]);
            gaps.map(move |(from, to)| (thread, std::mem::replace(&mut reached, to), from))
        })
    }

    /// The thread, start and end of its run or of each poll that ended, hidden by a filter or not.
    #[doc(hidden)]
    pub fn runs_on_threads(self) -> impl Iterator<Item = (Thread<'a>, u64, u64)> + Clone {
        self.ended_runs()
            .map(|(run, (start, end))| (Thread::new(self.timeline, run.track), start, end))
    }

    /// Each with its times in the window.
    fn ended_runs(self) -> impl Iterator<Item = (&'a RunRow, (u64, u64))> + Clone {
        let ended = self.runs().iter().filter(|run| run.end != OPEN);
        ended.filter_map(|run| Some((run, self.timeline.window.cut(run.start, run.end)?)))
    }

    fn thefts(
        self,
        track: TrackId,
        start: u64,
        end: u64,
    ) -> impl Iterator<Item = (u64, u64)> + Clone + use<'a> {
        self.timeline.thefts_in(track, Some(self.row().call), start, end)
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
    pub fn queue_wait(self) -> Option<Duration> {
        Some(self.start() - self.submitted()?)
    }

    /// The time in which its thread, waiting inside it, ran tasks of other calls, as a worker does in
    /// rayon's `join` or `yield_now`.
    #[must_use]
    pub fn stolen(self) -> Duration {
        let thefts = self.runs().iter().flat_map(|run| self.thefts(run.track, run.start, run.end));
        Duration::from_nanos(thefts.map(|(start, end)| end - start).sum())
    }

    /// How long it was kept from running: its [wait in the queue](Self::queue_wait), and the time
    /// [stolen](Self::stolen) from it.
    #[must_use]
    pub fn wait(self) -> Option<Duration> {
        Some(self.queue_wait()? + self.stolen())
    }

    /// The time from its start to its end, less what was [stolen](Self::stolen).
    #[must_use]
    pub fn duration(self) -> Option<Duration> {
        Some(self.end()?.saturating_sub(self.start() + self.stolen()))
    }

    /// Whether it ends only because its process exited, cleanly, while it was running or pending.
    #[must_use]
    pub fn is_cut_short(self) -> bool {
        self.row().is_cut_short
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

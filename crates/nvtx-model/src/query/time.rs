//! Where a range's or task's time went: to itself, to others, or to waiting.

use std::time::Duration;

use super::views::{Range, Task, Thread};
use crate::cover::Cover;
use crate::event::{RangeKind, reserved};
use crate::tables::{CpuTime, OPEN, RunRow, Shape, SpanRow, look_up};

impl Thread<'_> {
    /// Where its time between two instants went; `None` if its CPU clock is not known there. `hint`
    /// begins as 0, and speeds up the next call if that is about a time nearby.
    #[doc(hidden)]
    #[inline]
    pub fn cpu_between(self, start: u64, end: u64, hint: &mut usize) -> Option<CpuTime> {
        self.timeline.threads[self.row_id].clock.between(start, end, hint)
    }
}

impl<'a> Range<'a> {
    /// The part of its duration in which its thread, waiting inside it, ran tasks of other calls.
    /// That time is theirs, and statistics leave it out.
    #[must_use]
    pub fn stolen(self) -> Duration {
        Duration::from_nanos(self.thefts().map(|(start, end)| end - start).sum())
    }

    /// A quick way to know that it has no [`stolen`](Self::stolen) time.
    #[doc(hidden)]
    #[inline]
    pub fn may_be_stolen_from(self) -> bool {
        !self.timeline.thefts.is_empty() && self.row.call.is_some()
    }

    /// The intervals of its [`stolen`](Self::stolen) time, in order.
    #[doc(hidden)]
    #[inline]
    pub fn thefts(self) -> impl Iterator<Item = (u64, u64)> + Clone {
        self.thefts_between(self.row.start, self.row.end)
    }

    /// Those of them that lie between two times.
    #[doc(hidden)]
    #[inline]
    pub fn thefts_between(self, start: u64, end: u64) -> impl Iterator<Item = (u64, u64)> + Clone {
        let SpanRow { track, call, .. } = *self.row;
        let end = end.min(self.row.end);
        let call = call.filter(|_| self.site.shape == Shape::PushPop);
        self.timeline.thefts_in(track, call, start, end)
    }

    /// Its own time; `None` if it never closed.
    ///
    /// For a pushed range, that is the time in which no later pushed range was open on its thread.
    /// For a start/end range, it is the time in which no range inside it was open. What a start/end
    /// range inside it leaves running does not count, which keeps the work linear. Time that was
    /// [stolen](Self::stolen) or [awaited](Self::awaited) is left out.
    #[must_use]
    pub fn exclusive(self) -> Option<Duration> {
        self.end()?;
        Some(Duration::from_nanos(self.own_and_awaited().0))
    }

    /// The time in which it did nothing but wait for tasks that were submitted in it, or for those of
    /// the call that it opened. For a pushed range, that is known only from CPU time.
    #[must_use]
    pub fn awaited(self) -> Duration {
        Duration::from_nanos(self.end().map_or(0, |_| self.own_and_awaited().1))
    }

    fn own_and_awaited(self) -> (u64, u64) {
        let SpanRow { start, end, innermost, .. } = *self.row;
        if self.kind() == RangeKind::PushPop {
            return (innermost, look_up(&self.timeline.awaited, self.row_id).unwrap_or(0));
        }
        // What it awaits begins inside one of its polls, and outlasts that.
        let (mut inside, mut next): (Vec<_>, _) = (self.children().collect(), 0);
        while let Some(&range) = inside.get(next) {
            if range.kind() == RangeKind::PushPop {
                inside.extend(range.children());
            }
            next += 1;
        }
        let Some((start, end)) = self.timeline.window.cut(start, end) else { return (0, 0) };
        let uncovered = |intervals: &mut Vec<(u64, u64)>| {
            intervals.sort_unstable();
            let mut cover = Cover::starting_at(start);
            end - start
                - intervals.iter().map(|&(from, to)| cover.add(from, to.min(end))).sum::<u64>()
        };
        let mut intervals =
            Vec::from_iter(inside.iter().map(|range| (range.row.start, range.row.end)));
        let alone = uncovered(&mut intervals);
        let tasks =
            inside.iter().filter(|range| !range.is_further_poll()).filter_map(|range| range.task());
        if tasks.clone().next().is_none() {
            return (alone, 0);
        }
        // It works in its polls, also while tasks are outstanding.
        intervals.extend(self.polls().iter().map(|poll| (poll.start, poll.end)));
        let suspended = uncovered(&mut intervals);
        intervals.extend(tasks.map(Task::outstanding));
        let awaited = suspended - uncovered(&mut intervals);
        (alone - awaited, awaited)
    }

    /// Whether it is a start/end range of which the timeline has no poll.
    #[doc(hidden)]
    pub fn lacks_polls(self) -> bool {
        self.kind() == RangeKind::StartEnd && self.polls().is_empty()
    }

    fn polls(self) -> &'a [RunRow] {
        let polls = &self.timeline.polls;
        let rest = &polls[polls.partition_point(|poll| poll.span < Some(self.row_id))..];
        &rest[..rest.iter().take_while(|poll| poll.span == Some(self.row_id)).count()]
    }

    /// Its time on a CPU; `None` if the trace does not say, or it never closed.
    ///
    /// For a pushed range that is its thread's, with that of the ranges inside it there, and without
    /// what was [stolen](Self::stolen). For an async range it is that of its polls.
    #[must_use]
    pub fn cpu_time(self) -> Option<Duration> {
        self.cpu().map(|time| Duration::from_nanos(time.cpu))
    }

    /// Likewise the time in which it was ready to run, but had no CPU.
    #[must_use]
    pub fn preempted(self) -> Option<Duration> {
        self.cpu()?.preempted.map(Duration::from_nanos)
    }

    /// Both of those.
    #[doc(hidden)]
    pub fn cpu(self) -> Option<CpuTime> {
        let SpanRow { start, end, .. } = *self.row;
        let (window, mut hint) = (&self.timeline.window, 0);
        if end == OPEN {
            return None;
        } else if self.kind() == RangeKind::StartEnd && self.given_cpu().is_none() {
            let polls = self.polls().iter().map(|poll| match window.cut(poll.start, poll.end) {
                Some((from, to)) => {
                    self.timeline.threads[poll.track].clock.between(from, to, &mut hint)
                }
                None => Some(CpuTime::ZERO),
            });
            return polls.reduce(CpuTime::add)?;
        }
        let Some((mut reached, end)) = window.cut(start, end) else { return Some(CpuTime::ZERO) };
        if self.given_cpu().is_some() {
            return self.cpu_within(reached, end, &mut hint);
        }
        let stretches = self
            .thefts()
            .chain([(end, end)])
            .map(|(from, to)| (std::mem::replace(&mut reached, to), from));
        stretches.map(|(from, to)| self.cpu_within(from, to, &mut hint)).reduce(CpuTime::add)?
    }

    /// That of a part of a pushed range, with a hint as for [`Thread::cpu_between`].
    #[doc(hidden)]
    #[inline]
    pub fn cpu_within(self, start: u64, end: u64, hint: &mut usize) -> Option<CpuTime> {
        if let Some(given) = self.given_cpu() {
            let share = match self.row.end - self.row.start {
                0 => 1.0,
                whole => (end - start) as f64 / whole as f64,
            };
            return Some(CpuTime { cpu: (given.cpu as f64 * share + 0.5) as u64, ..given });
        }
        on_thread(self.thread(), start, end, self.is_cut_short(), hint)
    }

    #[inline]
    fn given_cpu(self) -> Option<CpuTime> {
        let given = self
            .site
            .has_cpu
            .then(|| self.all_fields().find(|&(name, _)| name == reserved::CPU))??;
        Some(CpuTime { cpu: given.1.as_u64()?, preempted: None })
    }
}

/// What an exit cut short has the time up to its thread's last reading, since there is no later one.
#[inline]
fn on_thread(
    thread: Thread<'_>,
    start: u64,
    end: u64,
    is_cut_short: bool,
    hint: &mut usize,
) -> Option<CpuTime> {
    let clock = &thread.timeline.threads[thread.row_id].clock;
    let last = if is_cut_short { clock.end() } else { OPEN };
    clock.between(start.min(last), end.min(last), hint)
}

impl Task<'_> {
    /// From when it was wrapped to when it ended.
    fn outstanding(self) -> (u64, u64) {
        (self.row().submit.map_or(self.runs()[0].start, |(time, _)| time), self.row().end)
    }

    /// The time on a CPU of its run or polls; `None` if the trace does not say.
    #[must_use]
    pub fn cpu_time(self) -> Option<Duration> {
        let of_stretches =
            self.stretches().map(|(thread, start, end)| self.cpu_within(thread, start, end));
        of_stretches.reduce(CpuTime::add)?.map(|time| Duration::from_nanos(time.cpu))
    }

    /// That of a part of one of its [stretches](Self::stretches).
    #[doc(hidden)]
    pub fn cpu_within(self, thread: Thread<'_>, start: u64, end: u64) -> Option<CpuTime> {
        on_thread(thread, start, end, self.is_cut_short(), &mut 0).or_else(|| {
            let runs = self.runs();
            let run = runs[..runs.partition_point(|run| run.start <= start)].last()?;
            Range::new(self.timeline, run.span?).cpu_within(start, end, &mut 0)
        })
    }
}

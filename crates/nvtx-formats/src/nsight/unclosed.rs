//! Finds the ranges that never closed. Nsight gives them an end all the same, on the system's clock.
//!
//! A start/end range gets the time at which the capture stopped. Pushed ranges get that of their
//! process's last push or pop, and their starts are on that clock too. So of either kind, only those
//! of a process that end last can be unclosed, and they are held back until all rows are read.

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use nvtx_model::{Label, Point, RangeKind, Spans, Time};

use super::session::Clock;

/// An event can be this much later than the capture's end.
const SLACK: Time = 100_000_000;
/// Where no table says when the capture ended, a silence of this length is taken for the uptime.
const LEAST_UPTIME: Time = 60_000_000_000;

#[derive(Clone, Copy)]
pub(super) struct Range {
    pub rowid: i64,
    pub label: Label,
    pub start: Point,
    pub end: Point,
}

#[derive(Default)]
struct Process {
    /// Of either kind, those that end last so far.
    pushed: Vec<Range>,
    started: Vec<Range>,
    /// The last end of the other pushed ranges, and the last time of any other event.
    last_pop: Option<Time>,
    latest: Option<Time>,
}

impl Process {
    fn close(&mut self, kind: RangeKind, range: Range, spans: &mut Spans) {
        self.latest = self.latest.max(Some(range.end.time));
        if kind == RangeKind::PushPop {
            self.last_pop = self.last_pop.max(Some(range.end.time));
            spans.pushed(range.label, range.start, Some(range.end));
        } else {
            spans.started(range.label, range.start, Some(range.end));
        }
    }

    fn held(&mut self, kind: RangeKind) -> &mut Vec<Range> {
        if kind == RangeKind::PushPop { &mut self.pushed } else { &mut self.started }
    }

    fn pushed_are_unclosed(&self, end: Option<Time>, uptime: Option<Time>) -> bool {
        let Some(last) = self.pushed.first().map(|range| range.end.time) else { return false };
        let starts = || self.pushed.iter().map(|range| range.start.time);
        let ends_in_push = starts().any(|start| start == last);
        match (end, uptime.map(|uptime| last.saturating_sub(uptime))) {
            (Some(end), _) if last > end.saturating_add(SLACK) => true,
            // The capture was longer than the uptime, so both clocks give times within it.
            (_, Some(last)) => {
                self.last_pop == Some(last) || ends_in_push && self.last_pop <= Some(last)
            }
            (Some(_), None) => false,
            (None, None) if self.latest.is_none() => ends_in_push,
            (None, None) => {
                (ends_in_push || self.last_pop.is_some())
                    && starts().all(|start| self.is_far(start))
            }
        }
    }

    fn is_far(&self, time: Time) -> bool {
        self.latest.is_some_and(|latest| time.saturating_sub(latest) > LEAST_UPTIME)
    }
}

/// Takes each process's ranges, and knows when its last event was.
#[derive(Default)]
pub(super) struct Processes {
    all: IndexMap<u32, Process, RandomState>,
    recent: usize,
}

impl Processes {
    #[inline]
    fn get(&mut self, pid: u32) -> &mut Process {
        if self.all.get_index(self.recent).is_none_or(|(&recent, _)| recent != pid) {
            let entry = self.all.entry(pid);
            self.recent = entry.index();
            entry.or_default();
        }
        &mut self.all[self.recent]
    }

    /// Notes a time that is on the events' own clock.
    pub(super) fn see(&mut self, at: Point) {
        let process = self.get(at.thread.pid);
        process.latest = process.latest.max(Some(at.time));
    }

    #[inline]
    pub(super) fn add(&mut self, kind: RangeKind, range: Range, clock: Clock, spans: &mut Spans) {
        let is_early = clock.on_system.is_some_and(|[begin, end]| match kind {
            RangeKind::PushPop => range.start.time < begin,
            RangeKind::StartEnd => range.end.time < end,
        });
        if kind == RangeKind::StartEnd {
            self.see(range.start);
        }
        let process = self.get(range.start.thread.pid);
        let last = process.held(kind).first().map(|held| held.end.time);
        if is_early || Some(range.end.time) < last {
            return process.close(kind, range, spans);
        }
        if Some(range.end.time) > last {
            while let Some(earlier) = process.held(kind).pop() {
                process.close(kind, earlier, spans);
            }
        }
        process.held(kind).push(range);
    }

    /// Takes in what another part of the table showed, and returns the rows that it held back.
    pub(super) fn append(&mut self, other: Self) -> Vec<i64> {
        let mut rowids = Vec::new();
        for (pid, Process { pushed, started, last_pop, latest }) in other.all {
            let own = self.get(pid);
            (own.last_pop, own.latest) = (own.last_pop.max(last_pop), own.latest.max(latest));
            rowids.extend(pushed.iter().chain(&started).map(|range| range.rowid));
        }
        rowids
    }

    /// Adds the ranges that were held back. Returns whether the export left them to be guessed.
    pub(super) fn settle(&mut self, clock: Clock, spans: &mut Spans) -> bool {
        // Events after the end mean that times were shifted, and that no table says by how much.
        let latest = self.all.values().filter_map(|process| process.latest).max();
        let end = clock.end.filter(|end| latest <= Some(end.saturating_add(SLACK)));
        let known = end.and(clock.on_system).map(|[begin, _]| begin.saturating_sub(clock.begin));
        let is_guess = end.is_none()
            && self.all.values().any(|process| process.pushed.len() + process.started.len() > 0);

        let mut uptime = known;
        let mut verdicts = Vec::new();
        for process in self.all.values() {
            let stop =
                process.started.first().map(|range| range.end.time).filter(|&last| match end {
                    _ if clock.on_system.is_some() => true,
                    Some(end) => last > end.saturating_add(SLACK),
                    None => process.is_far(last),
                });
            let last = process.pushed.first().filter(|_| process.pushed_are_unclosed(end, known));
            // Each is the uptime, or above it by as long as the last push came after the last pop.
            let bounds = [stop.zip(end), last.map(|range| range.end.time).zip(process.last_pop)];
            let bounds =
                bounds.into_iter().flatten().map(|(system, own)| system.saturating_sub(own));
            uptime = known.or(bounds.chain(uptime).min());
            verdicts.push([last.is_some(), stop.is_some()]);
        }
        for (process, verdict) in self.all.values_mut().zip(verdicts) {
            let last = process.pushed.first().map_or(0, |range| range.end.time);
            let uptime =
                uptime.unwrap_or(last.saturating_sub(process.latest.unwrap_or(clock.begin)));
            for (kind, is_unclosed) in
                [RangeKind::PushPop, RangeKind::StartEnd].into_iter().zip(verdict)
            {
                for mut range in std::mem::take(process.held(kind)) {
                    if !is_unclosed {
                        process.close(kind, range, spans);
                    } else if kind == RangeKind::StartEnd {
                        spans.started(range.label, range.start, None);
                    } else {
                        range.start.time = range.start.time.saturating_sub(uptime).max(clock.begin);
                        process.latest = process.latest.max(Some(range.start.time));
                        spans.pushed(range.label, range.start, None);
                    }
                }
            }
        }
        is_guess
    }

    /// Each process's id, and the time of its last event.
    pub(super) fn latest(&self) -> impl Iterator<Item = (u32, Time)> {
        self.all.iter().filter_map(|(&pid, process)| Some((pid, process.latest?)))
    }
}

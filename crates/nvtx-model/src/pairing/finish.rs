//! Resolves what had to wait for the last event.

use foldhash::HashMap;

use super::context::JobId;
use super::late::Target;
use super::sort::sort_tables;
use super::threads::Threads;
use super::{autograd, calls, launches, parents, thefts, waits};
use crate::tables::{Id, OPEN, Timeline};

/// By process id, the time at which a clean exit ends what is still open.
#[derive(Debug, Default)]
pub(super) struct Exits(HashMap<u32, u64>);

impl Exits {
    /// Also takes each thread of those processes on to that time.
    pub(super) fn of(Threads { timeline, states, .. }: &mut Threads) -> Self {
        // Where events are missing, a range may have closed long before.
        let is_whole = timeline.faults.lost == 0 && !timeline.is_cut_off;
        let endings =
            timeline.sources.iter().filter_map(|(&pid, source)| Some((pid, source.ending?)));
        let clean = endings.filter(|(_, (_, ending))| is_whole && ending.is_clean());
        let mut times: HashMap<_, _> =
            clean.map(|(pid, (time, _))| (pid, time.min(OPEN - 1))).collect();
        // Other threads run on while one exits.
        for state in &*states {
            times.entry(state.id.pid).and_modify(|time| *time = state.now.max(*time));
        }
        for state in states {
            if let Some(&time) = times.get(&state.id.pid) {
                state.now = time;
                state.credit_innermost(&mut timeline.spans);
            }
        }
        Self(times)
    }

    pub(super) fn time(&self, pid: u32) -> u64 {
        self.0.get(&pid).copied().unwrap_or(OPEN)
    }
}

pub(super) fn finish(mut threads: Threads, exits: &Exits) -> Timeline {
    end_spans(&mut threads, exits);
    relate(threads, exits)
}

/// Finds how spans that have their ends stand to each other, and sorts the tables.
pub(super) fn relate(mut threads: Threads, exits: &Exits) -> Timeline {
    threads.links.forget_ids();
    parents::resolve(&mut threads);
    time_runs(&mut threads, exits);
    give_late_values(&mut threads);

    let Threads { mut timeline, mut sites, mut links, .. } = threads;
    waits::gather_polls(&mut timeline, &links);
    thefts::find(&mut timeline, &mut links);
    calls::gather_tasks(&mut timeline, &mut sites, links, |pid| exits.time(pid));
    sites.finish(&mut timeline);
    calls::measure(&mut timeline);
    sort_tables(&mut timeline);
    waits::discount(&mut timeline);

    let (mut unclosed, mut last) = (0, 0);
    for span in &timeline.spans {
        unclosed += u64::from(span.end == OPEN);
        last = last.max(if span.end == OPEN { span.start } else { span.end });
    }
    timeline.faults.unclosed = unclosed;
    timeline.extent = (timeline.spans.first().map_or(0, |span| span.start), last);
    launches::finish(&mut timeline);
    autograd::resolve(&mut timeline);
    timeline
}

/// Ends the spans that were continued, or that their process's exit ends.
pub(super) fn end_spans(Threads { timeline, sites, continued, .. }: &mut Threads, exits: &Exits) {
    continued.sort_unstable();
    for &(sequel, span) in &*continued {
        let spans = &mut timeline.spans;
        spans[span].end = spans[sequel].end;
        // Sorting drops what never started.
        (spans[sequel].start, spans[sequel].end, spans[sequel].call) = (OPEN, 0, None);
    }
    let spans = if exits.0.is_empty() { &mut [][..] } else { &mut timeline.spans };
    for span in spans.iter_mut().filter(|span| span.end == OPEN) {
        span.end = exits.time(timeline.threads[span.track].id.pid);
        let is_cut_short = span.end != OPEN;
        sites.change(span, |site| site.is_cut_short = is_cut_short);
    }
}

/// A task's run takes its range's times, and an async range's polls are marked as such.
pub(super) fn time_runs(Threads { timeline, sites, links, .. }: &mut Threads, exits: &Exits) {
    for run in &mut links.runs {
        match run.row.span.map(|span| &mut timeline.spans[span]) {
            Some(span) if links.jobs[run.job].async_span.is_some() => {
                sites.change(span, |site| site.is_poll = true)
            }
            Some(span) => (run.row.start, run.row.end) = (span.start, span.end),
            None if run.row.end == OPEN => {
                run.row.end = exits.time(timeline.threads[run.row.track].id.pid)
            }
            None => {}
        }
    }
}

fn give_late_values(Threads { timeline, sites, links, continued, .. }: &mut Threads) {
    let late = std::mem::take(&mut links.late);
    let async_spans = JobId::all(links.jobs.len()).map(|job| (job, links.jobs[job].async_span));
    let of_jobs = async_spans.chain(links.runs.iter().map(|run| (run.job, run.row.span)));
    let of_jobs = of_jobs.filter_map(|(job, span)| Some((Target::Job(job), span?)));
    let mut all = Vec::from_iter(late.values(of_jobs, continued));
    all.sort_by_key(|&(span, time, _)| (span, time));
    for values in all.chunk_by(|a, b| a.0 == b.0) {
        sites.amend(timeline, values[0].0, values.iter().map(|&(.., field)| field));
    }
}

//! Tells a parent that waits for its tasks from one that works.

use std::ops::Range;

use super::links::Links;
use crate::cover::Cover;
use crate::tables::{Id, OPEN, RunRow, Shape, SpanId, SpanRow, Timeline};

fn has_clocks(timeline: &Timeline) -> bool {
    timeline.threads.iter().any(|thread| !thread.clock.is_empty())
}

/// Keeps the polls of async ranges, if anything will ask for them.
pub(super) fn gather_polls(timeline: &mut Timeline, links: &Links) {
    if has_clocks(timeline) || links.jobs.iter().any(|job| !job.is_async()) {
        let ended = links.runs.iter().filter(|run| run.row.end != OPEN);
        let polls = ended.map(|run| RunRow { span: links.jobs[run.job].async_span, ..run.row });
        timeline.polls = polls.filter(|poll| poll.span.is_some()).collect();
    }
}

/// An interval in which tasks of a range were outstanding.
type Wait = (SpanId, u64, u64);

/// A thread's pushed ranges from the outermost that has waits on.
#[derive(Clone, Default)]
struct Sweep {
    /// Each one's end, and the places of its waits that are still to come.
    stack: Vec<(u64, Range<usize>)>,
    reached: u64,
    hint: usize,
}

/// Takes from a pushed range's own time that in which it was blocked while tasks were outstanding: those
/// submitted in it and, for a call's range, all of that call.
pub(super) fn discount(timeline: &mut Timeline) {
    if timeline.tasks.is_empty() || !has_clocks(timeline) {
        return;
    }
    let waits = waits(timeline);
    let mut blocked = vec![0; waits.len()];
    let mut advance = |sweep: &mut Sweep, track: usize, time: u64| {
        while let Some((end, own)) = sweep.stack.last_mut() {
            let until = time.min(*end).max(sweep.reached);
            for place in own.clone().take_while(|&place| waits[place].1 < until) {
                let (from, to) = (waits[place].1.max(sweep.reached), waits[place].2.min(until));
                if from < to {
                    blocked[place] +=
                        timeline.threads[track].clock.blocked(from, to, &mut sweep.hint);
                }
                own.start = place + usize::from(waits[place].2 <= until);
            }
            sweep.reached = until;
            if sweep.stack.pop_if(|(end, _)| *end <= time).is_none() {
                break;
            }
        }
        sweep.reached = time;
    };
    let (mut sweeps, mut next) = (vec![Sweep::default(); timeline.threads.len()], 0);
    for (id, span) in SpanId::all(timeline.spans.len()).zip(&timeline.spans) {
        let (first, sweep) = (next, &mut sweeps[span.track.get()]);
        next += waits[first..].iter().take_while(|wait| wait.0 == id).count();
        if (first < next || !sweep.stack.is_empty())
            && timeline.sites[span.site].shape == Shape::PushPop
        {
            advance(sweep, span.track.get(), span.start);
            sweep.stack.push((span.end, first..next));
        }
    }
    sweeps.iter_mut().enumerate().for_each(|(track, sweep)| advance(sweep, track, OPEN));

    let mut blocked = blocked.into_iter();
    for own in waits.chunk_by(|a, b| a.0 == b.0) {
        let span = &mut timeline.spans[own[0].0];
        let mut awaited = blocked.by_ref().take(own.len()).sum::<u64>();
        // Whoever adds the parts of a range up takes it off their sum.
        if !timeline.sites[span.site].has_seam {
            awaited = awaited.min(span.innermost);
            span.innermost -= awaited;
        }
        timeline.awaited.extend((awaited > 0).then_some((own[0].0, awaited)));
    }
}

/// By range and time, apart from each other and from the time that was stolen.
fn waits(timeline: &Timeline) -> Vec<Wait> {
    let mut outstanding: Vec<Wait> = Vec::new();
    for task in &timeline.tasks {
        let runs = &timeline.runs[task.runs.start as usize..task.runs.end as usize];
        let call = timeline.calls[task.call].span;
        let parent =
            runs.iter().find_map(|run| run.span).and_then(|span| timeline.spans[span].parent);
        let since = task.submit.map_or(runs[0].start, |(time, _)| time);
        for owner in call.into_iter().chain(parent.filter(|_| parent != call)) {
            match outstanding.last_mut() {
                Some((own, from, to)) if *own == owner && (*from..=*to).contains(&since) => {
                    *to = task.end.max(*to)
                }
                _ => outstanding.push((owner, since, task.end)),
            }
        }
    }
    outstanding.sort_unstable();

    let mut waits = Vec::new();
    for tasks in outstanding.chunk_by(|a, b| a.0 == b.0) {
        let (owner, SpanRow { track, call, site, start, end, .. }) =
            (tasks[0].0, timeline.spans[tasks[0].0]);
        let is_pushed = end != OPEN && timeline.sites[site].shape == Shape::PushPop;
        let Some((first, last)) = timeline.window.cut(start, end).filter(|_| is_pushed) else {
            continue;
        };
        let mut thefts = timeline.thefts_in(track, call, start, end).peekable();
        let mut cover = Cover::starting_at(first);
        let mut add = |cover: &mut Cover<u64>, from: u64, to: u64| {
            let new = cover.add(from, to.min(last));
            waits.extend((new > 0).then(|| (owner, cover.reached() - new, cover.reached())));
        };
        for &(_, from, to) in tasks {
            while let Some((stolen, returned)) = thefts.next_if(|&(stolen, _)| stolen < to) {
                add(&mut cover, from, stolen);
                cover.add(stolen, returned);
            }
            add(&mut cover, from, to);
        }
    }
    waits
}

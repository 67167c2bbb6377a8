//! Tells a parent that waits for its tasks from one that works.

use foldhash::HashMap;

use super::links::Links;
use crate::cover::Cover;
use crate::tables::{CpuTime, Id, OPEN, Polled, Shape, SpanId, SpanRow, Timeline, TrackId};

fn has_clocks(timeline: &Timeline) -> bool {
    timeline.threads.iter().any(|thread| !thread.clock.is_empty())
}

/// Adds up the polls of each async range, which have no table of their own.
pub(super) fn add_up_polls(timeline: &mut Timeline, links: &Links) {
    if !has_clocks(timeline) && links.jobs.iter().all(|job| job.is_async()) {
        return;
    }
    let mut polled: HashMap<SpanId, Polled> = HashMap::default();
    let mut hints = vec![0; timeline.threads.len()];
    for run in links.runs.iter().filter(|run| run.row.end != OPEN) {
        let (Some(span), row) = (links.jobs[run.job].async_span, run.row) else { continue };
        let cpu = timeline.threads[row.track].clock.between(
            row.start,
            row.end,
            &mut hints[row.track.get()],
        );
        let sum = polled.entry(span).or_insert(Polled { wall: 0, cpu: Some(CpuTime::ZERO) });
        *sum = Polled {
            wall: sum.wall.saturating_add(row.end - row.start),
            cpu: CpuTime::add(sum.cpu, cpu),
        };
    }
    timeline.polled = polled.into_iter().collect();
}

/// Takes from a pushed range's own time that in which it was blocked while tasks were outstanding: those
/// submitted in it and, for a call's range, all of that call.
pub(super) fn discount(timeline: &mut Timeline) {
    if timeline.tasks.is_empty() || !has_clocks(timeline) {
        return;
    }
    let blocked = |track: TrackId, start: u64, end: u64| {
        let time = timeline.threads[track].clock.between(start, end, &mut 0);
        time.map_or(0, |time| end - start - time.cpu - time.preempted.unwrap_or(0))
    };
    let is_pushed =
        |span: &SpanRow| span.end != OPEN && timeline.sites[span.site].shape == Shape::PushPop;
    let mut outstanding = Vec::new();
    for task in &timeline.tasks {
        let first = timeline.runs[task.runs.start as usize];
        let (call, parent) = (
            timeline.calls[task.call].span,
            first.span.and_then(|span| timeline.spans[span].parent),
        );
        for owner in call.into_iter().chain(parent.filter(|_| parent != call)) {
            outstanding.push((owner, task.submit.map_or(first.start, |(time, _)| time), task.end));
        }
    }
    outstanding.sort_unstable();

    // For each such range: how long it was blocked meanwhile, and how long it was blocked itself.
    let mut waits: HashMap<SpanId, (u64, u64)> = HashMap::default();
    for tasks in outstanding
        .chunk_by(|a, b| a.0 == b.0)
        .filter(|tasks| is_pushed(&timeline.spans[tasks[0].0]))
    {
        let SpanRow { track, call, start, end, .. } = timeline.spans[tasks[0].0];
        let mut cover = Cover::starting_at(start);
        let fresh = tasks.iter().map(|&(_, from, to)| (cover.add(from, to.min(end)), to.min(end)));
        let meanwhile =
            fresh.filter(|&(new, _)| new > 0).map(|(new, to)| blocked(track, to - new, to)).sum();
        let stolen: u64 = timeline
            .thefts_in(track, call, start, end)
            .map(|(from, to)| blocked(track, from, to))
            .sum();
        if meanwhile > 0 {
            waits
                .insert(tasks[0].0, (meanwhile, blocked(track, start, end).saturating_sub(stolen)));
        }
    }
    for span in timeline.spans.iter().filter(|span| is_pushed(span)) {
        let Some(parent) = span.parent.filter(|&parent| timeline.spans[parent].track == span.track)
        else {
            continue;
        };
        if let Some((_, own)) =
            waits.get_mut(&parent).filter(|_| span.end <= timeline.spans[parent].end)
        {
            *own = own.saturating_sub(blocked(span.track, span.start, span.end));
        }
    }
    for (span, (meanwhile, own)) in waits {
        let awaited = meanwhile.min(own).min(timeline.spans[span].innermost);
        timeline.spans[span].innermost -= awaited;
        timeline.awaited.push((span, awaited));
    }
    timeline.awaited.sort_unstable();
}

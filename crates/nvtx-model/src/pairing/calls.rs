//! Makes tasks of runs, and finds when each call began and ended.

use nvtx_protocol::{Payload, link};

use super::links::Links;
use super::sites::Sites;
use crate::tables::{CallId, Id, OPEN, SiteRow, TaskId, TaskRow, Timeline};

/// A closure is a task each time it runs; a future is one task over all its polls. `exit_of` gives,
/// for a process id, the time that ends what is still open.
pub(super) fn gather_tasks(
    timeline: &mut Timeline,
    sites: &mut Sites,
    links: Links,
    exit_of: impl Fn(u32) -> u64,
) {
    let (jobs, mut runs, seams) = links.into_runs();
    runs.retain(|run| !jobs[run.job].is_async() && jobs[run.job].call.is_some());
    runs.sort_unstable_by_key(|run| (run.job, run.row.start, run.row.span));

    let mut first = 0;
    for group in runs.chunk_by(|a, b| a.job == b.job && jobs[a.job].is_future()) {
        let (job, last) = (&jobs[group[0].job], group[group.len() - 1].row);
        let Some(call) = job.call else { continue };
        let exit = || exit_of(timeline.threads[last.track].id.pid);
        let (end, was_open) = match if job.is_future() { last.end.max(job.done) } else { last.end }
        {
            OPEN => (exit(), true),
            end => (end, false),
        };
        let is_cut_short = match last.span {
            _ if was_open => end != OPEN,
            Some(span) => sites.of(&timeline.spans[span]).is_cut_short,
            None => end == exit(),
        };
        let index = Payload::U64(job.id.call().into());
        for (place, span) in group.iter().filter_map(|run| run.row.span).enumerate() {
            let span = &mut timeline.spans[span];
            let is_default = !job.id.has(link::Id::OWN_PAYLOAD)
                && span.payload(sites.of(span), &timeline.values) == Some(index);
            sites.change(span, |site| {
                (site.is_task, site.is_later_poll, site.has_default_payload) =
                    (true, place > 0, is_default)
            });
        }
        let runs = first..first + group.len() as u32;
        first = runs.end;
        timeline.calls[call].is_carrier |= job.id.is_founder();
        // Until the tasks are sorted, one is known by the place of its first run.
        let place = TaskId::new(runs.start as usize);
        timeline.window.tasks.0.extend(seams.of(group[0].id).map(|seam| (place, seam)));
        timeline.tasks.push(TaskRow {
            call,
            submit: job.submit.map(|submit| (submit.time.min(group[0].row.start), submit.track)),
            runs,
            is_cut_short,
            end,
        });
    }
    drop(jobs);
    timeline.runs = runs.into_iter().map(|run| run.row).collect();
}

pub(super) fn measure(timeline: &mut Timeline) {
    let Timeline { spans, sites, calls, tasks, runs, .. } = timeline;
    if calls.is_empty() {
        return;
    }
    let mut extend = |call: CallId, start: u64, end: u64, is_cut_short: bool| {
        let call = &mut calls[call];
        (call.start, call.end) = (call.start.min(start), call.end.max(end));
        call.is_cut_short |= is_cut_short;
    };
    for task in tasks.iter() {
        let began = task.submit.map_or(runs[task.runs.start as usize].start, |(time, _)| time);
        extend(task.call, began, task.end, task.is_cut_short);
    }
    // An async function can outlive the call that it was made in.
    for span in spans.iter() {
        if let (Some(call), &SiteRow { is_cut_short, .. }) = (span.call, &sites[span.site]) {
            extend(call, span.start, span.end, is_cut_short);
        }
    }

    // Children before parents.
    let mut waiting = vec![0u32; calls.len()];
    calls.iter().filter_map(|call| call.parent).for_each(|parent| waiting[parent.get()] += 1);
    for (call, &children) in calls.iter_mut().zip(&waiting) {
        call.is_carrier &= children > 0 && call.span.is_none();
    }
    let mut ready: Vec<_> =
        CallId::all(calls.len()).filter(|call| waiting[call.get()] == 0).collect();
    while let Some(id) = ready.pop() {
        let call = &mut calls[id];
        if call.start == OPEN {
            call.start = call.end;
        }
        call.end = call.end.max(call.start);
        let call = *call;
        let Some(outer) = call.parent else { continue };
        let parent = &mut calls[outer];
        (parent.start, parent.end) = (parent.start.min(call.start), parent.end.max(call.end));
        parent.is_cut_short |= call.is_cut_short;
        if parent.is_carrier {
            calls[id].parent = None;
        }
        waiting[outer.get()] -= 1;
        if waiting[outer.get()] == 0 {
            ready.push(outer);
        }
    }
}

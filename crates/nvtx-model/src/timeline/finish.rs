//! Resolves what had to wait for the last event.

use nvtx_protocol::link::Id;

use super::Timeline;
use super::context::Scope;
use super::links::Links;
use super::rows::{Index, OPEN, TaskRow};
use super::sort::sort_tables;

pub(super) fn finish(mut timeline: Timeline, mut links: Links) -> Timeline {
    links.forget_ids();
    resolve_parents(&mut timeline, &links);
    // Only a link can give a row a parent that came after it.
    if !links.deferred.is_empty() {
        break_cycles(&mut timeline.rows, |row| &mut row.parent);
    }
    timeline.calls = std::mem::take(&mut links.calls);
    break_cycles(&mut timeline.calls, |call| &mut call.parent);
    gather_tasks(&mut timeline, links);
    measure_calls(&mut timeline);
    sort_tables(&mut timeline);

    let (mut unclosed, mut last) = (0, 0);
    for row in &timeline.rows {
        unclosed += u64::from(row.end == OPEN);
        last = last.max(if row.end == OPEN { row.start } else { row.end });
    }
    timeline.faults.unclosed = unclosed;
    timeline.span = timeline.rows.first().map(|row| (row.start, last));
    timeline
}

/// What a job's work is inside of.
fn scope_of_job(links: &Links, job: Index) -> Scope {
    let job = &links.jobs[job];
    if let Some(row) = job.async_row {
        return Scope::Row(row);
    }
    let Some(call) = job.call else { return Scope::Root };
    // A job wrapped on a worker may be inside any other call's work, so the place counts only if it
    // is in the job's own call. One without a range is not seen as current, but its parent is.
    let own = &links.calls[call];
    let expected = |current| current == Some(call) || own.row.is_none() && current == own.parent;
    match job.submit {
        Some(submit) if expected(submit.context.call) && submit.context.scope != Scope::Root => {
            submit.context.scope
        }
        _ => own.row.map_or(links.call_scopes[call], Scope::Row),
    }
}

fn resolve_parents(timeline: &mut Timeline, links: &Links) {
    let mut resolved: Vec<Option<Scope>> = vec![None; links.jobs.len()];
    let mut chain = Vec::new();
    for &(row, mut scope) in &links.deferred {
        if matches!(scope, Scope::Job(job) if links.jobs[job].is_hidden_task()) {
            timeline.in_hidden_task.push(row);
        }
        while let Scope::Job(job) = scope {
            // Setting it now ends a cycle, which only a corrupt file has.
            scope = resolved[job].replace(Scope::Root).unwrap_or_else(|| scope_of_job(links, job));
            chain.push(job);
        }
        chain.drain(..).for_each(|job| resolved[job] = Some(scope));
        match scope {
            Scope::Row(parent) => timeline.rows[row].parent = Some(parent),
            Scope::Capture(capture) => timeline.capture_of_root.push((row, capture)),
            Scope::Root | Scope::Job(_) => {}
        }
    }
}

/// Makes `table` a forest, whatever a corrupt file says, so that every walk upward ends.
fn break_cycles<T>(table: &mut [T], parent: impl Fn(&mut T) -> &mut Option<Index>) {
    // The walk that first reached each item.
    let mut reached_by: Vec<Option<Index>> = vec![None; table.len()];
    for walk in Index::all(table.len()) {
        let mut item = walk;
        while reached_by[item].is_none() {
            reached_by[item] = Some(walk);
            let link = parent(&mut table[item]);
            match *link {
                Some(next) if reached_by[next] == Some(walk) => *link = None,
                Some(next) => item = next,
                None => {}
            }
        }
    }
}

/// A closure is a task each time it runs; a future is one task over all its polls.
fn gather_tasks(timeline: &mut Timeline, links: Links) {
    let Links { jobs, mut runs, .. } = links;
    runs.retain_mut(|run| {
        let job = &jobs[run.job];
        if job.async_row.is_some() {
            timeline.polls.extend(run.row);
        } else if let Some(row) = run.row {
            (run.start, run.end) = (timeline.rows[row].start, timeline.rows[row].end);
        }
        !job.is_async() && job.call.is_some()
    });
    runs.sort_unstable_by_key(|run| (run.job, run.start, run.row));

    let mut first = 0;
    for group in runs.chunk_by(|a, b| a.job == b.job && jobs[a.job].is_future()) {
        let job = &jobs[group[0].job];
        let range = first..first + group.len() as u32;
        first = range.end;
        timeline.tasks.extend(job.call.map(|call| TaskRow {
            call,
            submit: job.submit.map(|submit| (submit.time.min(group[0].start), submit.thread)),
            runs: range,
            end: match group[group.len() - 1].end {
                last if job.is_future() => last.max(job.done),
                last => last,
            },
            has_own_payload: job.id.has(Id::OWN_PAYLOAD),
        }));
    }
    timeline.runs = runs;
}

fn measure_calls(timeline: &mut Timeline) {
    let Timeline { rows, calls, tasks, runs, .. } = timeline;
    if calls.is_empty() {
        return;
    }
    for task in tasks.iter() {
        let call = &mut calls[task.call];
        let began = task.submit.map_or(runs[task.runs.start as usize].start, |(time, _)| time);
        call.start = call.start.min(began);
        call.end = call.end.max(task.end);
    }
    // An async function can outlive the call that it was made in.
    for row in rows.iter() {
        if let Some(call) = row.call {
            let call = &mut calls[call];
            call.start = call.start.min(row.start);
            call.end = call.end.max(row.end);
        }
    }

    // Children before parents.
    let mut waiting = vec![0u32; calls.len()];
    calls.iter().filter_map(|call| call.parent).for_each(|parent| waiting[parent] += 1);
    let mut ready: Vec<Index> =
        Index::all(calls.len()).filter(|&call| waiting[call] == 0).collect();
    while let Some(index) = ready.pop() {
        let call = &mut calls[index];
        if call.start == OPEN {
            call.start = call.end;
        }
        call.end = call.end.max(call.start);
        let call = *call;
        if let Some(parent) = call.parent {
            calls[parent].start = calls[parent].start.min(call.start);
            calls[parent].end = calls[parent].end.max(call.end);
            waiting[parent] -= 1;
            if waiting[parent] == 0 {
                ready.push(parent);
            }
        }
    }
}

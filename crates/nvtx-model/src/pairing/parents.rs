//! Finds the parents that were not known when a span opened.

use super::context::{JobId, Scope};
use super::links::Links;
use super::threads::Threads;
use crate::tables::{CallId, CallRow, Id, SpanId, Timeline};

pub(super) fn resolve(threads: &mut Threads) {
    let Threads {
        timeline, links, sites, orphans, launches_in_jobs, continued, outlasting, ..
    } = threads;
    let Timeline { spans, calls, capture_of_root, gpu, .. } = timeline;
    let mut resolved: Vec<Option<Scope>> = vec![None; links.jobs.len()];
    let mut chain = Vec::new();
    let mut beyond_jobs = |mut scope| {
        while let Scope::Job(job) = scope {
            // Setting it now ends a cycle, which only a corrupt file has.
            let known = resolved[job.get()].replace(Scope::Root);
            scope = known.unwrap_or_else(|| scope_of_job(links, calls, job));
            chain.push(job);
        }
        chain.drain(..).for_each(|job| resolved[job.get()] = Some(scope));
        scope
    };
    for (place, scope) in std::mem::take(launches_in_jobs) {
        if let Scope::Span(span) = beyond_jobs(scope) {
            gpu.calls[place].span = Some(span);
        }
    }
    if !gpu.is_empty() {
        gpu.linked = links.jobs.iter().filter_map(|job| job.async_span).collect();
        gpu.linked.extend(continued.iter().map(|&(_, span)| span));
    }
    for &(span, scope) in &*orphans {
        if matches!(scope, Scope::Job(job) if links.jobs[job].is_hidden_task()) {
            sites.change(&mut spans[span], |site| site.in_hidden_task = true);
        }
        match beyond_jobs(scope) {
            Scope::Span(parent) => spans[span].parent = Some(parent),
            Scope::Capture(capture) => capture_of_root.push((span, capture)),
            Scope::Root | Scope::Job(_) => {}
        }
    }
    // Only an orphan can get a parent that came after it.
    if !std::mem::take(orphans).is_empty() {
        break_cycles::<SpanId>(spans, |span| &mut span.parent);
    }
    break_cycles::<CallId>(calls, |call| &mut call.parent);
    if !outlasting.is_empty() {
        outlasting.sort_unstable();
        leave_shorter_parents(timeline, links, outlasting);
    }
}

/// What a job's work is inside of.
fn scope_of_job(links: &Links, calls: &[CallRow], job: JobId) -> Scope {
    let job = &links.jobs[job];
    if let Some(span) = job.async_span {
        return Scope::Span(span);
    }
    let Some(call) = job.call else { return Scope::Root };
    // A job wrapped on a worker may be inside any other call's work, so the place counts only if it
    // is in the job's own call. One without a range is not seen as current, but its parent is.
    let own = &calls[call.get()];
    let expected = |current| current == Some(call) || own.span.is_none() && current == own.parent;
    match job.submit {
        Some(submit) if expected(submit.context.call) && submit.context.scope != Scope::Root => {
            submit.context.scope
        }
        _ => {
            own.span.map_or(links.call_contexts[call.get()].unwrap_or_default().scope, Scope::Span)
        }
    }
}

/// A range is not inside one that ends before it does, unless that is a run or poll of its work.
fn leave_shorter_parents(timeline: &mut Timeline, links: &Links, outlasting: &[SpanId]) {
    let Timeline { spans, capture_of_root, .. } = timeline;
    let runs = links.runs.iter().filter_map(|run| run.row.span);
    let work: foldhash::HashSet<_> =
        runs.chain(links.jobs.iter().filter_map(|job| job.async_span)).collect();
    let mut captures: foldhash::HashMap<_, _> = capture_of_root.drain(..).collect();
    for &span in outlasting {
        while let Some(parent) = spans[span].parent
            && spans[parent].end < spans[span].end
            && spans[parent].track == spans[span].track
            && !work.contains(&parent)
        {
            spans[span].parent = spans[parent].parent;
            if let Some(&capture) = captures.get(&parent) {
                captures.insert(span, capture);
            }
        }
    }
    capture_of_root.extend(captures);
}

/// Makes `table` a forest, whatever a corrupt file says, so that every walk upward ends.
fn break_cycles<I: Id>(table: &mut [I::Row], parent: impl Fn(&mut I::Row) -> &mut Option<I>) {
    // The walk that first reached each item.
    let mut reached_by: Vec<Option<I>> = vec![None; table.len()];
    for walk in I::all(table.len()) {
        let mut item = walk.get();
        while reached_by[item].is_none() {
            reached_by[item] = Some(walk);
            let link = parent(&mut table[item]);
            match link.map(I::get) {
                Some(next) if reached_by[next] == Some(walk) => *link = None,
                Some(next) => item = next,
                None => {}
            }
        }
    }
}

//! Picks, from every thread's events, those that one capture caused.
//!
//! An event belongs to whoever owns the innermost layer of its thread: a capture's own code, or a run
//! of a job. So a job that a waiting worker steals stays its own call's.

mod cause;
mod tracer;
mod verdicts;

use foldhash::{HashMap, HashSet};

use crate::event::{Event, EventKind};
use crate::tables::{Id, OPEN};
use cause::Cause;
use tracer::Tracer;
use verdicts::Verdicts;

/// Which events a capture owns.
#[derive(Debug)]
pub struct Ownership {
    /// One for each event.
    pub owned: Vec<bool>,
    /// Whether one of its tasks is running on another thread than the one that finishes it.
    pub has_running_tasks: bool,
    /// The names of the ranges that no capture caused, as far as is known, with their counts.
    pub outside: Vec<(String, u64)>,
}

impl Ownership {
    /// `events` are in order of time, and `capture` is the copy number of its `begin` marks.
    pub fn of<'a>(
        events: impl Iterator<Item = Event<&'a str>> + Clone,
        capture: u32,
        finishing_tid: Option<u32>,
    ) -> Self {
        let mut tracer = Tracer::new(capture);
        events.clone().for_each(|event| tracer.follow(&event));
        let causes = &tracer.causes;
        let (links, threads) =
            (&tracer.builder.threads.links, &tracer.builder.threads.timeline.threads);
        let verdicts = Verdicts::of(links, &tracer.began);

        let mut owned = vec![false; causes.len() + 1];
        for (place, &cause) in causes.iter().enumerate().rev() {
            owned[place] =
                if let Cause::Next = cause { owned[place + 1] } else { verdicts.owns(cause) };
        }
        owned.pop();
        keep_needed_names(events, &mut owned);
        let has_running_tasks = links.runs.iter().any(|run| {
            let is_elsewhere = Some(threads[run.row.track].id.tid) != finishing_tid;
            run.row.end == OPEN && is_elsewhere && verdicts.jobs[run.job.get()]
        });
        let mut outside = HashMap::<_, u64>::default();
        for &(name, _) in tracer.strays.iter().filter(|(_, cause)| !verdicts.owns(*cause)) {
            *outside.entry(name).or_default() += 1;
        }
        let outside = outside.into_iter().map(|(name, count)| (name.to_owned(), count));
        Self { owned, has_running_tasks, outside: outside.collect() }
    }
}

/// A thread or category may have been named by anybody, at any time, and its clock read.
fn keep_needed_names<'a>(events: impl Iterator<Item = Event<&'a str>> + Clone, owned: &mut [bool]) {
    let (mut threads, mut categories) = (HashSet::default(), HashSet::default());
    for (event, _) in events.clone().zip(&*owned).filter(|&(_, &owned)| owned) {
        threads.insert(event.thread.tid);
        if let EventKind::Push(attributes)
        | EventKind::Mark(attributes)
        | EventKind::Start { attributes, .. }
        | EventKind::Deferred { attributes, .. } = event.kind
            && attributes.category != 0
        {
            categories.insert((attributes.domain, attributes.category));
        }
    }
    for (event, owned) in events.zip(owned) {
        *owned |= match event.kind {
            EventKind::NameThread { tid, .. } | EventKind::OsThreadName { tid, .. } => {
                threads.contains(&tid)
            }
            EventKind::CpuClock { .. } => threads.contains(&event.thread.tid),
            EventKind::NameCategory { domain, category, .. } => {
                categories.contains(&(domain, category))
            }
            _ => false,
        };
    }
}

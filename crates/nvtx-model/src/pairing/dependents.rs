//! What each event stands or falls with, when some of a trace's ranges and marks are left out.

use foldhash::{HashMap, HashSet};

use super::builder::TimelineBuilder;
use super::context::{JobId, RunId, Scope, Work};
use super::finish::{self, Exits};
use super::late::Target;
use super::links::Subject;
use crate::event::{Event, EventKind, ThreadId};
use crate::tables::{Id, OPEN, SpanId, Timeline};

#[derive(Clone, Copy)]
enum Tie<'a> {
    Is(bool),
    Span(SpanId),
    Run(RunId),
    /// The job's runs and range; or, if it has none, the `bool`.
    Job(JobId, bool),
    Key(Target),
    /// A range or mark that was handed in afterwards, by its thread, start and name.
    Deferred(ThreadId, u64, &'a str),
}

/// Takes the events of a trace, in order of time.
#[derive(Default)]
pub(crate) struct Dependents<'a> {
    builder: TimelineBuilder,
    ties: Vec<Tie<'a>>,
    /// The spans that opened right inside a run.
    in_runs: Vec<(RunId, SpanId)>,
    /// How many of the last events are fields.
    fields: usize,
    /// The places of the events that go with what a thread closes next.
    closing: HashMap<ThreadId, Vec<usize>>,
}

impl<'a> Dependents<'a> {
    /// An event that is about no range or mark stays if it `is_wanted`, or describes the whole trace.
    pub(crate) fn add(&mut self, event: &Event<&'a str>, is_wanted: bool) {
        let threads = &self.builder.threads;
        let context = threads.state(event.thread).map(|state| state.context()).unwrap_or_default();
        let (spans, subject) = (threads.timeline.spans.len(), self.builder.add(event));
        let threads = &self.builder.threads;
        let tie = match (subject, event.kind) {
            (_, EventKind::Field { .. }) => return self.fields += 1,
            (Subject::Span(span) | Subject::Async(_, span), _) => Tie::Span(span),
            (Subject::Call(call), _) => {
                threads.timeline.calls[call].span.map_or(Tie::Is(is_wanted), Tie::Span)
            }
            (Subject::Run(_, run), _) => run.map_or(Tie::Is(false), Tie::Run),
            (Subject::Job(job), _) => Tie::Job(job, is_wanted),
            (Subject::Key(key), _) => Tie::Key(Target::Key(event.thread.pid, key)),
            (Subject::Closing, _) => Tie::Is(false),
            (_, EventKind::Deferred { attributes, tid, start, .. }) => {
                Tie::Deferred(ThreadId { tid, ..event.thread }, start, attributes.name)
            }
            (
                _,
                EventKind::Pop { .. }
                | EventKind::End { .. }
                | EventKind::Sample { .. }
                | EventKind::CpuClock { .. }
                | EventKind::CreateResource { .. }
                | EventKind::DestroyResource { .. },
            ) => Tie::Is(is_wanted),
            (Subject::Here | Subject::All, _) => Tie::Is(true),
        };
        if let (Tie::Span(span), Scope::Job(_), Some(layer)) = (tie, context.scope, context.layer)
            && let Work::Run(run) = threads.links.layers[layer].work
            && span.get() >= spans
        {
            self.in_runs.push((run, span));
        }

        let places = self.ties.len()..=self.ties.len() + std::mem::take(&mut self.fields);
        self.ties.extend(places.clone().map(|_| tie));
        match (subject, event.kind) {
            (Subject::Closing, _) => self.closing.entry(event.thread).or_default().extend(places),
            (_, EventKind::Pop { .. } | EventKind::End { .. }) => {
                let closing = self.closing.remove(&event.thread).unwrap_or_default();
                closing.into_iter().for_each(|place| self.ties[place] = tie);
            }
            _ => {}
        }
    }

    /// Whether each event stays. `choose` is given their timeline, and gives the positions of the ranges
    /// and marks that do.
    pub(crate) fn finish(mut self, choose: impl FnOnce(&Timeline) -> Vec<usize>) -> Vec<bool> {
        let (exits, paired) =
            (Exits::of(&mut self.builder.threads), self.builder.threads.timeline.spans.len());
        let mut threads = self.builder.into_threads();
        finish::end_spans(&mut threads, &exits);
        let (rows, links) = (&threads.timeline.spans, &threads.links);
        // The order that the timeline will have.
        let mut ids = Vec::from_iter(SpanId::all(rows.len()).filter(|&id| rows[id].start != OPEN));
        ids.sort_by_key(|&id| rows[id].start);
        let (mut spans, continued) = (vec![false; rows.len()], threads.continued.clone());
        let of_runs = Vec::from_iter(links.runs.iter().map(|run| (run.job, run.row.span)));
        let of_jobs = Vec::from_iter(links.jobs.iter().map(|job| job.async_span));
        let members = links.late.members().to_vec();

        let (timeline, mut deferred) = (finish::relate(threads, &exits), HashSet::default());
        for position in choose(&timeline) {
            spans[ids[position].get()] = true;
            if ids[position].get() >= paired {
                let row = &timeline.spans[SpanId::new(position)];
                let name = timeline.symbols.text(timeline.sites[row.site].name);
                deferred.insert((timeline.threads[row.track].id, row.start, name));
            }
        }
        continued.into_iter().for_each(|(sequel, span)| spans[sequel.get()] = spans[span.get()]);
        let is_kept = |span: SpanId| spans[span.get()];

        // A run without a range stays for what is in it. Another would take the next range for its own.
        let mut runs = vec![false; of_runs.len()];
        self.in_runs.into_iter().for_each(|(run, span)| runs[run.get()] |= is_kept(span));
        let mut jobs = Vec::from_iter(of_jobs.into_iter().map(|span| span.map(is_kept)));
        for (run, (job, span)) in runs.iter_mut().zip(of_runs) {
            *run = span.map_or(*run, is_kept);
            *jobs[job.get()].get_or_insert(false) |= *run;
        }
        let keys: HashSet<_> =
            members.into_iter().filter(|&(_, span)| is_kept(span)).map(|(key, _)| key).collect();
        let stays = |tie| match tie {
            Tie::Is(stays) => stays,
            Tie::Span(span) => is_kept(span),
            Tie::Run(run) => runs[run.get()],
            Tie::Job(job, otherwise) => jobs[job.get()].unwrap_or(otherwise),
            Tie::Key(key) => keys.contains(&key),
            Tie::Deferred(thread, start, name) => deferred.contains(&(thread, start, name)),
        };
        self.ties.into_iter().map(stays).collect()
    }
}

//! What the first reading of a stream learns of the future of each cut.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::carry::{Awaited, Carried, Counts, carry};
use super::fates::Fates;
use crate::event::{Attributes, ThreadId};
use crate::pairing::builder::TimelineBuilder;
use crate::pairing::context::{JobId, Run, RunId, Scope};
use crate::pairing::finish::{self, Exits};
use crate::pairing::ids::Key;
use crate::pairing::late::Target;
use crate::pairing::threads::Threads;
use crate::tables::{Clock, Field, Id, OPEN, RunRow, Shape, SpanId, SpanRow, TrackId, translate};

/// A window is a round longer for each so many rows that reach into it. A round has some 30,000 ranges,
/// so few of them cross a cut.
const ROWS_FOR_A_ROUND: usize = 1_000;

/// A span that was open at a cut.
#[derive(Debug)]
struct LongSpan {
    /// Its final row, but for the late values.
    row: SpanId,
    late: Vec<(u64, Field)>,
    may_outlast_parent: bool,
}

/// A job that is in more than one window.
#[derive(Clone, Copy, Debug)]
struct LongJob {
    /// The start of the last of them.
    until: u64,
    /// The start and end of the run that ends last.
    last_run: Option<(u64, u64)>,
    done: u64,
}

#[derive(Debug, Default)]
pub(super) struct Foresight {
    cuts: Vec<u64>,
    /// Tables with the final rows of the spans that were open at a cut, the late values that crossed one,
    /// and the final names of threads and processes.
    known: TimelineBuilder,
    spans: Fates<SpanId, LongSpan>,
    runs: Fates<RunId, (u64, u64)>,
    /// A job's place here is its id among the late values.
    jobs: IndexMap<Key, LongJob, RandomState>,
    /// For a call that is in more than one window, the start of the last.
    calls: HashMap<Key, u64>,
    /// Of each thread's clock, the points around each cut.
    clocks: HashMap<ThreadId, Clock>,
    pub exits: Exits,
    /// The time of the first span.
    pub start: Option<u64>,
}

/// A [`Foresight`] in the making.
#[derive(Debug, Default)]
pub(super) struct Seer {
    foresight: Foresight,
    inherited: Counts,
    rounds_to_go: usize,
    all_jobs: usize,
    /// Whether a range came in another window than its times are in.
    is_disordered: bool,
}

impl Seer {
    pub(super) fn reach(&mut self, time: u64, builder: &mut TimelineBuilder) {
        if self.rounds_to_go > 0 {
            self.rounds_to_go -= 1;
            return;
        }
        let (next, carried) = carry(builder, &Awaited::default());
        let before = self.foresight.jobs.len() + self.foresight.calls.len();
        self.learn(std::mem::replace(builder, next), &carried, time);
        let crossed = self.foresight.jobs.len() + self.foresight.calls.len() - before;
        self.inherited = Counts::of(builder);
        self.rounds_to_go = (self.inherited.total() + crossed) / ROWS_FOR_A_ROUND;
        self.foresight.cuts.push(time);
    }

    /// `None` if the stream is better read whole: its ranges may be out of order, as deferred ones
    /// are, and jobs that mostly wait for a later one would be held twice.
    pub(super) fn finish(mut self, mut builder: TimelineBuilder) -> Option<Foresight> {
        self.foresight.known.adopt_names(&builder);
        self.foresight.exits = Exits::of(&mut builder.threads);
        self.learn(builder, &Carried::default(), OPEN);
        let is_backlog = self.foresight.jobs.len() > (self.all_jobs / 3).max(100_000);
        (!self.is_disordered && !is_backlog).then_some(self.foresight)
    }

    fn learn(&mut self, builder: TimelineBuilder, carried: &Carried, time: u64) {
        let Foresight { cuts, known, spans, runs, clocks, exits, start, .. } = &mut self.foresight;
        let (rows, from) = (&builder.threads.timeline.spans, cuts.last().copied().unwrap_or(0));
        let is_within = |row: &SpanRow| {
            row.start == OPEN
                || row.start >= from && if row.end == OPEN { row.start } else { row.end } < time
        };
        self.is_disordered |=
            builder.has_deferred() || !rows[self.inherited.spans..].iter().all(is_within);
        for (thread, clock) in builder.tracks.clocks() {
            clocks.entry(thread).or_default().go_on_as(clock, 3);
        }
        let mut old = builder.threads;
        *start = start.or_else(|| old.timeline.spans.iter().map(|span| span.start).min());
        finish::end_spans(&mut old, exits);
        old.outlasting.sort_unstable();
        let mut late: HashMap<SpanId, Vec<_>> = HashMap::default();
        for (span, time, field) in old.links.late.values(std::iter::empty(), &old.continued) {
            if spans.was_open(span) {
                let field =
                    translate(field, &old.timeline.symbols, &mut known.threads.timeline.symbols);
                late.entry(span).or_default().push((time, field));
            }
        }
        spans.cut(&carried.open_spans, &carried.spans, |span| {
            let Threads { timeline, sites, .. } = &mut known.threads;
            let copy = SpanId::push(&mut timeline.spans, old.timeline.spans[span]);
            sites.adopt(timeline, copy, &old.sites, &old.timeline);
            let may_outlast_parent = old.outlasting.binary_search(&span).is_ok();
            LongSpan { row: copy, late: late.remove(&span).unwrap_or_default(), may_outlast_parent }
        });
        finish::time_runs(&mut old, exits);
        let times = |run: RunId| (old.links.runs[run].row.start, old.links.runs[run].row.end);
        runs.cut(&carried.open_runs, &carried.runs, times);
        self.learn_links(&old, time == OPEN);
    }

    /// Notes the calls, jobs and keys that began before this window.
    fn learn_links(&mut self, Threads { timeline, links, .. }: &Threads, is_last: bool) {
        let Foresight { cuts, known, jobs, calls, .. } = &mut self.foresight;
        self.all_jobs += links.jobs.len() - self.inherited.jobs;
        let Some(&until) = cuts.last() else { return };
        for (&id, call) in &links.call_ids {
            if call.get() < self.inherited.calls || links.call_contexts[call.get()].is_none() {
                calls.insert(id, until);
            }
        }
        let Threads { timeline: own, links: own_links, .. } = &mut known.threads;
        let mut copy = |from: Target, to: Target| {
            for (time, field) in links.late.shared(from) {
                own_links.late.add(
                    to,
                    time,
                    &[translate(field, &timeline.symbols, &mut own.symbols)],
                );
            }
        };
        links.late.keys_opened_before(self.inherited.spans).for_each(|key| copy(key, key));
        let mut places = vec![None; links.jobs.len()];
        for (&id, &job) in &links.job_ids {
            if job.get() < self.inherited.jobs || links.jobs[job].submit.is_none() {
                let entry = jobs.entry(id);
                let place = *places[job.get()].insert(entry.index());
                let long = entry.or_insert(LongJob { until, last_run: None, done: OPEN });
                (long.until, long.done) = (until, long.done.min(links.jobs[job].done));
                copy(Target::Job(job), Target::Job(JobId::new(place)));
            }
        }
        for run in links.runs.iter().filter(|run| is_last || run.row.end != OPEN) {
            if let Some(LongJob { last_run, .. }) =
                places[run.job.get()].map(|place| &mut jobs[place])
                && last_run.is_none_or(|(_, end)| end < run.row.end)
            {
                *last_run = Some((run.row.start, run.row.end));
            }
        }
    }
}

impl Foresight {
    /// The number of the cut at `time`, if there is one.
    pub(super) fn cut_at(&self, time: u64) -> Option<usize> {
        self.cuts.binary_search(&time).ok()
    }

    /// Whether as much is open at a cut as was the first time.
    pub(super) fn agrees(&self, cut: usize, carried: &Carried) -> bool {
        (self.spans.at(cut).len(), self.runs.at(cut).len())
            == (carried.open_spans.len(), carried.open_runs.len())
    }

    /// What of `builder` an event from `time` on is about.
    pub(super) fn awaited(&self, builder: &TimelineBuilder, time: u64) -> Awaited {
        let links = &builder.threads.links;
        let calls = links.call_ids.iter().filter(|(id, _)| self.calls.get(*id) >= Some(&time));
        let jobs = (links.job_ids.iter())
            .filter(|(id, _)| self.jobs.get(*id).is_some_and(|job| job.until >= time));
        Awaited {
            calls: calls.map(|(_, &call)| call).collect(),
            jobs: jobs.map(|(_, &job)| job).collect(),
        }
    }

    /// Gives each thread's time up to a cut to the old tables, and the rest to the new.
    pub(super) fn pause(&self, old: &mut TimelineBuilder, new: &mut TimelineBuilder, time: u64) {
        for (old_state, state) in old.threads.states.iter_mut().zip(&mut new.threads.states) {
            old_state.now = old_state.now.max(time.min(self.exits.time(state.id.pid)));
            old_state.credit_innermost(&mut old.threads.timeline.spans);
            state.credited = old_state.credited;
        }
    }

    /// Gives tables that end at `time` what later events say of their threads, jobs and keys.
    pub(super) fn inform(&self, builder: &mut TimelineBuilder, time: u64) {
        builder.adopt_names(&self.known);
        for (thread, clock) in builder.tracks.clocks_mut() {
            self.clocks.get(&thread).inspect(|later| clock.go_on_as(later, 2));
        }
        let (threads, known) = (&mut builder.threads, &self.known.threads);
        let long = threads
            .links
            .job_ids
            .iter()
            .filter_map(|(id, &job)| Some((job, self.jobs.get_full(id)?)));
        let mut long = Vec::from_iter(long.map(|(job, (place, _, &long))| (job, place, long)));
        long.sort_unstable_by_key(|&(job, ..)| job);
        let jobs = long.iter().map(|&(job, place, _)| [job, JobId::new(place)].map(Target::Job));
        let keys = Vec::from_iter(threads.links.late.keys().map(|key| [key; 2]));
        for [own, other] in jobs.chain(keys) {
            for (time, field) in known.links.late.shared(other) {
                let field =
                    translate(field, &known.timeline.symbols, &mut threads.timeline.symbols);
                threads.links.late.add(own, time, &[field]);
            }
        }
        for (job, _, LongJob { last_run, done, .. }) in long {
            threads.links.jobs[job].done = done.min(threads.links.jobs[job].done);
            if let Some(run) =
                last_run.filter(|&(start, _)| start >= time && !threads.links.jobs[job].is_async())
            {
                add_run(threads, job, run);
            }
        }
    }

    /// Gives the spans that are open at a cut their final rows, and their late values.
    pub(super) fn close_spans(&self, threads: &mut Threads, cut: usize, open: &[SpanId]) {
        let known = &self.known.threads;
        for (&span, fate) in open.iter().zip(self.spans.at(cut)) {
            let SpanRow { start, end, site, word, .. } = known.timeline.spans[fate.row];
            threads.outlasting.extend(fate.may_outlast_parent.then_some(span));
            let row = &mut threads.timeline.spans[span];
            *row = SpanRow {
                start,
                end,
                site,
                word,
                call: row.call.filter(|_| start != OPEN),
                ..*row
            };
            threads.sites.adopt(&mut threads.timeline, span, &known.sites, &known.timeline);
            for &(time, field) in &fate.late {
                let field =
                    translate(field, &known.timeline.symbols, &mut threads.timeline.symbols);
                threads.links.late.add(Target::Span(span), time, &[field]);
            }
        }
    }

    /// Likewise the runs.
    pub(super) fn close_runs(&self, threads: &mut Threads, cut: usize, open: &[RunId]) {
        for (&run, &times) in open.iter().zip(self.runs.at(cut)) {
            let row = &mut threads.links.runs[run].row;
            (row.start, row.end) = times;
        }
    }
}

/// A later run of a job, which shows that its submitter waits for it.
fn add_run(
    Threads { timeline, sites, links, orphans, .. }: &mut Threads,
    job: JobId,
    times: (u64, u64),
) {
    let ((start, end), track, own) = (times, TrackId::new(0), &links.jobs[job]);
    let span = own.id.has_range().then(|| {
        let (site, _) =
            sites.find_or_add(&Attributes::new("", ""), Shape::PushPop, &mut timeline.symbols);
        let row = SpanRow {
            start,
            end,
            innermost: 0,
            word: 0,
            site,
            track,
            parent: None,
            call: own.call,
        };
        SpanId::push(&mut timeline.spans, row)
    });
    orphans.extend(span.map(|span| (span, Scope::Job(job))));
    let id = RunId::new(links.runs.len());
    links.runs.push(Run { id, job, row: RunRow { track, span, start, end } });
}

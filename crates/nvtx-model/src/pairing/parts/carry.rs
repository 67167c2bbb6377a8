//! Copies into new tables the rows that outlive a cut: what is open or awaited, and all that it refers to.
//!
//! Every row is translated twice. The first time that only finds the rows that it refers to.

use super::kept::Kept;
use super::needs::Needs;
use crate::pairing::builder::TimelineBuilder;
use crate::pairing::context::*;
use crate::pairing::links::Links;
use crate::pairing::threads::{Half, Threads};
use crate::symbols::Symbols;
use crate::tables::{CallId, CallRow, Id, OPEN, RunRow, SpanId, SpanRow, look_up, translate};

/// The calls and jobs that are not open, but that a later event is about.
#[derive(Default)]
pub(super) struct Awaited {
    pub calls: Vec<CallId>,
    pub jobs: Vec<JobId>,
}

/// The rows of the old tables, in the order of their copies.
#[derive(Debug, Default)]
pub(super) struct Carried {
    pub spans: Vec<SpanId>,
    pub calls: Vec<CallId>,
    pub runs: Vec<RunId>,
    /// Those of them that are open, by thread. That order does not depend on what else is carried.
    pub open_spans: Vec<SpanId>,
    pub open_runs: Vec<RunId>,
}

/// The lengths of tables. Rows that were carried into them come first.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Counts {
    pub spans: usize,
    pub calls: usize,
    pub jobs: usize,
    pub runs: usize,
    others: usize,
}

impl Counts {
    pub(super) fn of(TimelineBuilder { threads, tracks, .. }: &TimelineBuilder) -> Self {
        let Threads { timeline, links, states, .. } = threads;
        Self {
            spans: timeline.spans.len(),
            calls: timeline.calls.len(),
            jobs: links.jobs.len(),
            runs: links.runs.len(),
            others: states.len() + tracks.len(),
        }
    }

    pub(super) fn total(self) -> usize {
        self.spans + self.calls + self.jobs + self.runs + self.others
    }
}

struct Translator<'a> {
    old: &'a Threads,
    needs: Needs,
    symbols: Symbols,
    spans: Kept<SpanId>,
    calls: Kept<CallId>,
    jobs: Kept<JobId>,
    runs: Kept<RunId>,
    layers: Kept<LayerId>,
}

/// The tables to go on with, and what they have of the old ones.
pub(super) fn carry(builder: &TimelineBuilder, awaited: &Awaited) -> (TimelineBuilder, Carried) {
    let old @ Threads { timeline, links, .. } = &builder.threads;
    let mut open_spans = Vec::from_iter(
        SpanId::all(timeline.spans.len()).filter(|&span| timeline.spans[span].end == OPEN),
    );
    // A continued range learns its end from its sequel.
    let needs = Needs::of(old);
    open_spans.retain(|span| {
        needs.partners.get(span).is_none_or(|&partner| timeline.spans[partner].end == OPEN)
    });
    open_spans.sort_by_key(|&span| timeline.spans[span].track);
    let mut open_runs =
        Vec::from_iter(RunId::all(links.runs.len()).filter(|&run| links.runs[run].row.end == OPEN));
    open_runs.sort_by_key(|&run| links.runs[run].row.track);

    let mut translator = Translator {
        old,
        needs,
        symbols: Symbols::default(),
        spans: Kept::among(timeline.spans.len()),
        calls: Kept::among(timeline.calls.len()),
        jobs: Kept::among(links.jobs.len()),
        runs: Kept::among(links.runs.len()),
        layers: Kept::among(links.layers.len()),
    };
    open_spans.iter().for_each(|&span| _ = translator.spans.keep(span));
    open_runs.iter().for_each(|&run| _ = translator.runs.keep(run));
    awaited.calls.iter().for_each(|&call| _ = translator.calls.keep(call));
    awaited.jobs.iter().for_each(|&job| _ = translator.jobs.keep(job));
    // A future is outstanding until it is done, also if it is never polled again.
    let is_pending = |job: &Job| job.is_future() && job.done == OPEN;
    let pending = links.runs.iter().filter(|run| is_pending(&links.jobs[run.job]));
    pending.for_each(|run| _ = translator.jobs.keep(run.job));
    translator.find_all();

    let Translator { spans, calls, runs, .. } = &mut translator;
    let (spans, calls, runs) = (spans.number(), calls.number(), runs.number());
    let carried = Carried { spans, calls, runs, open_spans, open_runs };
    let mut next = TimelineBuilder::default();
    (next.threads, next.tracks) = (translator.copy(&carried), builder.tracks.with_last_readings());
    next.adopt_names(builder);
    (next, carried)
}

impl Translator<'_> {
    fn find_all(&mut self) {
        self.old.states.iter().for_each(|state| drop(self.state(state)));
        loop {
            if let Some(span) = self.spans.next() {
                self.span(span);
            } else if let Some(call) = self.calls.next() {
                self.call(call);
            } else if let Some(job) = self.jobs.next() {
                self.job(job);
            } else if let Some(run) = self.runs.next() {
                self.run(run);
            } else if let Some(layer) = self.layers.next() {
                self.layer(layer);
            } else {
                return;
            }
        }
    }

    fn copy(mut self, carried: &Carried) -> Threads {
        let (old, mut new) = (self.old, Threads::default());
        let (jobs, layers) = (self.jobs.number(), self.layers.number());
        new.links = self.links();
        new.links.jobs = jobs.iter().map(|&job| self.job(job)).collect();
        new.links.runs = carried.runs.iter().map(|&run| self.run(run)).collect();
        new.links.layers = layers.iter().map(|&layer| self.layer(layer)).collect();
        (new.timeline.calls, new.links.call_contexts) =
            carried.calls.iter().map(|&call| self.call(call)).unzip();
        for state in &old.states {
            let thread = new.advance(state.id, state.now);
            new.states[thread] = self.state(state);
        }
        for &span in &carried.spans {
            let (row, scope) = self.span(span);
            let span = SpanId::push(&mut new.timeline.spans, row);
            new.orphans.extend(scope.map(|scope| (span, scope)));
        }

        let span = |span| self.spans.get(span);
        new.continued.extend(old.continued.iter().filter_map(|&(a, b)| span(a).zip(span(b))));
        new.outlasting.extend(old.outlasting.iter().filter_map(|&own| span(own)));
        // An end whose start has not come by now has none.
        new.timeline.faults = old.timeline.faults;
        for (&id, &half) in &old.halves {
            match half {
                Half::Start(own) => new.halves.extend(span(own).map(|own| (id, Half::Start(own)))),
                Half::End(_) => new.timeline.faults.unmatched_ends += 1,
            }
        }
        (new.timeline.symbols, new.timeline.is_cut_off) = (self.symbols, old.timeline.is_cut_off);
        for span in SpanId::all(carried.spans.len()) {
            new.sites.adopt(&mut new.timeline, span, &old.sites, &old.timeline);
        }
        new
    }

    /// All of the links but their tables.
    fn links(&mut self) -> Links {
        let Self { old, symbols, spans, calls, jobs, runs, .. } = self;
        let (from, old, mut new) = (&old.timeline.symbols, &old.links, Links::default());
        new.call_ids
            .extend(old.call_ids.iter().filter_map(|(&id, &own)| Some((id, calls.get(own)?))));
        new.job_ids.extend(old.job_ids.iter().filter_map(|(&id, &own)| Some((id, jobs.get(own)?))));
        new.capture_numbers.clone_from(&old.capture_numbers);
        new.stand_ins.extend(old.stand_ins.iter().filter_map(|&(run, stand_in, below)| {
            Some((runs.get(run)?, spans.get(stand_in)?, spans.get(below)?))
        }));
        let mut field = |field| translate(field, from, symbols);
        for (&thread, fields) in &old.closing {
            new.closing.insert(thread, fields.iter().copied().map(&mut field).collect());
        }
        new.late = old.late.carry(|span| spans.get(span), |job| jobs.get(job), field);
        new
    }

    /// The row, still with its old site, and what it is inside of if that is no span.
    fn span(&mut self, id: SpanId) -> (SpanRow, Option<Scope>) {
        let Needs { run_of_span, job_of_span, partners, .. } = &self.needs;
        run_of_span.get(id.get()).into_iter().flatten().for_each(|&run| _ = self.runs.keep(run));
        job_of_span.get(id.get()).into_iter().flatten().for_each(|&job| _ = self.jobs.keep(job));
        partners.get(&id).inspect(|&&partner| _ = self.spans.keep(partner));
        let row = self.old.timeline.spans[id];
        let (parent, call) = (row.parent.map(|id| self.spans.keep(id)), self.call_id(row.call));
        let scope = look_up(&self.old.orphans, id).map(|scope| self.scope(scope));
        (SpanRow { parent, call, innermost: 0, ..row }, scope)
    }

    fn call(&mut self, id: CallId) -> (CallRow, Option<Context>) {
        self.needs.face_of_call[id.get()]
            .into_iter()
            .flatten()
            .for_each(|run| _ = self.runs.keep(run));
        let row = self.old.timeline.calls[id];
        let (span, parent) = (row.span.map(|id| self.spans.keep(id)), self.call_id(row.parent));
        let context = self.old.links.call_contexts[id.get()].map(|context| self.place(context));
        (CallRow { span, parent, ..row }, context)
    }

    fn job(&mut self, id: JobId) -> Job {
        self.needs.face_of_job[id.get()]
            .into_iter()
            .flatten()
            .for_each(|run| _ = self.runs.keep(run));
        let job = self.old.links.jobs[id];
        Job {
            call: self.call_id(job.call),
            submit: job
                .submit
                .map(|submit| Submit { context: self.place(submit.context), ..submit }),
            async_span: job.async_span.map(|span| self.spans.keep(span)),
            ..job
        }
    }

    fn run(&mut self, id: RunId) -> Run {
        let Run { job, row, .. } = self.old.links.runs[id];
        let row = RunRow { span: row.span.map(|span| self.spans.keep(span)), ..row };
        Run { id: self.runs.keep(id), job: self.jobs.keep(job), row }
    }

    fn layer(&mut self, id: LayerId) -> Layer {
        let Layer { work, below } = self.old.links.layers[id];
        let work = match work {
            Work::Run(run) => Work::Run(self.runs.keep(run)),
            Work::Call(call) => Work::Call(self.calls.keep(call)),
            Work::Capture { .. } => work,
        };
        Layer { work, below: below.map(|layer| self.layers.keep(layer)) }
    }

    fn state(&mut self, old: &ThreadState) -> ThreadState {
        let mut new = ThreadState::new(old.id, old.track);
        (new.now, new.credited) = (old.now, old.credited);
        new.previous = match old.previous {
            Previous::Other => Previous::Other,
            Previous::Opened(span, outer) => {
                Previous::Opened(self.spans.keep(span), self.context(outer))
            }
            Previous::Marked(span) => Previous::Marked(self.spans.keep(span)),
            Previous::Entered(run) => Previous::Entered(self.runs.keep(run)),
            Previous::Continued { span, is_guard } => {
                Previous::Continued { span: self.spans.keep(span), is_guard }
            }
        };
        for (closer, context) in old.frames.entries() {
            new.frames.open(self.closer(closer), self.context(context));
        }
        for (closer, span) in old.pushed.entries() {
            new.pushed.open(self.closer(closer), self.spans.keep(span));
        }
        new
    }

    fn closer(&mut self, closer: Closer) -> Closer {
        match closer {
            Closer::Pop(domain) => {
                Closer::Pop(self.symbols.adopt(domain, &self.old.timeline.symbols))
            }
            Closer::End(span) => Closer::End(self.spans.keep(span)),
            Closer::Exit(job) => Closer::Exit(self.jobs.keep(job)),
            Closer::Interval(_) | Closer::Capture(_) => closer,
        }
    }

    fn context(&mut self, context: Context) -> Context {
        Context { layer: context.layer.map(|layer| self.layers.keep(layer)), ..self.place(context) }
    }

    /// Where something began. Only a capture asks for whom its thread worked then.
    fn place(&mut self, Context { scope, call, .. }: Context) -> Context {
        Context { scope: self.scope(scope), call: self.call_id(call), layer: None }
    }

    fn scope(&mut self, scope: Scope) -> Scope {
        match scope {
            Scope::Span(span) => Scope::Span(self.spans.keep(span)),
            Scope::Job(job) => Scope::Job(self.jobs.keep(job)),
            Scope::Root | Scope::Capture(_) => scope,
        }
    }

    fn call_id(&mut self, call: Option<CallId>) -> Option<CallId> {
        call.map(|call| self.calls.keep(call))
    }
}

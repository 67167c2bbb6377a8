//! Follows the link marks. A job's `enter` may come before its `submit`, since they are on
//! different threads, so this only notes what each mark says.

use foldhash::{HashMap, HashSet};
use nvtx_protocol::link::{self, Link};

use super::context::*;
use super::ids::{ByKey, Key, Origin};
use super::late::{Late, Target};
use crate::event::{LinkMark, ThreadId, Value, reserved};
use crate::symbols::Symbols;
use crate::tables::{CallId, CallRow, Field, Id, OPEN, RunRow, Seams, SpanId, SpanRow, Timeline};

/// What an event is about.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Subject {
    /// Whatever its thread is doing.
    Here,
    Span(SpanId),
    /// The range that its thread closes next.
    Closing,
    Call(CallId),
    Job(JobId),
    /// A job, and the range that it is.
    Async(JobId, SpanId),
    /// A job, and the run that begins or ends, unless that began before the trace.
    Run(JobId, Option<RunId>),
    /// The ranges that opened with this key.
    Key(u64),
    /// The whole recording.
    All,
}

impl Subject {
    pub(super) fn job(self) -> Option<JobId> {
        if let Self::Job(job) | Self::Async(job, _) | Self::Run(job, _) = self {
            Some(job)
        } else {
            None
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Links {
    /// For each call, what it began in, unless that was before the trace did.
    pub call_contexts: Vec<Option<Context>>,
    /// The calls that have no range, and name their parents themselves.
    pub branches: HashSet<CallId>,
    pub jobs: Vec<Job>,
    pub runs: Vec<Run>,
    pub layers: Vec<Layer>,
    /// For each hidden task that ran inside a pushed range: a span that took the time, and that range.
    pub stand_ins: Vec<(RunId, SpanId, SpanId)>,
    pub late: Late,
    /// The fields for the range that each thread closes next.
    pub closing: HashMap<ThreadId, Vec<Field>>,
    /// The runs that are in other parts of the trace too.
    pub seams: Seams<RunId>,
    pub call_ids: ByKey<CallId>,
    pub job_ids: ByKey<JobId>,
    pub capture_numbers: HashMap<Origin, u32>,
    /// What was looked up last, and is most often wanted next.
    last_call: Option<(Key, CallId)>,
    last_job: Option<(Key, JobId)>,
}

/// The number in the field called `name`.
pub(super) fn number_in(fields: &[Field], name: &str, symbols: &Symbols) -> Option<u64> {
    fields.iter().rfind(|field| symbols.is(field.0, name))?.1?.as_u64()
}

impl Links {
    /// An upper bound for the length of each table.
    pub(super) fn len(&self) -> usize {
        self.call_contexts.len() + self.jobs.len() + self.layers.len()
    }

    /// Frees what only [`Self::follow`] needs.
    pub(super) fn forget_ids(&mut self) {
        (self.call_ids, self.job_ids) = Default::default();
    }

    /// Frees all but the jobs and their runs.
    pub(super) fn into_runs(self) -> (Vec<Job>, Vec<Run>, Seams<RunId>) {
        (self.jobs, self.runs, self.seams)
    }

    /// Takes a mark that `thread` makes now, with its `fields`.
    pub(super) fn follow(
        &mut self,
        LinkMark { link, copy, value, text }: LinkMark<'_>,
        fields: &[Field],
        thread: &mut ThreadState,
        timeline: &mut Timeline,
    ) -> Subject {
        let Timeline { spans, calls, symbols, faults, is_cut_off, .. } = timeline;
        let (pid, time, context) = (thread.id.pid, thread.now, thread.context());
        let (origin, id) = ((pid, copy), link::Id(value));
        let here = Submit { time, track: thread.track, context };
        let previous = std::mem::take(&mut thread.previous);
        match (link, previous) {
            (Link::Call, Previous::Opened(span, outer)) => {
                let Some(call) = self.call(calls, origin, value as u32) else {
                    return Subject::Here;
                };
                self.begin_call(calls, call, spans[span].start, outer);
                (calls[call].span, spans[span].call) = (Some(span), Some(call));
                if let Some(frame) =
                    thread.frames.top_mut().filter(|frame| frame.scope == Scope::Span(span))
                {
                    (frame.call, frame.layer) = (Some(call), self.layer(Work::Call(call), outer));
                }
                // An `async` mark may follow.
                thread.previous = previous;
                Subject::Call(call)
            }
            (Link::Branch, _) => {
                let Some(call) = self.call(calls, origin, value as u32) else {
                    return Subject::Here;
                };
                let parent = self.call(calls, origin, (value >> 32) as u32);
                self.begin_call(calls, call, time, Context { call: parent, ..context });
                self.branches.insert(call);
                Subject::Call(call)
            }
            (Link::Async, Previous::Opened(span, _)) => {
                let job = self.job(calls, origin, id);
                (self.jobs[job].async_span, self.jobs[job].submit) = (Some(span), Some(here));
                spans[span].call = self.jobs[job].call.or(spans[span].call);
                Subject::Async(job, span)
            }
            (Link::Submit, _) => {
                let job = self.job(calls, origin, id);
                self.jobs[job].submit = Some(here);
                if let Some(call) = self.jobs[job].call.filter(|_| id.is_founder()) {
                    self.begin_call(calls, call, time, Context { call: None, ..context });
                }
                Subject::Job(job)
            }
            (Link::Enter, _) => {
                let job = self.job(calls, origin, id);
                Subject::Run(job, Some(self.enter(job, thread, spans)))
            }
            (Link::Exit, _) => {
                let job = self.job(calls, origin, id);
                Subject::Run(job, self.exit(job, thread, spans))
            }
            (Link::Done, _) => {
                let job = self.job(calls, origin, id);
                self.jobs[job].done = time;
                Subject::Job(job)
            }
            (Link::Name, _) => {
                let job = self.job(calls, origin, id);
                let name =
                    (symbols.intern(reserved::NAME), Some(Value::Text(symbols.intern(text))));
                self.late.add(Target::Job(job), time, &[name]);
                Subject::Job(job)
            }
            (Link::Record, _) => {
                if let Some(id) = number_in(fields, reserved::ID, symbols) {
                    let job = self.job(calls, origin, link::Id(id));
                    self.late.add(Target::Job(job), time, fields);
                    return Subject::Job(job);
                }
                let Some(key) = number_in(fields, reserved::KEY, symbols) else {
                    return Subject::Here;
                };
                self.late.add(Target::Key(pid, key), time, fields);
                Subject::Key(key)
            }
            (Link::Closing, _) => {
                self.closing.entry(thread.id).or_default().extend(fields);
                thread.previous = previous;
                Subject::Closing
            }
            (Link::Continue, Previous::Opened(span, _)) => {
                thread.previous = Previous::Continued { span, is_guard: value == link::GUARD };
                Subject::Span(span)
            }
            (Link::Begin, _) => {
                let capture = self.capture(origin);
                let scope = match context.scope {
                    Scope::Root => Scope::Capture(capture),
                    outer => outer,
                };
                let layer = self.layer(Work::Capture { is_poll: value != 0 }, context);
                thread.frames.open(Closer::Capture(capture), Context { scope, layer, ..context });
                Subject::Here
            }
            (Link::End, _) => {
                thread.frames.close(Closer::Capture(self.capture(origin)));
                Subject::Here
            }
            (Link::Lost, _) => {
                faults.lost = faults.lost.saturating_add(value);
                *is_cut_off |= value == 0;
                thread.previous = previous;
                Subject::All
            }
            // The range or mark itself takes the fields.
            (Link::Opened, Previous::Opened(span, _) | Previous::Marked(span)) => {
                thread.previous = previous;
                Subject::Span(span)
            }
            (Link::Opened, _) => {
                thread.previous = previous;
                Subject::Here
            }
            (Link::Call | Link::Async | Link::Continue | Link::Replay | Link::Adopt, _) => {
                Subject::Here
            }
        }
    }

    fn enter(&mut self, job: JobId, thread: &mut ThreadState, spans: &mut Vec<SpanRow>) -> RunId {
        let row = RunRow { track: thread.track, span: None, start: thread.now, end: OPEN };
        let run = RunId::new(self.runs.len());
        self.runs.push(Run { id: run, job, row });
        let layer = self.layer(Work::Run(run), thread.context());
        let context = Context { scope: Scope::Job(job), call: self.jobs[job].call, layer };
        thread.frames.open(Closer::Exit(job), context);
        if self.jobs[job].id.has_range() {
            thread.previous = Previous::Entered(run);
        } else if let Some(below) = thread.pushed.top().filter(|_| self.jobs[job].is_hidden_task())
        {
            // Whether the range below may keep this time is known only at the end.
            thread.credit_innermost(spans);
            let stand_in =
                SpanRow { start: OPEN, end: 0, innermost: 0, call: None, ..spans[below] };
            let stand_in = SpanId::push(spans, stand_in);
            thread.pushed.open(Closer::Exit(job), stand_in);
            self.stand_ins.push((run, stand_in, below));
        }
        run
    }

    fn exit(
        &mut self,
        job: JobId,
        thread: &mut ThreadState,
        spans: &mut [SpanRow],
    ) -> Option<RunId> {
        let layer = thread.frames.close(Closer::Exit(job)).and_then(|context| context.layer);
        if self.jobs[job].is_hidden_task() {
            thread.credit_innermost(spans);
            thread.pushed.close(Closer::Exit(job));
        }
        let Work::Run(run) = self.layers[layer?].work else { return None };
        self.runs[run].row.end = thread.now;
        Some(run)
    }

    fn layer(&mut self, work: Work, below: Context) -> Option<LayerId> {
        Some(LayerId::push(&mut self.layers, Layer { work, below: below.layer }))
    }

    fn begin_call(&mut self, calls: &mut [CallRow], call: CallId, time: u64, outer: Context) {
        let row = &mut calls[call.get()];
        (row.start, row.parent) = (time, outer.call);
        self.call_contexts[call.get()] = Some(outer);
    }

    fn call(&mut self, calls: &mut Vec<CallRow>, origin: Origin, number: u32) -> Option<CallId> {
        let key = Key(origin, link::Id(number.into()));
        if let Some((_, call)) = self.last_call.filter(|last| last.0 == key) {
            return Some(call);
        }
        let call = *self.call_ids.entry(Some(key).filter(|_| number != 0)?).or_insert_with(|| {
            self.call_contexts.push(None);
            CallId::push(calls, CallRow { number, start: OPEN, ..CallRow::default() })
        });
        Some(self.last_call.insert((key, call)).1)
    }

    fn job(&mut self, calls: &mut Vec<CallRow>, origin: Origin, id: link::Id) -> JobId {
        let (key, next) = (Key(origin, id), JobId::new(self.jobs.len()));
        if let Some((_, job)) = self.last_job.filter(|last| last.0 == key) {
            return job;
        }
        let job = *self.job_ids.entry(key).or_insert(next);
        if job == next {
            let call = self.call(calls, origin, id.call());
            self.jobs.push(Job { id, call, submit: None, async_span: None, done: OPEN });
        }
        self.last_job.insert((key, job)).1
    }

    fn capture(&mut self, origin: Origin) -> u32 {
        let next = self.capture_numbers.len() as u32;
        *self.capture_numbers.entry(origin).or_insert(next)
    }
}

//! Follows the link marks. A job's `enter` may come before its `submit`, since they are on
//! different threads, so this only notes what each mark says.

use foldhash::HashMap;
use nvtx_protocol::link::{Id, Link};

use super::builder::{Frame, Previous, ThreadState};
use super::context::{Closer, Context, Scope};
use super::rows::{CallRow, Index, OPEN, Row, RunRow};
use crate::event::LinkMark;

/// A process and a copy of the runtime in it. Indices and ids are unique within one.
type Origin = (u32, u32);

#[derive(Clone, Copy, Debug)]
pub(super) struct Submit {
    pub time: u64,
    pub thread: Index,
    pub context: Context,
}

/// A wrapped job or an async range.
#[derive(Clone, Copy, Debug)]
pub(super) struct Job {
    pub call: Option<Index>,
    pub submit: Option<Submit>,
    pub async_row: Option<Index>,
    /// When a wrapped future was done; `OPEN` for anything else.
    pub done: u64,
    pub id: Id,
}

impl Job {
    pub(super) fn is_hidden_task(&self) -> bool {
        !self.id.has_range() && !self.is_async()
    }

    pub(super) fn is_async(&self) -> bool {
        self.async_row.is_some() || self.id.has(Id::ASYNC)
    }

    pub(super) fn is_future(&self) -> bool {
        self.done != OPEN || self.id.has(Id::FUTURE)
    }
}

#[derive(Debug, Default)]
pub(super) struct Links {
    pub calls: Vec<CallRow>,
    /// For each call, what it began in.
    pub call_scopes: Vec<Scope>,
    pub jobs: Vec<Job>,
    pub runs: Vec<RunRow>,
    /// The rows whose parent is not simply another row.
    pub deferred: Vec<(Index, Scope)>,
    call_indices: HashMap<(Origin, u32), Index>,
    job_indices: HashMap<(Origin, Id), Index>,
    capture_indices: HashMap<Origin, Index>,
}

impl Links {
    /// An upper bound for the length of each table.
    pub(super) fn len(&self) -> usize {
        self.calls.len() + self.jobs.len() + self.runs.len()
    }

    /// The parent of `row`, which opens in `scope`, if it is known by now.
    pub(super) fn parent_of(&mut self, row: Index, scope: Scope) -> Option<Index> {
        match scope {
            Scope::Row(parent) => return Some(parent),
            Scope::Root => {}
            Scope::Job(_) | Scope::Capture(_) => self.deferred.push((row, scope)),
        }
        None
    }

    /// Frees what only [`Self::follow`] needs.
    pub(super) fn forget_ids(&mut self) {
        self.call_indices = HashMap::default();
        self.job_indices = HashMap::default();
    }

    pub(super) fn follow(
        &mut self,
        LinkMark { link, copy, value }: LinkMark,
        time: u64,
        thread: &mut ThreadState,
        rows: &mut [Row],
    ) {
        let origin = (thread.id.pid, copy);
        let (id, context) = (Id(value), thread.context());
        let previous = std::mem::take(&mut thread.previous);
        match (link, previous) {
            (Link::Call, Previous::Opened(row, outer)) => {
                let Some(call) = self.call(origin, value as u32) else { return };
                self.begin_call(call, rows[row].start, outer);
                self.calls[call].row = Some(row);
                rows[row].call = Some(call);
                let top = thread.frames.top_mut();
                if let Some(frame) = top.filter(|frame| frame.context.scope == Scope::Row(row)) {
                    frame.context.call = Some(call);
                }
                // An `async` mark may follow.
                thread.previous = previous;
            }
            (Link::Async, Previous::Opened(row, _)) => {
                let job = self.job(origin, id);
                self.jobs[job].async_row = Some(row);
                rows[row].call = self.jobs[job].call.or(rows[row].call);
            }
            (Link::Branch, _) => {
                let Some(call) = self.call(origin, value as u32) else { return };
                let parent = self.call(origin, (value >> 32) as u32);
                self.begin_call(call, time, Context { call: parent, ..context });
            }
            (Link::Submit, _) => {
                let job = self.job(origin, id);
                self.jobs[job].submit = Some(Submit { time, thread: thread.index, context });
                if let Some(call) = self.jobs[job].call.filter(|_| id.is_founder()) {
                    self.begin_call(call, time, Context { call: None, ..context });
                }
            }
            (Link::Enter, _) => {
                let job = self.job(origin, id);
                let run = RunRow { job, thread: thread.index, row: None, start: time, end: OPEN };
                let run = Index::push(&mut self.runs, run);
                let context = Context { scope: Scope::Job(job), call: self.jobs[job].call };
                thread.frames.open(Closer::Exit(job), Frame { context, run: Some(run) });
                if id.has_range() {
                    thread.previous = Previous::Entered(run);
                }
            }
            (Link::Exit, _) => {
                let job = self.job_indices.get(&(origin, id));
                let frame = job.and_then(|&job| thread.frames.close(Closer::Exit(job)));
                if let Some(run) = frame.and_then(|frame| frame.run) {
                    self.runs[run].end = time;
                }
            }
            (Link::Done, _) => {
                let job = self.job(origin, id);
                self.jobs[job].done = time;
            }
            (Link::Begin, _) => {
                let capture = self.capture(origin);
                let scope = match context.scope {
                    Scope::Root => Scope::Capture(capture),
                    outer => outer,
                };
                let frame = Frame { context: Context { scope, ..context }, run: None };
                thread.frames.open(Closer::End(capture), frame);
            }
            (Link::End, _) => {
                thread.frames.close(Closer::End(self.capture(origin)));
            }
            (Link::Call | Link::Async | Link::Replay | Link::Adopt, _) => {}
        }
    }

    fn begin_call(&mut self, call: Index, time: u64, outer: Context) {
        self.calls[call].start = time;
        self.calls[call].parent = outer.call;
        self.call_scopes[call] = outer.scope;
    }

    fn call(&mut self, origin: Origin, number: u32) -> Option<Index> {
        (number != 0).then(|| {
            *self.call_indices.entry((origin, number)).or_insert_with(|| {
                self.call_scopes.push(Scope::Root);
                let call = CallRow { number, row: None, parent: None, start: OPEN, end: 0 };
                Index::push(&mut self.calls, call)
            })
        })
    }

    fn job(&mut self, origin: Origin, id: Id) -> Index {
        if let Some(&job) = self.job_indices.get(&(origin, id)) {
            return job;
        }
        let call = self.call(origin, id.call());
        let job = Index::push(
            &mut self.jobs,
            Job { call, submit: None, async_row: None, done: OPEN, id },
        );
        self.job_indices.insert((origin, id), job);
        job
    }

    fn capture(&mut self, origin: Origin) -> Index {
        let next = Index::new(self.capture_indices.len());
        *self.capture_indices.entry(origin).or_insert(next)
    }
}

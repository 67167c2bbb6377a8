//! Picks, from every thread's events, those that one capture caused.
//!
//! An event belongs to whoever owns the innermost layer of its thread: a capture's own code, or a run
//! of a job. So a job that a waiting worker steals stays its own call's.

use foldhash::{HashMap, HashSet};
use nvtx_protocol::link::Link;

use super::builder::TimelineBuilder;
use super::context::{JobId, LayerId, Work};
use super::links::{Links, Subject, number_in};
use crate::event::{Event, EventKind, LinkMark, ThreadId, reserved};
use crate::tables::{CallId, Id, OPEN};

/// What one event begins, and another refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Handle {
    Range(u64),
    Resource(u64),
    Key(u64),
    Replay(u32),
}

/// What an event's ownership follows.
#[derive(Clone, Copy, Debug)]
enum Cause {
    Place(Option<LayerId>),
    Call(CallId),
    Job(JobId),
    /// Whatever began this; or the place, if that was before the capture.
    Handle(Handle, Option<LayerId>),
    /// The next event, whose field it is.
    Next,
    Always,
}

/// Which events a capture owns.
#[derive(Debug)]
pub struct Ownership {
    /// One for each event.
    pub owned: Vec<bool>,
    /// Whether one of its tasks is running on another thread than the one that finishes it.
    pub has_running_tasks: bool,
    /// The names of the ranges that opened in no task and no capture's code, with their counts.
    pub outside: Vec<(String, u64)>,
}

impl Ownership {
    /// `events` are in order of time, and `capture` is the copy number of its `begin` marks.
    pub fn of<'a>(
        events: impl Iterator<Item = Event<&'a str>> + Clone,
        capture: u32,
        finishing_tid: Option<u32>,
    ) -> Self {
        let mut tracer = Tracer { capture, ..Tracer::default() };
        let causes: Vec<Cause> = events.clone().map(|event| tracer.cause_of(&event)).collect();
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
        let outside = tracer.outside.into_iter().map(|(name, count)| (name.to_owned(), count));
        Self { owned, has_running_tasks, outside: outside.collect() }
    }
}

/// Has the pairing stage follow the events, and asks it where each one is.
#[derive(Default)]
struct Tracer<'a> {
    capture: u32,
    builder: TimelineBuilder,
    began: HashMap<Handle, Cause>,
    /// The threads that play a replay, with its copy number.
    adopted: HashMap<ThreadId, u32>,
    /// How many other captures' code each thread is in.
    in_other_captures: HashMap<ThreadId, u32>,
    outside: HashMap<&'a str, u64>,
}

impl<'a> Tracer<'a> {
    fn cause_of(&mut self, event: &Event<&'a str>) -> Cause {
        let mark = if let EventKind::Mark(mark) = &event.kind { LinkMark::of(mark) } else { None };
        let mark = mark.map(|mark| (mark.link, mark.copy));
        let layer =
            self.builder.threads.state(event.thread).and_then(|state| state.context().layer);
        if let Some((Link::Adopt, replay)) = mark {
            self.adopted.entry(event.thread).or_insert(replay);
        }
        let replay = self
            .adopted
            .get(&event.thread)
            .map(|&replay| Cause::Handle(Handle::Replay(replay), None));
        let here = replay.unwrap_or(Cause::Place(layer));
        let (fields, symbols) =
            (&self.builder.threads.fields, &self.builder.threads.timeline.symbols);
        let key = number_in(fields, reserved::KEY, symbols)
            .filter(|_| !matches!(mark, Some((Link::Record, _))));
        let begins = match (event.kind, mark) {
            (EventKind::Start { id, .. }, _) => Some(Handle::Range(id)),
            (EventKind::CreateResource { id, .. }, _) => Some(Handle::Resource(id)),
            (_, Some((Link::Replay, replay))) => Some(Handle::Replay(replay)),
            _ => None,
        };
        for handle in begins.into_iter().chain(key.map(Handle::Key)) {
            self.began.entry(handle).or_insert(here);
        }
        // All that a replay's thread emits is the replay's.
        if replay.is_some() {
            return here;
        }
        if let Some((link @ (Link::Begin | Link::End), _)) =
            mark.filter(|mark| mark.1 != self.capture)
        {
            let depth = self.in_other_captures.entry(event.thread).or_default();
            *depth = if link == Link::Begin { *depth + 1 } else { depth.saturating_sub(1) };
            return here;
        }
        match (self.builder.add(event), event.kind) {
            (Subject::Call(call), _) => Cause::Call(call),
            (Subject::Job(job), _) => Cause::Job(job),
            (Subject::Key(key), _) => Cause::Handle(Handle::Key(key), layer),
            (Subject::All, _) | (_, EventKind::Lost { .. }) => Cause::Always,
            _ if matches!(mark, Some((Link::Begin, _))) => Cause::Always,
            (_, EventKind::Field { .. }) => Cause::Next,
            (_, EventKind::End { id }) => Cause::Handle(Handle::Range(id), layer),
            (_, EventKind::DestroyResource { id }) => Cause::Handle(Handle::Resource(id), layer),
            (_, EventKind::Push(attributes) | EventKind::Start { attributes, .. }) => {
                let is_captured =
                    self.in_other_captures.get(&event.thread).is_some_and(|&depth| depth > 0);
                if !is_captured && self.builder.threads.links.actor(layer).is_none() {
                    *self.outside.entry(attributes.name).or_default() += 1;
                }
                here
            }
            _ => here,
        }
    }
}

impl Links {
    /// The innermost run or capture at a layer.
    fn actor(&self, layer: Option<LayerId>) -> Option<Work> {
        let layers = std::iter::successors(layer, |&layer| self.layers[layer].below);
        layers.map(|layer| self.layers[layer].work).find(|work| !matches!(work, Work::Call(_)))
    }
}

/// Whether each layer, call and job is the capture's.
struct Verdicts<'a> {
    began: &'a HashMap<Handle, Cause>,
    layers: Vec<bool>,
    calls: Vec<bool>,
    jobs: Vec<bool>,
}

impl<'a> Verdicts<'a> {
    fn of(links: &Links, began: &'a HashMap<Handle, Cause>) -> Self {
        let [layers, calls, jobs] =
            [links.layers.len(), links.call_contexts.len(), links.jobs.len()]
                .map(|len| vec![false; len]);
        let mut verdicts = Self { began, layers, calls, jobs };
        // A coarse clock can sort an `enter` before its `submit`, and the next pass knows better. What
        // is owned stays owned, so the passes come to an end.
        loop {
            let before = verdicts.count();
            LayerId::all(links.layers.len()).for_each(|layer| verdicts.judge_layer(links, layer));
            CallId::all(verdicts.calls.len()).for_each(|call| _ = verdicts.judge_call(links, call));
            JobId::all(links.jobs.len()).for_each(|job| verdicts.judge_job(links, job));
            if verdicts.count() == before {
                return verdicts;
            }
        }
    }

    fn count(&self) -> usize {
        self.layers.iter().chain(&self.calls).chain(&self.jobs).filter(|&&owned| owned).count()
    }

    fn at(&self, layer: Option<LayerId>) -> bool {
        layer.is_some_and(|layer| self.layers[layer.get()])
    }

    fn judge_layer(&mut self, links: &Links, id: LayerId) {
        let layer = links.layers[id];
        self.layers[id.get()] = match layer.work {
            Work::Capture { .. } => true,
            Work::Call(_) => self.at(layer.below),
            Work::Run(run) => {
                let job = links.runs[run].job;
                self.judge_job(links, job);
                // A job from before the capture: a future that is polled here is awaited, but a closure
                // that runs here may be stolen.
                let is_awaited =
                    || links.actor(layer.below) == Some(Work::Capture { is_poll: true });
                self.jobs[job.get()] |= links.jobs[job].submit.is_none() && is_awaited();
                self.jobs[job.get()]
            }
        };
    }

    /// `None` for a call that began before the capture.
    fn judge_call(&mut self, links: &Links, call: CallId) -> Option<bool> {
        let context = links.call_contexts[call.get()]?;
        let parent = context.call.filter(|_| links.branches.contains(&call));
        self.calls[call.get()] |=
            match parent.filter(|parent| links.call_contexts[parent.get()].is_some()) {
                // Its parent's verdict may be a pass behind.
                Some(parent) => self.calls[parent.get()],
                None => self.at(context.layer),
            };
        Some(self.calls[call.get()])
    }

    fn judge_job(&mut self, links: &Links, id: JobId) {
        let job = &links.jobs[id];
        let Some(layer) = job.submit.map(|submit| submit.context.layer) else { return };
        let call = job.call.filter(|_| job.async_span.is_none());
        self.jobs[id.get()] |= match call.map(|call| self.judge_call(links, call)) {
            None => self.at(layer),
            Some(Some(owned)) => owned,
            // The call began before the capture did, so only the place can tell.
            Some(None) => match links.actor(layer) {
                Some(Work::Run(run)) => {
                    self.at(layer) && links.jobs[links.runs[run].job].call == call
                }
                _ => self.at(layer),
            },
        };
    }

    fn owns(&self, mut cause: Cause) -> bool {
        // A handle's cause is a place or a replay, and replays that wait on each other are nobody's.
        for _ in 0..self.began.len() + 2 {
            cause = match cause {
                Cause::Place(layer) => return self.at(layer),
                Cause::Call(call) => return self.calls[call.get()],
                Cause::Job(job) => return self.jobs[job.get()],
                Cause::Next | Cause::Always => return true,
                Cause::Handle(handle, layer) => {
                    self.began.get(&handle).copied().unwrap_or(Cause::Place(layer))
                }
            };
        }
        false
    }
}

/// A thread or category may have been named by anybody, at any time.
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
            EventKind::NameCategory { domain, category, .. } => {
                categories.contains(&(domain, category))
            }
            _ => false,
        };
    }
}

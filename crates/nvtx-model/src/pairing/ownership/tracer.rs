//! Has the pairing stage follow the events, and notes the cause of each.

use foldhash::{HashMap, HashSet};
use nvtx_protocol::link::Link;

use super::cause::{Cause, Handle};
use crate::event::{Event, EventKind, LinkMark, ThreadId, reserved};
use crate::pairing::builder::TimelineBuilder;
use crate::pairing::context::{JobId, LayerId, Work};
use crate::pairing::links::{Subject, number_in};
use crate::tables::OPEN;

#[derive(Default)]
pub(super) struct Tracer<'a> {
    capture: u32,
    pub(super) builder: TimelineBuilder,
    /// One for each event.
    pub(super) causes: Vec<Cause>,
    pub(super) began: HashMap<Handle, Cause>,
    /// The ranges that stem from no capture's code.
    pub(super) strays: Vec<(&'a str, Cause)>,
    stray_jobs: HashSet<JobId>,
    threads: HashMap<ThreadId, Thread<'a>>,
}

#[derive(Default)]
struct Thread<'a> {
    /// The copy number of the replay that it plays.
    replay: Option<u32>,
    /// How many other captures' code it is in.
    other_captures: u32,
    /// The causes of its open pushed ranges, by domain.
    pushed: HashMap<&'a str, Vec<Cause>>,
    /// The id and domain of the last range that it started.
    started: (u64, &'a str),
    /// The places of the `closing` marks that wait for its next pop or end.
    closing: Vec<usize>,
}

impl<'a> Tracer<'a> {
    pub(super) fn new(capture: u32) -> Self {
        Self { capture, ..Self::default() }
    }

    pub(super) fn follow(&mut self, event: &Event<&'a str>) {
        let mark = if let EventKind::Mark(mark) = &event.kind { LinkMark::of(mark) } else { None };
        let mark = mark.map(|mark| (mark.link, mark.copy));
        let cause = self.cause_of(event, mark);
        let cause = self.join_ends(event, mark.map(|(link, _)| link), cause);
        self.causes.push(cause);
    }

    fn cause_of(&mut self, event: &Event<&'a str>, mark: Option<(Link, u32)>) -> Cause {
        let layer =
            self.builder.threads.state(event.thread).and_then(|state| state.context().layer);
        let thread = self.threads.entry(event.thread).or_default();
        if let Some((Link::Adopt, replay)) = mark {
            thread.replay.get_or_insert(replay);
        }
        let replay = thread.replay.map(|replay| Cause::Handle(Handle::Replay(replay), None));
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
            let depth = &mut thread.other_captures;
            *depth = if link == Link::Begin { *depth + 1 } else { depth.saturating_sub(1) };
            return here;
        }

        let links = &self.builder.threads.links;
        let is_stray = match links.actor(layer) {
            _ if thread.other_captures > 0 => false,
            Some(Work::Run(run)) => self.stray_jobs.contains(&links.runs[run].job),
            actor => actor.is_none(),
        };
        let subject = self.builder.add(event);
        match (mark, subject.job(), event.kind) {
            (Some((link @ (Link::Exit | Link::End), _)), ..) => {
                self.leave(event.thread, link, layer)
            }
            _ if !is_stray => {}
            (Some((Link::Submit | Link::Async, _)), Some(job), _) => {
                _ = self.stray_jobs.insert(job)
            }
            (_, _, EventKind::Push(attributes)) => self.strays.push((attributes.name, here)),
            (_, _, EventKind::Start { id, attributes }) => {
                self.strays.push((attributes.name, Cause::Handle(Handle::Range(id), layer)))
            }
            _ => {}
        }
        match (subject, event.kind) {
            (Subject::Call(call), _) => Cause::Call(call),
            (Subject::Job(job) | Subject::Async(job, _) | Subject::Run(job, _), _) => {
                Cause::Job(job)
            }
            (Subject::Key(key), _) => Cause::Handle(Handle::Key(key), layer),
            (Subject::All, _) | (_, EventKind::Lost { .. }) => Cause::Always,
            _ if matches!(mark, Some((Link::Begin, _))) => Cause::Always,
            (_, EventKind::Field { .. }) => Cause::Next,
            (_, EventKind::Start { id, .. } | EventKind::End { id }) => {
                Cause::Handle(Handle::Range(id), layer)
            }
            (_, EventKind::DestroyResource { id }) => Cause::Handle(Handle::Resource(id), layer),
            _ => here,
        }
    }

    /// A range that is held across an `.await` stays on the thread after its poll. What the thread
    /// does next is not that poll's.
    fn leave(&mut self, thread: ThreadId, link: Link, layer: Option<LayerId>) {
        let links = &self.builder.threads.links;
        let Some(left) = links.acting_layer(layer) else { return };
        let has_ended = match links.layers[left].work {
            Work::Run(run) => links.runs[run].row.end != OPEN,
            _ => link == Link::End,
        };
        let below = links.layers[left].below;
        if let Some(state) = self.builder.threads.state_mut(thread).filter(|_| has_ended) {
            let held =
                state.frames.values_mut().rev().take_while(|frame| frame.layer >= Some(left));
            held.for_each(|frame| frame.layer = below);
        }
    }

    /// Whatever closes or continues a range goes with that range, in whoever's code it happens.
    fn join_ends(&mut self, event: &Event<&'a str>, link: Option<Link>, mut cause: Cause) -> Cause {
        let thread = self.threads.entry(event.thread).or_default();
        match (event.kind, link) {
            (EventKind::Push(attributes), _) => {
                thread.pushed.entry(attributes.domain).or_default().push(cause)
            }
            (EventKind::Pop { domain }, _) => {
                cause = thread.pushed.get_mut(domain).and_then(Vec::pop).unwrap_or(cause);
            }
            (EventKind::Start { id, attributes }, _) => thread.started = (id, attributes.domain),
            (_, Some(Link::Closing)) => thread.closing.push(self.causes.len()),
            (_, Some(Link::Continue)) => {
                let (id, domain) = thread.started;
                // If it was pushed before the capture began, no part of it is the capture's.
                let pushed = thread.pushed.entry(domain).or_default();
                if pushed.is_empty() {
                    pushed.push(Cause::Place(None));
                }
                cause = pushed[pushed.len() - 1];
                self.began.insert(Handle::Range(id), cause);
                self.strays.pop_if(
                    |stray| matches!(stray.1, Cause::Handle(Handle::Range(own), _) if own == id),
                );
            }
            _ => {}
        }
        if matches!(event.kind, EventKind::Pop { .. } | EventKind::End { .. }) {
            thread.closing.drain(..).for_each(|place| self.causes[place] = cause);
        }
        cause
    }
}

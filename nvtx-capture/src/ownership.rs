//! Picks, from every thread's events, those that one capture caused.
//!
//! An event belongs to whoever owns the innermost frame on its thread: a capture's own code, or a run
//! of a job. So a job that a waiting worker steals stays its own call's.

use foldhash::{HashMap, HashSet};
use nvtx_model::LinkMark;
use nvtx_protocol::link::{Id, Link};
use nvtx_trace::{Event, EventKind, ThreadId};

/// What a link mark names, within its copy of the runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Key {
    Call(u32, u32),
    Job(u32, Id),
    Replay(u32),
    Range(u64),
    Resource(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Frame {
    /// The capture's own code, which is a future's poll or not.
    Own {
        is_poll: bool,
    },
    Job {
        copy: u32,
        id: Id,
        owned: bool,
    },
}

#[derive(Debug, Default)]
struct ThreadState {
    frames: Vec<Frame>,
    /// Whether it plays a replay that the capture began.
    adopted: bool,
}

/// Which events a capture owns.
#[derive(Debug)]
pub(crate) struct Ownership {
    /// One for each event.
    pub(crate) owned: Vec<bool>,
    /// Whether one of its tasks is running on another thread than the one that finishes it.
    pub(crate) has_running_tasks: bool,
}

impl Ownership {
    /// `events` are in order of time, and `capture` is the copy number of its `begin` marks.
    pub(crate) fn of<'a>(
        events: impl Iterator<Item = Event<&'a str>> + Clone,
        capture: u32,
        finishing_tid: Option<u32>,
    ) -> Self {
        let mut judge = Judge { capture, ..Judge::default() };
        let mut owned: Vec<bool>;
        // A coarse clock can sort an `enter` before its `submit`, and the next pass knows better.
        loop {
            judge.threads.clear();
            owned = events.clone().map(|event| judge.owns(&event)).collect();
            if !judge.asked_early.drain().any(|key| judge.verdicts.get(&key) == Some(&true)) {
                break;
            }
        }
        keep_needed_names(events, &mut owned);
        let is_running = |frame: &Frame| matches!(frame, Frame::Job { owned: true, .. });
        let mut others = judge.threads.iter().filter(|(id, _)| Some(id.tid) != finishing_tid);
        Self {
            owned,
            has_running_tasks: others.any(|(_, thread)| thread.frames.iter().any(is_running)),
        }
    }
}

#[derive(Debug, Default)]
struct Judge {
    capture: u32,
    threads: HashMap<ThreadId, ThreadState>,
    /// Whether each thing that began during the capture is its own.
    verdicts: HashMap<Key, bool>,
    /// What was asked about while it had no verdict.
    asked_early: HashSet<Key>,
}

impl Judge {
    fn owns(&mut self, event: &Event<&str>) -> bool {
        let thread = self.threads.entry(event.thread).or_default();
        let (frame, adopted) = (thread.frames.last().copied(), thread.adopted);
        let here =
            adopted || matches!(frame, Some(Frame::Own { .. } | Frame::Job { owned: true, .. }));
        if let Some(mark) = LinkMark::of(event) {
            // All that a replay's thread emits is the replay's.
            return adopted || self.owns_link(mark, event.thread, frame, here);
        }
        match event.kind {
            EventKind::Start { id, .. } => self.decide(Key::Range(id), here),
            EventKind::End { id } => self.verdict(Key::Range(id)).unwrap_or(here),
            EventKind::CreateResource { id, .. } => self.decide(Key::Resource(id), here),
            EventKind::DestroyResource { id } => self.verdict(Key::Resource(id)).unwrap_or(here),
            EventKind::Lost { .. } => true,
            _ => here,
        }
    }

    fn owns_link(
        &mut self,
        mark: LinkMark,
        thread: ThreadId,
        frame: Option<Frame>,
        here: bool,
    ) -> bool {
        let LinkMark { link, copy, value } = mark;
        let (id, is_own) = (Id(value), copy == self.capture);
        let job = Key::Job(copy, id);
        match link {
            Link::Call | Link::Branch => {
                let parent = self.verdicts.get(&Key::Call(copy, (value >> 32) as u32));
                self.decide(Key::Call(copy, value as u32), parent.copied().unwrap_or(here))
            }
            Link::Submit if id.is_founder() => {
                self.decide(Key::Call(copy, id.call()), here);
                self.decide(job, here)
            }
            Link::Submit => {
                // The call began before the capture did, so only the place can tell.
                let by_place = match frame {
                    Some(Frame::Job { id: outer, owned, .. }) => owned && outer.call() == id.call(),
                    own => own.is_some(),
                };
                let owned = self.verdict(Key::Call(copy, id.call())).unwrap_or(by_place);
                self.decide(job, owned)
            }
            Link::Async => self.decide(job, here),
            Link::Enter => {
                // A job from before the capture: a future that is polled here is awaited, but a closure
                // that runs here may be stolen.
                let is_awaited = frame == Some(Frame::Own { is_poll: true });
                let owned =
                    self.verdict(job).unwrap_or_else(|| is_awaited && self.decide(job, true));
                self.thread(thread).frames.push(Frame::Job { copy, id, owned });
                owned
            }
            Link::Exit => {
                let is_it = |frame: &Frame| matches!(*frame, Frame::Job { copy: c, id: i, .. } if (c, i) == (copy, id));
                matches!(self.thread(thread).leave(is_it), Some(Frame::Job { owned: true, .. }))
            }
            Link::Done => self.verdict(job).unwrap_or(false),
            Link::Begin if is_own => {
                self.thread(thread).frames.push(Frame::Own { is_poll: value != 0 });
                true
            }
            Link::End if is_own => {
                self.thread(thread).leave(|frame| matches!(frame, Frame::Own { .. })).is_some()
            }
            Link::Begin | Link::End => here,
            Link::Replay => self.decide(Key::Replay(copy), here),
            Link::Adopt => {
                let owned = self.verdict(Key::Replay(copy)).unwrap_or(false);
                self.thread(thread).adopted = owned;
                owned
            }
        }
    }

    fn thread(&mut self, id: ThreadId) -> &mut ThreadState {
        self.threads.entry(id).or_default()
    }

    /// What is owned stays owned, so that the passes come to an end.
    fn decide(&mut self, key: Key, owned: bool) -> bool {
        let verdict = self.verdicts.entry(key).or_default();
        *verdict |= owned;
        *verdict
    }

    fn verdict(&mut self, key: Key) -> Option<bool> {
        let verdict = self.verdicts.get(&key).copied();
        if verdict != Some(true) {
            self.asked_early.insert(key);
        }
        verdict
    }
}

impl ThreadState {
    fn leave(&mut self, is_it: impl Fn(&Frame) -> bool) -> Option<Frame> {
        Some(self.frames.remove(self.frames.iter().rposition(is_it)?))
    }
}

/// A thread or category may have been named by anybody, at any time.
fn keep_needed_names<'a>(events: impl Iterator<Item = Event<&'a str>> + Clone, owned: &mut [bool]) {
    let (mut threads, mut categories) = (HashSet::default(), HashSet::default());
    for (event, _) in events.clone().zip(&*owned).filter(|&(_, &owned)| owned) {
        threads.insert(event.thread.tid);
        if let EventKind::Push(attributes)
        | EventKind::Mark(attributes)
        | EventKind::Start { attributes, .. } = event.kind
            && attributes.category != 0
        {
            categories.insert((attributes.domain, attributes.category));
        }
    }
    for (event, owned) in events.zip(owned) {
        *owned |= match event.kind {
            EventKind::NameThread { tid, .. } => threads.contains(&tid),
            EventKind::NameCategory { domain, category, .. } => {
                categories.contains(&(domain, category))
            }
            _ => false,
        };
    }
}

//! What is kept of a future between its polls.

use std::fmt::Display;
use std::thread;

use nvtx_protocol::Payload;
use nvtx_protocol::link::{Id, Link};

use crate::backend;
use crate::call::{Call, CallToken, Current};
use crate::cold_box::ColdBox;
use crate::fields::{Fallible, Key, Outcome, Subject, Values};
use crate::links::{Entered, Links};
use crate::range::{Details, Style};
use crate::registry::Started;
use crate::stack::{Hold, InCall, Level, Ticket};

/// A future's tracker, which it has only while a tool is attached.
pub type Tracked = Option<ColdBox<Tracker>>;

#[derive(Debug)]
enum Stage {
    /// An async function before its first poll.
    Unpolled { polls: bool, parent: Option<Call> },
    /// An async function with its range open.
    Open { id: Id, _range: Started },
    /// A wrapped future.
    Task { id: Id, has_run: bool },
    /// One that has no range, or no longer.
    Unseen,
}

/// What each of a future's own ranges shows.
#[derive(Debug)]
pub(crate) struct Look {
    pub(crate) style: &'static Style<'static>,
    pub(crate) payload: Option<Payload>,
    pub(crate) values: Option<ColdBox<Values>>,
    pub(crate) key: Option<Key>,
}

impl Look {
    fn new(style: &'static Style<'static>, details: Details<'_>) -> Self {
        let values = details.values.map(|values| ColdBox::new(values.clone()));
        Self { style, payload: details.payload, values, key: details.key }
    }

    fn parts(&mut self) -> (&Style<'static>, Details<'_>) {
        let Self { style, payload, key, .. } = *self;
        (style, Details { payload, values: self.values.as_deref_mut(), more: &mut [], key })
    }
}

/// A poll that is under way.
#[derive(Debug)]
struct Polling {
    range: Option<Ticket>,
    _entered: Option<Entered>,
    level: Level,
    was_panicking: bool,
}

/// What a future keeps while a tool is attached. Dropping it ends the future's range.
#[derive(Debug)]
pub struct Tracker {
    links: &'static Links,
    look: Option<Look>,
    /// The call that its own ranges belong to.
    call: Option<Call>,
    /// Where its body had got to at the end of the last poll; during one, what was current before.
    saved: Current,
    stage: Stage,
    polling: Option<Polling>,
}

impl Style<'static> {
    /// Prepares an async function's range, which opens at its first poll.
    pub fn track(&'static self, details: Details<'_>, polls: bool) -> Tracked {
        let (links, parent) = (Links::get()?, Call::current());
        let call = if self.opens_call() { Some(Call::next(self.domain)) } else { parent };
        let stage = Stage::Unpolled { polls, parent };
        Some(Tracker::new(links, Some(Look::new(self, details)), call, stage))
    }
}

impl Tracker {
    fn new(
        links: &'static Links,
        look: Option<Look>,
        call: Option<Call>,
        stage: Stage,
    ) -> ColdBox<Self> {
        let saved = Current { call, scope: None };
        ColdBox::new(Self { links, look, call, saved, stage, polling: None })
    }

    pub(crate) fn task(links: &'static Links, look: Look, id: Id, call: Call) -> ColdBox<Self> {
        Self::new(links, Some(look), Some(call), Stage::Task { id, has_run: false })
    }

    /// For an async block that has no range, but holds scopes.
    #[inline]
    pub fn for_scopes() -> Tracked {
        #[cold]
        #[inline(never)]
        fn attached() -> Tracked {
            Some(Tracker::new(
                Links::get()?,
                None,
                None,
                Stage::Unpolled { polls: false, parent: None },
            ))
        }

        if backend::may_be_attached() { attached() } else { None }
    }

    /// Begins the first poll of a body that is running already.
    #[inline]
    pub fn begun(mut tracker: Tracked) -> Tracked {
        if let Some(tracker) = &mut tracker {
            tracker.resume();
        }
        tracker
    }

    /// The call that the future hands to the tasks written in it.
    #[inline]
    pub fn token(tracker: &Tracked) -> &'static CallToken {
        CallToken::new(tracker.as_ref().and_then(|tracker| tracker.call))
    }

    /// Makes the future's call current while the function that returns it runs.
    #[inline]
    pub fn while_making(tracker: &Tracked) -> Option<impl Sized + use<>> {
        Some(InCall::new(tracker.as_ref()?.call?, Hold::Tight))
    }

    /// Does what `err` asks for with the future's result.
    #[inline]
    pub fn check_result(tracker: &Tracked, result: &impl Fallible) {
        if let Some(tracker) = tracker
            && let Some(error) = result.error()
        {
            tracker.fail(error);
        }
    }

    fn fail(&self, error: &dyn Display) {
        self.report(Outcome::Error(error));
    }

    fn report(&self, outcome: Outcome<'_>) {
        match self.stage {
            Stage::Open { id, .. } => outcome.report(Subject::Linked(id)),
            Stage::Task { id, has_run: true } if id.has_range() => {
                outcome.report(Subject::Linked(id))
            }
            Stage::Task { .. } | Stage::Unpolled { .. } | Stage::Unseen => {}
        }
    }

    fn open(&mut self, polls: bool, parent: Option<Call>) {
        // One that was made outside any call belongs to the call that first polls it.
        self.call = self.call.or_else(Call::current);
        (self.saved.call, self.stage) = (self.call, Stage::Unseen);
        let Some((style, details)) = self.look.as_mut().map(Look::parts) else { return };
        let range = style.start_in(self.call, details);
        if let Some(call) = self.call.filter(|_| style.opens_call()) {
            call.announce(self.links, parent, range.is_some());
        }
        self.stage = range.map_or(Stage::Unseen, |range| Stage::Open {
            id: self.links.announce_async(self.call.map_or(0, |call| call.index), polls),
            _range: range,
        });
    }

    /// Makes this future's work current, unless it is.
    #[cold]
    #[inline(never)]
    pub(super) fn resume(&mut self) {
        if self.polling.is_some() {
            return;
        }
        if let Stage::Unpolled { polls, parent } = self.stage {
            self.open(polls, parent);
        }
        let id = match &mut self.stage {
            Stage::Open { id, .. } => Some(*id),
            Stage::Task { id, has_run } => {
                *has_run = true;
                Some(*id)
            }
            Stage::Unpolled { .. } | Stage::Unseen => None,
        };
        let entered = id.map(|id| self.links.enter(id));
        let look = self.look.as_mut().filter(|_| id.is_some_and(Id::has_range));
        let range = look.map(Look::parts).and_then(|(style, details)| {
            style.push_in(self.call, details, Hold::Tight).map(Ticket::ignoring_panic)
        });
        if let Some(scope) = self.saved.scope {
            self.links.mark(Link::Enter, scope.0);
        }
        self.saved = self.saved.install();
        let (level, was_panicking) = (Level::now(), thread::panicking());
        self.polling = Some(Polling { range, _entered: entered, level, was_panicking });
    }

    /// Gives the thread back to whatever polled this future.
    #[cold]
    #[inline(never)]
    pub(super) fn suspend(&mut self) {
        drop(self.leave());
    }

    /// All of a poll's end but its `exit` mark, which dropping the result makes.
    fn leave(&mut self) -> Option<Polling> {
        let mut polling = self.polling.take()?;
        polling.level.clear();
        self.saved = self.saved.install();
        if let Some(scope) = self.saved.scope {
            self.links.mark(Link::Exit, scope.0);
        }
        polling.range = None;
        Some(polling)
    }
}

impl Drop for Tracker {
    fn drop(&mut self) {
        // It lasts to the end, since `exit` tells a capture that it need wait no longer.
        let polling = self.leave();
        match &polling {
            Some(poll) if thread::panicking() && !poll.was_panicking => self.report(Outcome::Panic),
            Some(_) => {}
            None => self.report(Outcome::Cancelled),
        }
        if let Stage::Task { id, .. } = std::mem::replace(&mut self.stage, Stage::Unseen) {
            self.links.mark(Link::Done, id.0);
        }
    }
}

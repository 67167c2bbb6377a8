//! Async functions and wrapped futures. What a future works for is current only while it is polled,
//! so it follows the future across threads and never reaches another on the same worker.

use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll};

use nvtx_protocol::Payload;
use nvtx_protocol::link::{Id, Link};

use crate::call::{Call, CallToken, Current};
use crate::cold_box::ColdBox;
use crate::links::Links;
use crate::range::{Label, Registered, Style};
use crate::registry::Started;
use crate::text::Text;

#[derive(Debug)]
enum Stage {
    /// An async function before its first poll.
    Unpolled {
        polls: bool,
        parent: Option<Call>,
    },
    /// An async function with its range open.
    Open {
        id: Id,
        _range: Started,
    },
    /// An async function that the filter hides.
    Hidden,
    /// A wrapped future.
    Task(Id),
    Done,
}

/// What an [`Instrumented`] future keeps while a tool is attached.
#[derive(Debug)]
pub struct Tracker {
    style: &'static Style,
    links: &'static Links,
    payload: Option<Payload>,
    text: Option<Box<Text>>,
    registered: Option<Registered>,
    /// The call that its own ranges belong to.
    call: Option<Call>,
    /// Where its body had got to at the end of the last poll.
    inside: Current,
    stage: Stage,
}

impl Style {
    /// Prepares an async function's range, which opens at its first poll.
    pub fn track(
        &'static self,
        payload: Option<Payload>,
        label: &Label<'_>,
        polls: bool,
    ) -> Option<ColdBox<Tracker>> {
        let (links, parent) = (Links::get()?, Call::current());
        let call = if self.opens_call() { Some(Call::next(self.domain)) } else { parent };
        let text = match *label {
            Label::Format(arguments) => Some(Box::new(Text::formatted(arguments))),
            _ => None,
        };
        let (inside, stage) = (Current { call, scope: None }, Stage::Unpolled { polls, parent });
        let tracker =
            Tracker { style: self, links, payload, text, registered: None, call, inside, stage };
        Some(ColdBox::new(tracker))
    }
}

impl Tracker {
    pub(crate) fn task(
        style: &'static Style,
        links: &'static Links,
        id: Id,
        call: Call,
        payload: Option<Payload>,
        registered: Option<Registered>,
    ) -> ColdBox<Self> {
        let (call, stage) = (Some(call), Stage::Task(id));
        let inside = Current { call, scope: None };
        ColdBox::new(Self { style, links, payload, text: None, registered, call, inside, stage })
    }

    /// The call that the future hands to the tasks written in it.
    #[inline]
    pub fn token(tracker: &Option<ColdBox<Self>>) -> &'static CallToken {
        CallToken::new(tracker.as_ref().and_then(|tracker| tracker.call))
    }

    fn label(&self) -> Label<'_> {
        self.text.as_deref().map_or(Label::Registered(self.registered), Label::Text)
    }

    fn open(&mut self, polls: bool, parent: Option<Call>) {
        // One that was made outside any call belongs to the call that first polls it.
        self.call = self.call.or_else(Call::current);
        self.inside.call = self.call;
        let range = self.style.start_in(self.call, self.payload, &self.label());
        if let Some(call) = self.call.filter(|_| self.style.opens_call()) {
            call.announce(self.links, parent, range.is_some());
        }
        self.stage = range.map_or(Stage::Hidden, |range| Stage::Open {
            id: self.links.announce_async(self.call, polls),
            _range: range,
        });
    }

    /// Runs `poll`, which says whether the future completed, with this one's work current.
    #[cold]
    #[inline(never)]
    fn poll(&mut self, poll: &mut dyn FnMut() -> bool) {
        if let Stage::Unpolled { polls, parent } = self.stage {
            self.open(polls, parent);
        }
        let id = match self.stage {
            Stage::Open { id, .. } | Stage::Task(id) => Some(id),
            Stage::Unpolled { .. } | Stage::Hidden | Stage::Done => None,
        };
        let entered = id.map(|id| self.links.enter(id));
        let completed = {
            let _range = id
                .filter(|id| id.has_range())
                .and_then(|_| self.style.push_in(self.call, self.payload, &self.label()));
            let _inside = Inside::resume(self.links, &mut self.inside);
            poll()
        };
        if completed {
            // Before `exit`, which tells a capture that it need wait no longer.
            self.finish();
        }
        drop(entered);
    }

    fn finish(&mut self) {
        if let Stage::Task(id) = std::mem::replace(&mut self.stage, Stage::Done) {
            self.links.mark(Link::Done, id.0);
        }
    }
}

impl Drop for Tracker {
    fn drop(&mut self) {
        self.finish();
    }
}

/// Swaps a future's [`Current`] in for one poll, and out again, also on a panic.
struct Inside<'a> {
    links: &'a Links,
    saved: &'a mut Current,
}

impl<'a> Inside<'a> {
    fn resume(links: &'a Links, saved: &'a mut Current) -> Self {
        if let Some(scope) = saved.scope {
            links.mark(Link::Enter, scope.0);
        }
        *saved = saved.install();
        Self { links, saved }
    }
}

impl Drop for Inside<'_> {
    fn drop(&mut self) {
        *self.saved = self.saved.install();
        if let Some(scope) = self.saved.scope {
            self.links.mark(Link::Exit, scope.0);
        }
    }
}

/// A future with its range. It is one word larger than `F`.
#[derive(Debug)]
#[must_use = "futures do nothing unless you `.await` or poll them"]
pub struct Instrumented<F> {
    /// Dropped first, so that a cancelled future's inner ranges end before its own.
    future: F,
    tracker: Option<ColdBox<Tracker>>,
}

impl<F> Instrumented<F> {
    /// Wraps `future`.
    #[inline]
    pub fn new(tracker: Option<ColdBox<Tracker>>, future: F) -> Self {
        Self { future, tracker }
    }
}

impl<F: Future> Future for Instrumented<F> {
    type Output = F::Output;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        // SAFETY: `future` is pinned with `self`: it is never moved out, this type has no `Drop`,
        // and it is `Unpin` only if `F` is.
        let (mut future, tracker) = unsafe {
            let this = self.get_unchecked_mut();
            (Pin::new_unchecked(&mut this.future), &mut this.tracker)
        };
        let Some(tracker) = tracker else { return future.poll(context) };
        let mut result = Poll::Pending;
        let outcome = &mut result;
        tracker.poll(&mut move || {
            *outcome = future.as_mut().poll(context);
            outcome.is_ready()
        });
        result
    }
}

/// Gives an inner `async` block the return type of its function, without naming that type, so that
/// its `return`s and its tail coerce as they did. Both begin with `if false { return *w.get(); }`.
#[derive(Debug)]
pub struct Witness<T>(PhantomData<fn() -> T>);

impl<T> Witness<T> {
    /// A witness whose type is inferred.
    pub const NEW: Self = Self(PhantomData);

    /// Never called. The box keeps lints from seeing a call that cannot return, should `T` be `!`.
    pub fn get(self) -> Box<T> {
        unreachable!()
    }
}

impl<T> Clone for Witness<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Witness<T> {}

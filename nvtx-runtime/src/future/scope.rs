//! `nvtx_scope!` in an async body. It may be open across an `.await`, so it is a start/end range.

use std::thread;

use nvtx_protocol::link::Link;

use crate::call::{Call, CallToken, Current};
use crate::cold_box::ColdBox;
use crate::fields::{Outcome, Subject};
use crate::links::Links;
use crate::range::{Details, Style};
use crate::registry::Started;

/// An open scope of an async body.
#[derive(Debug)]
pub struct AsyncScope {
    links: &'static Links,
    call: Option<Call>,
    /// What it made current, and what was before, if its future keeps that between polls.
    nested: Option<(Current, Current)>,
    range: Option<Started>,
    was_panicking: bool,
}

impl Style<'_> {
    /// Opens a scope in an async body.
    ///
    /// `tracked` says that the body is directly that of a future whose tracker saves what is current
    /// between polls. In any other async code the scope must leave the thread's state alone.
    pub fn async_scope(&self, details: Details<'_>, tracked: bool) -> Option<ColdBox<AsyncScope>> {
        if !self.is_shown() && !self.opens_call() {
            return None;
        }
        let (links, outer) = (Links::get()?, Current::get());
        let call = if self.opens_call() { Some(Call::next(self.domain)) } else { outer.call };
        let range = self.start_in(call, details);
        if let Some(call) = call.filter(|_| self.opens_call()) {
            call.announce(links, outer.call, range.is_some());
        }
        let nested = tracked.then(|| {
            let id = range
                .as_ref()
                .map(|_| links.announce_async(call.map_or(0, |call| call.index), false));
            let own = Current { call, scope: id.or(outer.scope) };
            switch(links, own);
            (own, outer)
        });
        Some(ColdBox::new(AsyncScope {
            links,
            call,
            nested,
            range,
            was_panicking: thread::panicking(),
        }))
    }
}

impl AsyncScope {
    /// The call that the scope hands to the tasks written after it.
    #[inline]
    pub fn token(scope: &Option<ColdBox<Self>>) -> &'static CallToken {
        CallToken::new(scope.as_ref().and_then(|scope| scope.call))
    }
}

impl Drop for AsyncScope {
    fn drop(&mut self) {
        // A cancelled future is dropped outside its polls, where its scope is not current.
        let current = Current::get();
        let is_own =
            |own: Current| current.scope == own.scope && (own.scope.is_some() || current == own);
        let is_cancelled = self.nested.is_some_and(|(own, _)| !is_own(own));
        if let Some((own, outer)) = self.nested.filter(|_| !is_cancelled) {
            // A call that a suspended future has opened since then stays current.
            let call = if current.call == own.call { outer.call } else { current.call };
            switch(self.links, Current { call, ..outer });
        }
        match self.range {
            Some(_) if is_cancelled => Outcome::Cancelled.report(Subject::Closing),
            Some(_) if thread::panicking() && !self.was_panicking => {
                Outcome::Panic.report(Subject::Closing);
            }
            _ => {}
        }
    }
}

/// Only a body's innermost scope is entered, so that a poll costs the same however many are open.
fn switch(links: &Links, to: Current) {
    if let Some(scope) = to.install().scope {
        links.mark(Link::Exit, scope.0);
    }
    if let Some(scope) = to.scope {
        links.mark(Link::Enter, scope.0);
    }
}

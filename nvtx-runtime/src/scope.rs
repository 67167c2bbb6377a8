//! `nvtx_scope!` in an async body. It may be open across an `.await`, so it is a start/end range.

use nvtx_protocol::Payload;
use nvtx_protocol::link::Link;

use crate::call::{Call, CallToken, Current};
use crate::cold_box::ColdBox;
use crate::links::Links;
use crate::range::{Label, Style};
use crate::registry::Started;

/// An open scope of an async body.
#[derive(Debug)]
pub struct AsyncScope {
    links: &'static Links,
    call: Option<Call>,
    /// What it made current, and what was before, if its future keeps that between polls.
    nested: Option<(Current, Current)>,
    _range: Option<Started>,
}

impl Style {
    /// Opens a scope in an async body.
    ///
    /// `tracked` says that the body is directly that of an `Instrumented` future, which saves what is
    /// current between polls. In any other async block the scope must leave the thread's state alone.
    pub fn async_scope(
        &self,
        payload: Option<Payload>,
        label: &Label<'_>,
        tracked: bool,
    ) -> Option<ColdBox<AsyncScope>> {
        if !self.is_shown() && !self.opens_call() {
            return None;
        }
        let (links, outer) = (Links::get()?, Current::get());
        let call = if self.opens_call() { Some(Call::next(self.domain)) } else { outer.call };
        let range = self.start_in(call, payload, label);
        if let Some(call) = call.filter(|_| self.opens_call()) {
            call.announce(links, outer.call, range.is_some());
        }
        let nested = tracked.then(|| {
            let id = range.as_ref().map(|_| links.announce_async(call, false));
            let own = Current { call, scope: id.or(outer.scope) };
            switch(links, own);
            (own, outer)
        });
        Some(ColdBox::new(AsyncScope { links, call, nested, _range: range }))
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
        if let Some((own, outer)) = self.nested
            && Current::get() == own
        {
            switch(self.links, outer);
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

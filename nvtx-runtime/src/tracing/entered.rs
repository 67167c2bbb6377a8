//! The spans that this thread has entered. A pop closes the newest range of its domain, so a span
//! that is exited out of order waits for the ones above it.

use std::cell::RefCell;
use std::ptr;

use tracing_core::span::Id;

use super::fields::Shown;
use crate::registry::{LiveDomain, Pushed};

struct Entry {
    /// `None` once it has been exited.
    span: Option<Id>,
    domain: &'static LiveDomain,
    _range: Pushed,
}

thread_local!(static ENTERED: RefCell<Vec<Entry>> = const { RefCell::new(Vec::new()) });

/// Does nothing in a thread's last moments, or if the tool itself enters a span.
fn with_entered(change: impl FnOnce(&mut Vec<Entry>)) {
    let _ = ENTERED.try_with(|entered| entered.try_borrow_mut().map(|mut list| change(&mut list)));
}

pub(super) fn enter(span: &Id, shown: &Shown) {
    with_entered(|entered| {
        let range = shown.domain.push(&shown.event());
        entered.push(Entry { span: Some(span.clone()), domain: shown.domain, _range: range });
    });
}

pub(super) fn exit(span: &Id) {
    with_entered(|entered| {
        let Some(entry) = entered.iter_mut().rfind(|entry| entry.span.as_ref() == Some(span))
        else {
            return;
        };
        entry.span = None;
        let domain = entry.domain;
        while let Some(newest) = entered.iter().rposition(|entry| ptr::eq(entry.domain, domain))
            && entered[newest].span.is_none()
        {
            entered.remove(newest);
        }
    });
}

//! The spans that this thread has entered.

use std::cell::RefCell;

use tracing_core::span::Id;

use super::shown::Shown;
use crate::fields::Key;
use crate::stack::Pushed;

struct Entry {
    span: Id,
    key: Option<Key>,
    _range: Option<Pushed>,
}

thread_local!(static ENTERED: RefCell<Vec<Entry>> = const { RefCell::new(Vec::new()) });

/// Does nothing in a thread's last moments, or if the tool itself enters a span.
fn with_entered(change: impl FnOnce(&mut Vec<Entry>)) {
    let _ = ENTERED.try_with(|entered| entered.try_borrow_mut().map(|mut list| change(&mut list)));
}

pub(super) fn enter(span: &Id, shown: &Shown) {
    with_entered(|entered| {
        let (range, key) = shown.push();
        entered.push(Entry { span: span.clone(), key, _range: range });
    });
}

pub(super) fn exit(span: &Id) {
    with_entered(|entered| {
        if let Some(at) = entered.iter().rposition(|entry| entry.span == *span) {
            entered.remove(at);
        }
    });
}

/// Visits the key of each range that `span` has open on this thread.
pub(super) fn for_each_key(span: &Id, visit: impl FnMut(Key)) {
    with_entered(|entered| {
        entered
            .iter()
            .filter(|entry| entry.span == *span)
            .filter_map(|entry| entry.key)
            .for_each(visit);
    });
}

//! What is open on one thread.
//!
//! NVTX keeps a stack per domain, so a range can close while a later one of another domain is open.
//! Such an entry stays in place, closed, until all above it have gone, which keeps each step O(1).

use foldhash::HashMap;

use super::rows::Index;
use crate::symbols::Symbol;

/// What something happened inside of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Scope {
    #[default]
    Root,
    Row(Index),
    /// A run or poll, whose place in the tree may not be known yet.
    Job(Index),
    /// The code given to a capture.
    Capture(Index),
}

/// Where a thread is.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Context {
    pub scope: Scope,
    pub call: Option<Index>,
}

/// What closes an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Closer {
    Pop(Symbol),
    Exit(Index),
    End(Index),
}

#[derive(Clone, Copy, Debug)]
struct Entry<T> {
    value: T,
    /// The entry below that has the same closer.
    previous: Option<Index>,
    open: bool,
}

/// A stack whose entries may close out of order.
#[derive(Debug)]
pub(super) struct Stack<T> {
    entries: Vec<Entry<T>>,
    newest: HashMap<Closer, Index>,
}

impl<T> Default for Stack<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), newest: HashMap::default() }
    }
}

impl<T: Copy> Stack<T> {
    pub(super) fn top(&self) -> Option<T> {
        self.entries.last().map(|entry| entry.value)
    }

    pub(super) fn top_mut(&mut self) -> Option<&mut T> {
        self.entries.last_mut().map(|entry| &mut entry.value)
    }

    pub(super) fn open(&mut self, closer: Closer, value: T) {
        let previous = self.newest.insert(closer, Index::new(self.entries.len()));
        self.entries.push(Entry { value, previous, open: true });
    }

    pub(super) fn close(&mut self, closer: Closer) -> Option<T> {
        let entry = &mut self.entries[self.newest.remove(&closer)?];
        entry.open = false;
        if let Some(previous) = entry.previous {
            self.newest.insert(closer, previous);
        }
        let value = entry.value;
        while self.entries.pop_if(|entry| !entry.open).is_some() {}
        Some(value)
    }
}

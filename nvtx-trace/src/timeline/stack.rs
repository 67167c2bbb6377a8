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
    closer: Closer,
    /// The entry below that has the same closer, once this one is listed.
    previous: Option<Index>,
    open: bool,
}

/// A stack whose entries may close out of order.
#[derive(Debug)]
pub(super) struct Stack<T> {
    entries: Vec<Entry<T>>,
    /// Covers the first `listed` entries. The rest are listed only when something closes out of order.
    newest: HashMap<Closer, Index>,
    listed: usize,
}

impl<T> Default for Stack<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), newest: HashMap::default(), listed: 0 }
    }
}

impl<T: Copy> Stack<T> {
    pub(super) fn top(&self) -> Option<T> {
        self.entries.last().map(|entry| entry.value)
    }

    pub(super) fn top_closer(&self) -> Option<Closer> {
        self.entries.last().map(|entry| entry.closer)
    }

    pub(super) fn top_mut(&mut self) -> Option<&mut T> {
        self.entries.last_mut().map(|entry| &mut entry.value)
    }

    pub(super) fn open(&mut self, closer: Closer, value: T) {
        self.entries.push(Entry { value, closer, previous: None, open: true });
    }

    #[inline]
    pub(super) fn close(&mut self, closer: Closer) -> Option<T> {
        let value = match self.entries[self.listed..].last() {
            Some(top) if top.closer == closer => self.entries.pop()?.value,
            _ => self.close_listed(closer)?,
        };
        while self.entries.pop_if(|entry| !entry.open).is_some() {}
        self.listed = self.listed.min(self.entries.len());
        Some(value)
    }

    #[cold]
    fn close_listed(&mut self, closer: Closer) -> Option<T> {
        for (place, entry) in self.entries.iter_mut().enumerate().skip(self.listed) {
            entry.previous = self.newest.insert(entry.closer, Index::new(place));
        }
        self.listed = self.entries.len();

        let entry = &mut self.entries[self.newest.remove(&closer)?];
        entry.open = false;
        if let Some(previous) = entry.previous {
            self.newest.insert(closer, previous);
        }
        Some(entry.value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_acts_as_a_list_that_is_searched_from_its_end() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut stack, mut list) = (Stack::default(), Vec::new());
        for step in 0..20_000 {
            let closer = Closer::Exit(Index::new(random.usize(..3)));
            if random.u8(..9) < 4 {
                stack.open(closer, step);
                list.push((closer, step));
            } else {
                let place = list.iter().rposition(|&(open, _)| open == closer);
                assert_eq!(stack.close(closer), place.map(|place| list.remove(place).1));
            }
            assert_eq!(stack.top_closer().zip(stack.top()), list.last().copied());
        }
    }
}

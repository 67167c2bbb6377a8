//! The view of a thread.

use std::fmt;

use super::rows::Index;
use super::{Timeline, identified_by_index};
use crate::event::ThreadId;
use crate::text::Printable;

/// A thread of a trace. It prints as its name, or as `thread 1234` if it has none.
#[derive(Clone, Copy)]
pub struct Thread<'a> {
    timeline: &'a Timeline,
    index: Index,
}

identified_by_index!(Thread);

impl<'a> Thread<'a> {
    /// The operating system's ids.
    #[must_use]
    pub fn id(self) -> ThreadId {
        self.timeline.threads[self.index].id
    }

    /// The last name that NVTX was given for it.
    #[must_use]
    pub fn name(self) -> Option<&'a str> {
        self.timeline.threads[self.index].name.map(|name| self.timeline.symbols.text(name))
    }
}

impl fmt::Display for Thread<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => Printable(name).fmt(f),
            None => write!(f, "thread {}", self.id().tid),
        }
    }
}

impl fmt::Debug for Thread<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Thread").field("id", &self.id()).field("name", &self.name()).finish()
    }
}

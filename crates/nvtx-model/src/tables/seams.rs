//! How a timeline that is one part of a long trace joins its neighbours.

use super::id::{Id, look_up};
use super::rows::{CallId, OPEN, SpanId, TaskId};

/// The numbers by which a row is known in the part before, and in the part after.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Seam {
    /// `None` if this is its first part.
    pub before: Option<u32>,
    /// `None` if this is its last part, in which it counts.
    pub after: Option<u32>,
}

/// The rows of one table that are in other parts too, in order.
#[derive(Clone, Debug)]
pub(crate) struct Seams<I>(pub Vec<(I, Seam)>);

impl<I> Default for Seams<I> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<I: Id> Seams<I> {
    #[inline]
    pub(crate) fn of(&self, row: I) -> Option<Seam> {
        look_up(&self.0, row)
    }

    pub(crate) fn rows(&mut self) -> impl Iterator<Item = &mut I> {
        self.0.iter_mut().map(|(row, _)| row)
    }

    pub(crate) fn sort(&mut self) {
        self.0.sort_unstable_by_key(|&(row, _)| row);
    }
}

/// A part has the true rows of all that touches its window, and the times within them are cut to it.
/// The default is a whole trace.
#[derive(Clone, Debug)]
pub(crate) struct Window {
    pub from: u64,
    pub to: u64,
    pub spans: Seams<SpanId>,
    pub calls: Seams<CallId>,
    pub tasks: Seams<TaskId>,
}

impl Default for Window {
    fn default() -> Self {
        let (spans, calls, tasks) = Default::default();
        Self { from: 0, to: OPEN, spans, calls, tasks }
    }
}

impl Window {
    /// What it has of an interval; `None` if that lies wholly outside.
    #[inline]
    pub(crate) fn cut(&self, start: u64, end: u64) -> Option<(u64, u64)> {
        (self.from <= end && start < self.to).then(|| (start.max(self.from), end.min(self.to)))
    }
}

//! What a part of a long trace shares with the others.

use super::views::{Call, Range, Task};
use crate::tables::{Id, OPEN, Seam, Timeline};

impl Timeline {
    /// Whether it is a whole trace, or the last part of one.
    #[doc(hidden)]
    pub fn is_last_part(&self) -> bool {
        self.window.to == OPEN
    }

    /// The ranges and marks that are in other parts too.
    #[doc(hidden)]
    pub fn shared_spans(&self) -> impl Iterator<Item = (Range<'_>, Seam)> {
        let spans = self.window.spans.0.iter().filter(|(span, _)| span.get() < self.spans.len());
        spans.map(|&(span, seam)| (Range::new(self, span), seam))
    }

    /// Likewise the calls, with those that only carry others.
    #[doc(hidden)]
    pub fn shared_calls(&self) -> impl Iterator<Item = (Call<'_>, Seam)> {
        self.window.calls.0.iter().map(|&(call, seam)| (Call::new(self, call), seam))
    }

    /// Likewise the tasks.
    #[doc(hidden)]
    pub fn shared_tasks(&self) -> impl Iterator<Item = (Task<'_>, Seam)> {
        self.window.tasks.0.iter().map(|&(task, seam)| (Task::new(self, task), seam))
    }

    /// One more than the highest position of a range or mark, of a call and of a task.
    #[doc(hidden)]
    pub fn lengths(&self) -> [usize; 3] {
        [self.spans.len(), self.calls.len(), self.tasks.len()]
    }
}

impl Range<'_> {
    /// `None` if no other part has it.
    #[doc(hidden)]
    #[inline]
    pub fn seam(self) -> Option<Seam> {
        self.site.has_seam.then(|| self.timeline.window.spans.of(self.row_id))?
    }

    /// Whether it counts in a later part.
    #[doc(hidden)]
    #[inline]
    pub fn goes_on(self) -> bool {
        self.seam().is_some_and(|seam| seam.after.is_some())
    }

    /// Whether it begins after this part, and only shows that a job will run.
    #[doc(hidden)]
    #[inline]
    pub fn is_foreseen(self) -> bool {
        self.row.start >= self.timeline.window.to
    }

    /// The times that this part has of it; `None` if there are none, or it never closed.
    #[doc(hidden)]
    #[inline]
    pub fn nanos_here(self) -> Option<(u64, u64)> {
        let (start, end) = self.nanos();
        self.timeline.window.cut(start, end?)
    }
}

impl Task<'_> {
    /// Whether it counts in a later part.
    #[doc(hidden)]
    pub fn goes_on(self) -> bool {
        self.timeline.window.tasks.of(self.row_id).is_some_and(|seam| seam.after.is_some())
    }
}

//! Views of ranges and marks.

use std::fmt;
use std::time::Duration;

use nvtx_protocol::Payload;

use super::views::{Call, Mark, Range, Task, Thread};
use crate::event::{Color, RangeKind};
use crate::tables::{Id, OPEN, Shape, SpanRow, look_up};

/// What ranges and marks both have.
macro_rules! attributes {
    ($view:ident) => {
        impl<'a> $view<'a> {
            /// The name; empty if it was given none.
            #[must_use]
            pub fn name(self) -> &'a str {
                self.timeline.symbols.text(self.site.name)
            }

            /// The domain's name; empty for NVTX's default domain.
            #[must_use]
            pub fn domain(self) -> &'a str {
                self.timeline.symbols.text(self.site.domain)
            }

            /// The payload.
            #[must_use]
            #[inline]
            pub fn payload(self) -> Option<Payload> {
                self.row.payload(self.site, &self.timeline.values)
            }

            /// The colour.
            #[must_use]
            pub fn color(self) -> Option<Color> {
                self.site.color
            }

            /// The category's name, if it has a category and that was named.
            #[must_use]
            pub fn category(self) -> Option<&'a str> {
                let (domain, number) = (self.site.domain, self.category_number()?);
                let names = &self.timeline.category_names;
                let own = names.get(&(Some(self.thread().id().pid), domain, number));
                let name = own.or_else(|| names.get(&(None, domain, number)))?;
                Some(self.timeline.symbols.text(*name))
            }

            /// The category's number in the domain.
            #[must_use]
            pub fn category_number(self) -> Option<u32> {
                Some(self.site.category).filter(|&number| number != 0)
            }

            /// The thread on which it began.
            #[must_use]
            #[inline]
            pub fn thread(self) -> Thread<'a> {
                Thread::new(self.timeline, self.row.track)
            }

            /// The range that it belongs inside.
            ///
            /// That is the innermost pushed range on its thread, or the async range being polled.
            /// A task's is the range in which it was submitted, or else its call's, never the one
            /// that its worker happened to be waiting in.
            #[must_use]
            #[inline]
            pub fn parent(self) -> Option<Range<'a>> {
                self.row.parent.map(|parent| Range::new(self.timeline, parent))
            }

            /// Its parent, that one's parent, and so on.
            pub fn ancestors(self) -> impl Iterator<Item = Range<'a>> + Clone {
                std::iter::successors(self.parent(), |range| range.parent())
            }

            /// The innermost call that it is part of. For a call's own range, that call.
            #[must_use]
            pub fn call(self) -> Option<Call<'a>> {
                self.row.call.map(|call| Call::new(self.timeline, call))
            }

            /// A number shared by all with the same domain, name, category, colour and kind. These
            /// count from 0, so a table by site saves hashing names.
            #[doc(hidden)]
            #[inline]
            pub fn site_position(self) -> usize {
                self.row.site.get()
            }
        }
    };
}

attributes!(Range);
attributes!(Mark);

impl<'a> Range<'a> {
    /// How it was opened and closed.
    #[must_use]
    #[inline]
    pub fn kind(self) -> RangeKind {
        match self.site.shape {
            Shape::StartEnd => RangeKind::StartEnd,
            Shape::PushPop | Shape::Mark => RangeKind::PushPop,
        }
    }

    /// When it opened.
    #[must_use]
    #[inline]
    pub fn start(self) -> Duration {
        Duration::from_nanos(self.row.start)
    }

    /// When it closed; `None` if it was still open at the end of the trace.
    #[must_use]
    #[inline]
    pub fn end(self) -> Option<Duration> {
        (self.row.end != OPEN).then(|| Duration::from_nanos(self.row.end))
    }

    /// Its start and end, for loops over every range: making a `Duration` takes a division.
    #[doc(hidden)]
    #[inline]
    pub fn nanos(self) -> (u64, Option<u64>) {
        let SpanRow { start, end, .. } = *self.row;
        (start, (end != OPEN).then_some(end))
    }

    /// The [`exclusive`](Self::exclusive) time of a pushed range that closed.
    #[doc(hidden)]
    #[inline]
    pub fn innermost_nanos(self) -> u64 {
        self.row.innermost
    }

    /// The time from its start to its end; `None` if it never closed.
    #[must_use]
    pub fn duration(self) -> Option<Duration> {
        Some(self.end()? - self.start())
    }

    /// Whether it ends only because its process exited, cleanly, while it was open.
    #[must_use]
    #[inline]
    pub fn is_cut_short(self) -> bool {
        self.site.is_cut_short
    }

    /// For how long it and `other` were both open. One that never closed lasts to the trace's end.
    #[must_use]
    pub fn overlap(self, other: Range<'_>) -> Duration {
        let [own, others] = [self.end(), other.end()].map(|end| end.unwrap_or(self.timeline.end()));
        own.min(others).saturating_sub(self.start().max(other.start()))
    }

    /// The ranges whose [`parent`](Self::parent) it is, in order of start.
    pub fn children(self) -> impl DoubleEndedIterator<Item = Range<'a>> + Clone {
        self.timeline.children_of(self.row_id).iter().filter_map(|&row| self.timeline.range_at(row))
    }

    /// The marks whose parent it is, in order of time.
    pub fn marks(self) -> impl DoubleEndedIterator<Item = Mark<'a>> + Clone {
        self.timeline.children_of(self.row_id).iter().filter_map(|&row| self.timeline.mark_at(row))
    }

    /// Whether it shows a run or poll of a task.
    #[doc(hidden)]
    #[inline]
    pub fn is_task(self) -> bool {
        self.site.is_task
    }

    /// The task that it shows a run or poll of.
    #[must_use]
    #[inline]
    pub fn task(self) -> Option<Task<'a>> {
        let task =
            self.site.is_task.then(|| look_up(&self.timeline.task_of_span, self.row_id))??;
        Some(Task::new(self.timeline, task))
    }

    /// The range that stands for all the polls of its future; itself, if it is no poll.
    #[inline]
    pub(super) fn first_of_its_future(self) -> Self {
        let first = if self.is_poll() { self.parent() } else { self.task().and_then(Task::range) };
        first.unwrap_or(self)
    }

    /// Whether another range stands for its future. How many there are is up to the scheduler.
    #[inline]
    #[doc(hidden)]
    pub fn is_further_poll(self) -> bool {
        self.site.is_later_poll || self.is_poll() && self.row.parent.is_some()
    }

    /// Its end or, if it shows a task, the task's, which may be many polls later.
    pub(super) fn end_of_its_work(self) -> Option<Duration> {
        self.task().map_or(self.end(), Task::end)
    }

    /// Its payload, unless that is only the call's index, which a task carries by default.
    #[inline]
    #[doc(hidden)]
    pub fn own_payload(self) -> Option<Payload> {
        self.payload().filter(|_| !self.site.has_default_payload)
    }

    /// Whether it is one poll of its parent, an async function annotated with `polls`.
    #[must_use]
    #[inline]
    pub fn is_poll(self) -> bool {
        self.site.is_poll
    }
}

impl<'a> Mark<'a> {
    /// The same as a range that takes no time, for code that treats the two alike.
    #[doc(hidden)]
    pub fn as_range(self) -> Range<'a> {
        Range::new(self.timeline, self.row_id)
    }

    /// When it was made.
    #[must_use]
    pub fn time(self) -> Duration {
        Duration::from_nanos(self.row.start)
    }
}

impl fmt::Debug for Range<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Range")
            .field("domain", &self.domain())
            .field("name", &self.name())
            .field("start", &self.start())
            .field("end", &self.end())
            .field("thread", &self.thread())
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for Mark<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mark")
            .field("domain", &self.domain())
            .field("name", &self.name())
            .field("time", &self.time())
            .finish_non_exhaustive()
    }
}

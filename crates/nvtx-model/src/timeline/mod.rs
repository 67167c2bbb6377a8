//! The ranges, calls and tasks that events add up to.
//!
//! [`builder`] pairs and nests events as they come, [`links`] follows the link marks, and
//! [`finish`] resolves what had to wait for other threads. The result is the tables of [`rows`],
//! which users see through small `Copy` views.

mod assertions;
mod builder;
mod call;
mod context;
mod finish;
mod links;
mod range;
mod rows;
mod sites;
mod sort;
mod thread;
mod tree;
mod walk;

use std::fmt;
use std::sync::OnceLock;
use std::time::Duration;

use foldhash::HashMap;

pub use builder::TimelineBuilder;
pub use call::{Call, Task};
pub use range::{Mark, Range, RangeKind};
pub use thread::Thread;
pub use tree::Tree;
pub use walk::Step;

use crate::symbols::{Symbol, Symbols};
use crate::warning::Warning;
use rows::{CallRow, Groups, Index, Row, RunRow, Shape, Site, TaskRow, ThreadRow};

/// The ranges, marks, calls, tasks and threads of a trace. Times count from the recording's start.
#[derive(Clone, Default)]
pub struct Timeline {
    symbols: Symbols,
    sites: Vec<Site>,
    /// Ranges and marks, by start.
    rows: Vec<Row>,
    threads: Vec<ThreadRow>,
    /// By start.
    calls: Vec<CallRow>,
    /// By start.
    tasks: Vec<TaskRow>,
    /// Grouped by task.
    runs: Vec<RunRow>,
    /// The task that a row is a run of, by row.
    task_of_row: Vec<(Index, Index)>,
    /// The rows that are one poll of an async range, in order.
    polls: Vec<Index>,
    /// The rows right inside a task that a filter hid, in order.
    in_hidden_task: Vec<Index>,
    /// The capture whose own code opened a row that has no parent, by row.
    capture_of_root: Vec<(Index, Index)>,
    /// Keyed by process too, and by `None` for a process that inherited the name through `fork`.
    category_names: HashMap<(Option<u32>, Symbol, u32), Symbol>,
    faults: Faults,
    #[doc(hidden)]
    pub warnings: Vec<Warning>,
    span: Option<(u64, u64)>,
    children: OnceLock<Groups>,
    tasks_of_call: OnceLock<Groups>,
    calls_of_call: OnceLock<Groups>,
}

/// A time of a timeline, which always fits.
pub fn nanos(time: Duration) -> u64 {
    time.as_nanos() as u64
}

impl Timeline {
    /// Every range, in order of start.
    pub fn ranges(&self) -> impl DoubleEndedIterator<Item = Range<'_>> + Clone {
        Index::all(self.rows.len()).filter_map(|row| self.range_at(row))
    }

    /// Every mark but the link marks, in order of time.
    pub fn marks(&self) -> impl DoubleEndedIterator<Item = Mark<'_>> + Clone {
        Index::all(self.rows.len()).filter_map(|row| self.mark_at(row))
    }

    /// Every call, in order of start.
    pub fn calls(&self) -> impl ExactSizeIterator<Item = Call<'_>> + Clone {
        Index::all(self.calls.len()).map(|index| Call::new(self, index))
    }

    /// Every task that ran, in order of start.
    pub fn tasks(&self) -> impl ExactSizeIterator<Item = Task<'_>> + Clone {
        Index::all(self.tasks.len()).map(|index| Task::new(self, index))
    }

    /// Every thread that emitted a range or mark, by process and thread id.
    pub fn threads(&self) -> impl ExactSizeIterator<Item = Thread<'_>> + Clone {
        Index::all(self.threads.len()).map(|index| Thread::new(self, index))
    }

    /// What did not add up.
    #[must_use]
    pub fn faults(&self) -> Faults {
        self.faults
    }

    /// What was wrong with the file that it was read from, such as being cut off: one line each.
    pub fn warnings(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.warnings.iter().map(|warning| &*warning.line)
    }

    /// Whether there is neither a range nor a mark.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The time of the first range or mark.
    #[must_use]
    pub fn start(&self) -> Duration {
        Duration::from_nanos(self.span.map_or(0, |(start, _)| start))
    }

    /// The last time at which a range opened or closed, or a mark was made.
    #[must_use]
    pub fn end(&self) -> Duration {
        Duration::from_nanos(self.span.map_or(0, |(_, end)| end))
    }

    fn site_of(&self, row: Index) -> &Site {
        &self.sites[self.rows[row].site]
    }

    fn range_at(&self, row: Index) -> Option<Range<'_>> {
        (self.site_of(row).shape != Shape::Mark).then(|| Range::new(self, row))
    }

    fn mark_at(&self, row: Index) -> Option<Mark<'_>> {
        (self.site_of(row).shape == Shape::Mark).then(|| Mark::new(self, row))
    }

    fn children_of(&self, row: Index) -> &[Index] {
        let parents = self.rows.iter().map(|row| row.parent);
        self.children.get_or_init(|| Groups::new(self.rows.len(), parents)).of(row)
    }
}

impl fmt::Debug for Timeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Timeline")
            .field("ranges", &self.ranges().count())
            .field("marks", &self.marks().count())
            .field("calls", &self.calls.len())
            .field("tasks", &self.tasks.len())
            .field("faults", &self.faults)
            .finish_non_exhaustive()
    }
}

/// What did not add up in a trace. It prints as a list, such as `2 unclosed ranges, 1 lost event`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Faults {
    /// Ranges that were still open at the end. They have no duration.
    pub unclosed: u64,
    /// Pops with nothing to close.
    pub unmatched_pops: u64,
    /// Ends of a range that was never started, or had ended already.
    pub unmatched_ends: u64,
    /// Events that could not be kept.
    pub lost: u64,
}

impl Faults {
    /// Whether everything added up.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl fmt::Display for Faults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_empty() {
            return f.write_str("no faults");
        }
        let counts = [
            (self.unclosed, "unclosed range"),
            (self.unmatched_pops, "unmatched pop"),
            (self.unmatched_ends, "unmatched end"),
            (self.lost, "lost event"),
        ];
        let mut separator = "";
        for (count, what) in counts.into_iter().filter(|&(count, _)| count > 0) {
            write!(f, "{separator}{count} {what}{}", if count == 1 { "" } else { "s" })?;
            separator = ", ";
        }
        Ok(())
    }
}

/// Gives a view the identity of the row that it shows.
macro_rules! identified_by_index {
    ($view:ident) => {
        impl PartialEq for $view<'_> {
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self.timeline, other.timeline) && self.index == other.index
            }
        }

        impl Eq for $view<'_> {}

        impl std::hash::Hash for $view<'_> {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.index.hash(state);
            }
        }

        impl<'a> $view<'a> {
            pub(super) fn new(timeline: &'a Timeline, index: Index) -> Self {
                Self { timeline, index }
            }

            /// A small number that tells this one from the others of its timeline.
            #[doc(hidden)]
            pub fn position(self) -> usize {
                self.index.get()
            }
        }
    };
}
use identified_by_index;

//! What a whole timeline holds.

use std::fmt;
use std::time::Duration;

use super::views::{Call, Counter, Mark, Process, Range, Task, Thread};
use crate::tables::{
    CallId, CounterId, Faults, Groups, Id, Shape, SiteRow, SpanId, SpanRow, TaskId, Timeline,
    TrackId,
};

/// A time of a timeline, which always fits.
pub fn nanos(time: Duration) -> u64 {
    time.as_nanos() as u64
}

impl Timeline {
    /// Every range, in order of start.
    pub fn ranges(&self) -> impl DoubleEndedIterator<Item = Range<'_>> + Clone {
        SpanId::all(self.spans.len()).filter_map(|row| self.range_at(row))
    }

    /// Every mark but the link marks, in order of time.
    pub fn marks(&self) -> impl DoubleEndedIterator<Item = Mark<'_>> + Clone {
        SpanId::all(self.spans.len()).filter_map(|row| self.mark_at(row))
    }

    /// Every range, and then every mark as one.
    #[doc(hidden)]
    pub fn ranges_and_marks(&self) -> impl Iterator<Item = Range<'_>> {
        self.ranges().chain(self.marks().map(Mark::as_range))
    }

    /// Every call, in order of start.
    pub fn calls(&self) -> impl ExactSizeIterator<Item = Call<'_>> + Clone {
        CallId::all(self.calls.partition_point(|call| !call.is_carrier))
            .map(|call| Call::new(self, call))
    }

    /// Every task that ran, in order of start.
    pub fn tasks(&self) -> impl ExactSizeIterator<Item = Task<'_>> + Clone {
        TaskId::all(self.tasks.len()).map(|index| Task::new(self, index))
    }

    /// Every thread that emitted a range or mark, by process and thread id.
    pub fn threads(&self) -> impl ExactSizeIterator<Item = Thread<'_>> + Clone {
        TrackId::all(self.threads.len()).map(|index| Thread::new(self, index))
    }

    /// Every counter, by process, domain and name.
    pub fn counters(&self) -> impl ExactSizeIterator<Item = Counter<'_>> + Clone {
        CounterId::all(self.counters.len()).map(|counter| Counter::new(self, counter))
    }

    /// Every process, by id.
    pub fn processes(&self) -> impl ExactSizeIterator<Item = Process<'_>> + Clone {
        self.sources.keys().map(|&pid| Process { timeline: self, pid })
    }

    /// The names of the fields of its ranges and marks, each at least once.
    #[doc(hidden)]
    pub fn field_names(&self) -> impl Iterator<Item = &str> {
        self.schemas
            .iter()
            .flat_map(|schema| &schema.fields)
            .map(|&(name, _)| self.symbols.text(name))
            .filter(|&name| name != crate::event::reserved::CPU)
    }

    /// The range that has this [position](Range::position).
    #[doc(hidden)]
    #[inline]
    pub fn range_by_position(&self, position: usize) -> Range<'_> {
        Range::new(self, SpanId::new(position))
    }

    /// Whether it may have a start/end range.
    #[doc(hidden)]
    pub fn has_start_end(&self) -> bool {
        self.sites.iter().any(|site| site.shape == Shape::StartEnd)
    }

    /// Whether a recording lacks its end, or an unknown number of events.
    #[must_use]
    pub fn is_cut_off(&self) -> bool {
        self.is_cut_off
    }

    /// What did not add up.
    #[must_use]
    pub fn faults(&self) -> Faults {
        self.faults
    }

    /// What was wrong with the file that it was read from, such as being cut off: one line each.
    pub fn warnings(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.warnings[..self.warnings.partition_point(|warning| !warning.is_note)]
            .iter()
            .map(|warning| &*warning.line)
    }

    /// How its files were put on one clock, if it has several: one line each.
    #[doc(hidden)]
    pub fn notes(&self) -> impl Iterator<Item = &str> {
        self.warnings.iter().filter(|warning| warning.is_note).map(|warning| &*warning.line)
    }

    /// Says which file a process is from.
    #[doc(hidden)]
    pub fn name_file(&mut self, pid: u32, name: &str) {
        self.sources.entry(pid).and_modify(|source| source.file = self.symbols.intern(name));
    }

    /// Whether there is no range, mark or counter.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.spans.is_empty() && self.counters.is_empty()
    }

    /// The time of the first range or mark.
    #[must_use]
    pub fn start(&self) -> Duration {
        Duration::from_nanos(self.extent.0)
    }

    /// The last time at which a range opened or closed, or a mark was made.
    #[must_use]
    pub fn end(&self) -> Duration {
        Duration::from_nanos(self.extent.1)
    }

    #[inline]
    pub(super) fn row_of(&self, row: SpanId) -> &SpanRow {
        &self.spans[row]
    }

    #[inline]
    pub(super) fn site_of(&self, row: SpanId) -> &SiteRow {
        &self.sites[self.spans[row].site]
    }

    #[inline]
    pub(super) fn range_at(&self, row: SpanId) -> Option<Range<'_>> {
        (self.site_of(row).shape != Shape::Mark).then(|| Range::new(self, row))
    }

    pub(super) fn mark_at(&self, row: SpanId) -> Option<Mark<'_>> {
        (self.site_of(row).shape == Shape::Mark).then(|| Mark::new(self, row))
    }

    pub(super) fn children_of(&self, row: SpanId) -> &[SpanId] {
        let parents = self.spans.iter().map(|row| row.parent);
        self.children.get_or_init(|| Groups::new(self.spans.len(), parents)).of(row)
    }
}

impl fmt::Debug for Timeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Timeline")
            .field("ranges", &self.ranges().count())
            .field("marks", &self.marks().count())
            .field("calls", &self.calls().len())
            .field("tasks", &self.tasks.len())
            .field("faults", &self.faults)
            .finish_non_exhaustive()
    }
}

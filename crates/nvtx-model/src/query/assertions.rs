//! Finding ranges by name, and the assertions of tests.

use std::collections::BTreeSet;
use std::fmt::{Display, Write};

use super::views::Range;
use crate::tables::Timeline;

/// A failure shows at most this much of the tree.
const TREE_LINES: usize = 200;

impl Timeline {
    /// The ranges with this name, in any domain, in order of start.
    pub fn ranges_named<'a>(&'a self, name: &str) -> impl Iterator<Item = Range<'a>> + Clone {
        self.ranges().filter(move |range| range.name() == name)
    }

    /// The ranges of this domain, in order of start.
    pub fn ranges_in<'a>(&'a self, domain: &str) -> impl Iterator<Item = Range<'a>> + Clone {
        self.ranges().filter(move |range| range.domain() == domain)
    }

    /// The one range with this name. Of a wrapped future, that is its first poll.
    ///
    /// # Panics
    ///
    /// If there is none, or more than one.
    #[must_use]
    #[track_caller]
    pub fn range(&self, name: &str) -> Range<'_> {
        self.assert_count(name, 1);
        self.require(name)[0]
    }

    /// Asserts that every range and task ended, that nothing closed twice, and that no event was lost.
    #[track_caller]
    pub fn assert_balanced(&self) {
        if !self.faults.is_empty() {
            self.fail(format_args!("expected a balanced trace, but it has {}", self.faults), None);
        }
        // A future that is pending has no range open between its polls.
        if let Some(task) = self.tasks().find(|task| task.end().is_none()) {
            let name = task.range().map_or("task", Range::name);
            self.fail(format_args!("expected a balanced trace, but {name:?} has not ended"), None);
        }
    }

    /// Asserts that exactly `count` ranges have this name. Here, as in the tree, a future counts once
    /// however often it was polled.
    #[track_caller]
    pub fn assert_count(&self, name: &str, count: usize) {
        let found = self.once_per_future(name).count();
        if found != count {
            let ranges = if count == 1 { "range" } else { "ranges" };
            self.fail(
                format_args!("expected {count} {ranges} named {name:?}, but found {found}"),
                Some(name),
            );
        }
    }

    /// Asserts that there are ranges named `inner`, and that each is inside one named `outer`, at any
    /// depth. A task is inside the range that submitted it, on whichever thread it ran.
    #[track_caller]
    pub fn assert_inside(&self, inner: &str, outer: &str) {
        let ranges = self.require(inner);
        self.require(outer);
        let is_outside = |range: &&Range<'_>| range.ancestors().all(|above| above.name() != outer);
        if let outside @ 1.. = ranges.iter().filter(is_outside).count() {
            let all = ranges.len();
            self.fail(
                format_args!(
                    "expected every {inner:?} inside {outer:?}, but {outside} of {all} are not"
                ),
                None,
            );
        }
    }

    /// Asserts that there are ranges with each of these names, and that all of one name end before
    /// any of the next name starts.
    #[track_caller]
    pub fn assert_order(&self, names: &[&str]) {
        for name in names {
            self.require(name);
        }
        for (earlier, later) in names.iter().zip(names.iter().skip(1)) {
            let start = self.require(later)[0].start();
            let mut ends = self.ranges_named(earlier).map(Range::end_of_its_work);
            if ends.any(|end| end.is_none_or(|end| end > start)) {
                self.fail(
                    format_args!("expected every {earlier:?} to end before any {later:?} starts"),
                    None,
                );
            }
        }
    }

    /// Asserts that the ranges with this name began on at least `threads` threads.
    #[track_caller]
    pub fn assert_min_threads(&self, name: &str, threads: usize) {
        let used: BTreeSet<_> =
            self.require(name).into_iter().map(|range| range.thread().id()).collect();
        if used.len() < threads {
            let used = used.len();
            self.fail(
                format_args!(
                    "expected {name:?} on at least {threads} threads, but it ran on {used}"
                ),
                None,
            );
        }
    }

    fn once_per_future<'a>(&'a self, name: &str) -> impl Iterator<Item = Range<'a>> {
        self.ranges_named(name).filter(|range| !range.is_further_poll())
    }

    /// The ranges with this name, of which there is at least one.
    #[track_caller]
    fn require(&self, name: &str) -> Vec<Range<'_>> {
        let ranges: Vec<_> = self.once_per_future(name).collect();
        if ranges.is_empty() {
            self.fail(format_args!("expected a range named {name:?}, but found none"), Some(name));
        }
        ranges
    }

    /// The three names that are most like `wanted`. One that contains it is as like as can be.
    fn nearest_names(&self, wanted: &str) -> Vec<&str> {
        let names: BTreeSet<_> =
            self.ranges().map(Range::name).filter(|&name| name != wanted).collect();
        let mut names: Vec<_> = names.into_iter().collect();
        names
            .sort_by_cached_key(|name| (!name.contains(wanted), strsim::levenshtein(name, wanted)));
        names.truncate(3);
        names
    }

    #[track_caller]
    fn fail(&self, expectation: impl Display, missed_name: Option<&str>) -> ! {
        let mut message = expectation.to_string();
        let nearest = missed_name.map(|name| self.nearest_names(name)).unwrap_or_default();
        if !nearest.is_empty() {
            let _ = write!(message, "\nnearest names: {nearest:?}");
        }
        let tree = self.tree().to_string();
        message.push_str(if tree.is_empty() { "\nthe trace is empty" } else { "\nthe trace:" });
        for line in tree.lines().take(TREE_LINES) {
            let _ = write!(message, "\n  {line}");
        }
        if let more @ 1.. = tree.lines().skip(TREE_LINES).count() {
            let _ = write!(message, "\n  … and {more} more lines");
        }
        panic!("{message}");
    }
}

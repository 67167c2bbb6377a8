//! Finding ranges by name, and the assertions of tests.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use nvtx_protocol::Payload;

use super::fields::Outcome;
use super::views::{Counter, Range};
use super::walk::Step;
use crate::event::Value;
use crate::tables::Timeline;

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
            let ranges = crate::text::counted(count as u64, "range");
            self.fail(
                format_args!("expected {ranges} named {name:?}, but found {found}"),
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
        // For each range on the path from the root, whether it or one above it is named `outer`.
        let (mut path, mut outside) = (vec![false], 0);
        self.walk(|step| match step {
            Step::Enter(range) => {
                let is_inside = path[path.len() - 1];
                outside +=
                    usize::from(!is_inside && range.name() == inner && !range.is_further_poll());
                path.push(is_inside || range.name() == outer);
            }
            Step::Leave => _ = path.pop(),
        });
        if outside > 0 {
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
                Some(name),
            );
        }
    }

    /// Asserts that there are ranges with this name, and that each has `value` in this field.
    #[track_caller]
    pub fn assert_field<'v>(&self, name: &str, field: &str, value: impl Into<Value<&'v str>>) {
        let value = value.into();
        let shown = |value: Value<&str>| {
            value.as_str().map_or(value.to_string(), |text| format!("{text:?}"))
        };
        for range in self.require(name) {
            let found = match range.field(field) {
                Some(own) if own.compare(value).is_some_and(Ordering::is_eq) => continue,
                Some(own) => format!("has {}", shown(own)),
                None => format!(
                    "has only the fields {:?}",
                    Vec::from_iter(range.fields().map(|(name, _)| name))
                ),
            };
            self.fail(
                format_args!(
                    "expected every {name:?} to have {field} = {}, but one {found}",
                    shown(value)
                ),
                None,
            );
        }
    }

    /// Asserts that there are ranges with this name, and that each has this outcome. `None` is that
    /// of a range that went well.
    #[track_caller]
    pub fn assert_outcome(&self, name: &str, outcome: impl Into<Option<Outcome>>) {
        let outcome = outcome.into();
        let shown = |outcome: Option<Outcome>| {
            outcome.map_or("no outcome".to_owned(), |own| format!("the outcome {own}"))
        };
        if let Some(range) = self.require(name).into_iter().find(|range| range.outcome() != outcome)
        {
            let (wanted, found) = (shown(outcome), shown(range.outcome()));
            self.fail(
                format_args!("expected every {name:?} to have {wanted}, but one has {found}"),
                None,
            );
        }
    }

    /// The one counter with this name.
    ///
    /// # Panics
    ///
    /// If there is none, or more than one.
    #[must_use]
    #[track_caller]
    pub fn counter(&self, name: &str) -> Counter<'_> {
        match Vec::from_iter(self.counters().filter(|counter| counter.name() == name))[..] {
            [counter] => counter,
            ref found => {
                let (found, all) =
                    (found.len(), Vec::from_iter(self.counters().map(Counter::name)));
                self.fail(
                    format_args!(
                        "expected 1 counter named {name:?}, but found {found} among {all:?}"
                    ),
                    None,
                )
            }
        }
    }

    /// Asserts that the one counter with this name took exactly these values, in this order.
    #[track_caller]
    pub fn assert_counter<N: Into<Payload>>(
        &self,
        name: &str,
        values: impl IntoIterator<Item = N>,
    ) {
        let (wanted, found) =
            (Vec::from_iter(values.into_iter().map(N::into)), self.counter(name).values());
        if !found.clone().eq(wanted.iter().copied()) {
            let wanted = Vec::from_iter(wanted.iter().map(Payload::to_string)).join(", ");
            let found = Vec::from_iter(found.map(|value| value.to_string())).join(", ");
            self.fail(
                format_args!("expected {name:?} to be [{wanted}], but it was [{found}]"),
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
}

//! What must be known of all traces before the first is summed up.

use std::collections::BTreeSet;

use foldhash::HashSet;
use nvtx_model::{Mark, Payload, Timeline};

use super::fields::Item;
use super::group::Grouping;
use super::rows::Selector;
use super::selection::Selection;

/// With more distinct numbers than this, a field goes into buckets.
const MOST_NUMBERS: usize = 32;

/// Counts the distinct numbers of the field that splits rows, and collects the names of all fields.
#[derive(Debug, Default)]
pub struct Survey {
    numbers: HashSet<Payload>,
    /// The names of the fields that were given.
    pub fields: BTreeSet<String>,
}

impl Survey {
    /// Looks at the selected marks of `timeline` if `of_marks`, and else at its ranges.
    pub fn add(&mut self, timeline: &Timeline, selection: &Selection<'_>, of_marks: bool) {
        self.fields.extend(timeline.field_names().map(str::to_owned));
        // The number of a rank or thread is a name, not an amount.
        let Some(Grouping { field, .. }) =
            selection.grouping.filter(|by| !["rank", "thread"].contains(&by.field))
        else {
            return;
        };
        let (grouping, mut selector) =
            (Grouping { field, in_buckets: false }, Selector::new(timeline, selection, false));
        let marks = timeline.marks().map(Mark::as_range).take_while(|_| of_marks);
        for range in marks.chain(timeline.ranges().take_while(|_| !of_marks)) {
            if self.needs_buckets() {
                return;
            }
            if selector.window.holds(range) && selector.has(range) {
                self.numbers
                    .extend(grouping.value(Item::Range(range)).and_then(|value| value.as_number()));
            }
        }
    }

    /// Looks at the GPU work of `timeline`.
    pub fn add_gpu(&mut self, timeline: &Timeline, selection: &Selection<'_>) {
        self.fields.extend(timeline.field_names().map(str::to_owned));
        let is_amount =
            |by: &Grouping<'_>| !["rank", "thread", "device", "stream"].contains(&by.field);
        let Some(Grouping { field, .. }) = selection.grouping.filter(is_amount) else { return };
        for item in timeline.gpu_work().map(Item::Gpu).filter(|&item| selection.passes(item)) {
            if self.needs_buckets() {
                return;
            }
            let value = Grouping { field, in_buckets: false }.value(item);
            self.numbers.extend(value.and_then(|value| value.as_number()));
        }
    }

    /// Whether there are too many numbers for a row each.
    pub fn needs_buckets(&self) -> bool {
        self.numbers.len() > MOST_NUMBERS
    }
}

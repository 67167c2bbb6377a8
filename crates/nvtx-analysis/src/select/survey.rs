//! What must be known of all traces before the first is summed up.

use foldhash::HashSet;
use nvtx_model::{Mark, Payload, Timeline};

use super::fields::Item;
use super::gpu::Filter;
use super::group::Grouping;
use super::rows::Selector;
use super::selection::Selection;

/// With more distinct numbers than this, a field goes into buckets.
const MOST_NUMBERS: usize = 32;

/// Counts the distinct numbers of the field that splits rows.
#[derive(Debug, Default)]
pub struct Survey {
    numbers: HashSet<Payload>,
}

impl Survey {
    /// The number of a rank or thread is a name, not an amount.
    pub fn is_needed(grouping: Grouping<'_>) -> bool {
        !["rank", "thread"].contains(&grouping.field)
    }

    /// Looks at the selected marks of `timeline` if `of_marks`, and else at its ranges.
    pub fn add(&mut self, timeline: &Timeline, selection: &Selection<'_>, of_marks: bool) {
        let mut selector = Selector::new(timeline, selection, false);
        let marks = timeline.marks().map(Mark::as_range).take_while(|_| of_marks);
        let all = marks.chain(timeline.ranges().take_while(|_| !of_marks));
        let selected = all.filter(|&range| selector.window.holds(range) && selector.has(range));
        self.look(selected.map(Item::Range), selection.grouping);
    }

    /// Looks at the GPU work of `timeline`.
    pub fn add_gpu(&mut self, timeline: &Timeline, selection: &Selection<'_>) {
        let mut filter = Filter::new(timeline, selection);
        let selected = timeline.gpu_work().filter(|&work| filter.has(work)).map(Item::Gpu);
        self.look(
            selected,
            selection.grouping.filter(|by| !["device", "stream"].contains(&by.field)),
        );
    }

    fn look<'a>(
        &mut self,
        mut items: impl Iterator<Item = Item<'a>>,
        grouping: Option<Grouping<'_>>,
    ) {
        while let Some(grouping) = grouping.filter(|_| !self.needs_buckets())
            && let Some(item) = items.next()
        {
            self.numbers.extend(grouping.value(item).and_then(|value| value.as_number()));
        }
    }

    /// Whether there are too many numbers for a row each.
    pub fn needs_buckets(&self) -> bool {
        self.numbers.len() > MOST_NUMBERS
    }
}

//! Which range is inside which, where the file only implies it.

use std::cmp::Reverse;

use nvtx_model::{SpanKey, Spans, ThreadId, Time};

/// A start/end range that closed.
pub(super) struct Started {
    pub id: SpanKey,
    pub pid: u32,
    pub start: Time,
    pub end: Time,
}

/// Takes the ranges of one id. Their times say how they nest, since Clang writes each one whole.
/// Returns how many are inside two that cross, of which the later is taken for the parent.
pub(super) fn nest(ranges: &mut Vec<Started>, spans: &mut Spans) -> u64 {
    // Of two with the same times, the one that closed later in the file is the outer.
    ranges.sort_unstable_by_key(|range| (range.pid, range.start, Reverse((range.end, range.id))));
    // Each with the latest end of those that it outlasts.
    let (mut around, mut guesses): (Vec<(Started, Time)>, _) = (Vec::new(), 0);
    for range in ranges.drain(..) {
        let mut outlasted = Time::MIN;
        while let Some((outer, _)) =
            around.pop_if(|(outer, _)| outer.pid != range.pid || outer.end < range.end)
        {
            outlasted = if outer.pid == range.pid { outer.end } else { Time::MIN };
        }
        if let Some((outer, rival_end)) = around.last() {
            spans.nest(range.id, outer.id);
            guesses += u64::from(range.start < *rival_end && range.end <= *rival_end);
        }
        around.push((range, outlasted));
    }
    guesses
}

/// Finds out whether a file's whole ranges come before those around them, as Clang's do. That says
/// which of two with the same times is the outer.
#[derive(Default)]
pub(super) struct WritingOrder {
    previous: Option<(ThreadId, Time, Time)>,
    /// How many more neighbours had the inner range first than the outer.
    inner_first: i64,
    has_halves: bool,
}

impl WritingOrder {
    pub(super) fn see_whole(&mut self, thread: ThreadId, start: Time, end: Time) {
        if let Some((previous_thread, from, to)) = self.previous.replace((thread, start, end))
            && previous_thread == thread
        {
            self.inner_first += i64::from(start <= from && to <= end && from < to);
            self.inner_first -= i64::from(from <= start && end <= to && start < end);
        }
    }

    /// A `B` comes before those inside it, whatever the whole ranges do.
    pub(super) fn see_half(&mut self) {
        self.has_halves = true;
    }

    pub(super) fn is_inner_first(&self) -> bool {
        self.inner_first > 0 && !self.has_halves
    }
}

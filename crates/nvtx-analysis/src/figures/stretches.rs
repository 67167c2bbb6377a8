//! Puts in order of start the stretches in which ranges had their threads.
//!
//! A range is one stretch, unless stolen time cuts it into several. Those wait here.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use nvtx_model::Range;

/// `K` says whose a stretch is, and of two that start at once the lesser comes first.
#[derive(Debug, Default)]
pub(crate) struct Stretches<K: Ord>(BinaryHeap<Reverse<(u64, K, u64)>>);

impl<K: Copy + Ord> Stretches<K> {
    /// Adds a stretch for later.
    pub(crate) fn defer(&mut self, key: K, start: u64, end: u64) {
        self.0.push(Reverse((start, key, end)));
    }

    /// Returns a closed range's stolen time. If it has any, its stretches are added for later.
    #[inline]
    pub(crate) fn split(&mut self, key: K, range: Range<'_>) -> u64 {
        if !range.may_be_stolen_from() {
            return 0;
        }
        let ((mut start, end), mut stolen) = (range.nanos_here().unwrap_or_default(), 0);
        for (from, to) in range.thefts().filter(|(from, to)| from < to) {
            self.defer(key, std::mem::replace(&mut start, to), from);
            stolen += to - from;
        }
        if stolen > 0 {
            self.defer(key, start, end);
        }
        stolen
    }

    /// Shows `visit` the key, start and end of each stretch that starts by `time`.
    #[inline]
    pub(crate) fn flush(&mut self, time: u64, mut visit: impl FnMut(K, u64, u64)) {
        while let Some(&Reverse((start, key, end))) = self.0.peek().filter(|next| next.0.0 <= time)
        {
            self.0.pop();
            visit(key, start, end);
        }
    }
}

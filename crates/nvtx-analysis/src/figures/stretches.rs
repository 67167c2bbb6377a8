//! Puts in order of start the stretches in which ranges had their threads.
//!
//! A range is one stretch, unless stolen time cuts it into several. Its later ones then wait here.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use nvtx_model::Range;

/// `K` says whose a stretch is.
#[derive(Debug, Default)]
pub(crate) struct Stretches<K: Ord>(BinaryHeap<Reverse<(u64, u64, K)>>);

impl<K: Copy + Ord> Stretches<K> {
    /// Adds a stretch for later.
    pub(crate) fn defer(&mut self, key: K, start: u64, end: u64) {
        self.0.push(Reverse((start, end, key)));
    }

    /// Takes the next closed range, shows `visit` all that starts by then, and returns its stolen time.
    #[inline]
    pub(crate) fn add(
        &mut self,
        key: K,
        range: Range<'_>,
        mut visit: impl FnMut(K, u64, u64),
    ) -> u64 {
        let (mut start, Some(end)) = range.nanos() else { return 0 };
        self.flush(start, &mut visit);
        let mut stolen = 0;
        for (from, to) in range.thefts() {
            self.defer(key, std::mem::replace(&mut start, to), from);
            stolen += to - from;
        }
        if stolen == 0 {
            visit(key, start, end)
        } else {
            self.defer(key, start, end)
        }
        stolen
    }

    /// Shows `visit` the key, start and end of each stretch that starts by `time`.
    #[inline]
    pub(crate) fn flush(&mut self, time: u64, mut visit: impl FnMut(K, u64, u64)) {
        while let Some(&Reverse((start, end, key))) = self.0.peek().filter(|next| next.0.0 <= time)
        {
            self.0.pop();
            visit(key, start, end);
        }
    }
}

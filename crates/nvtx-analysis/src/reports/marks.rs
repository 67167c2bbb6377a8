//! Marks summed up by site.

use std::time::Duration;

use nvtx_model::{Mark, Timeline};

use crate::figures::{PayloadSum, PayloadTally};
use crate::select::{RangeKey, Rows, Selection, Selector};

/// The marks of one row. Times count from the first range or mark of their timeline.
#[derive(Clone, Debug, Default)]
pub struct MarkStats {
    /// How many there are.
    pub count: u64,
    /// When the first was made.
    pub first: Duration,
    /// When the last was made.
    pub last: Duration,
    payloads: PayloadTally,
}

impl MarkStats {
    /// The sum of the payloads, if there are any.
    pub fn payload_sum(&self) -> Option<PayloadSum> {
        self.payloads.finish()
    }
}

/// Pools the marks of any number of timelines.
#[derive(Debug, Default)]
pub struct MarkTally(Rows<MarkStats>);

impl MarkTally {
    /// Adds the selected marks of `timeline`.
    pub fn add(&mut self, timeline: &Timeline, selection: &Selection<'_>) {
        let mut selector = Selector::new(timeline, selection, false);
        let window = selector.window;
        for mark in timeline.marks().map(Mark::as_range).filter(|&mark| window.holds(mark)) {
            let Some(row) = selector.row(mark, &mut self.0) else { continue };
            let (stats, time) = (&mut self.0[row], mark.start() - timeline.start());
            stats.first = if stats.count == 0 { time } else { stats.first.min(time) };
            stats.last = stats.last.max(time);
            stats.count += 1;
            mark.payload().into_iter().for_each(|payload| stats.payloads.add(payload));
        }
    }

    /// The rows, in no particular order.
    pub fn finish(self) -> Vec<(RangeKey, MarkStats)> {
        self.0.into_iter().collect()
    }
}

//! What changed between two sets of runs.

use indexmap::IndexMap;

use super::change::{Change, Measure, Side};
use super::failure::{Failure, Run};
use crate::reports::{RangeReport, RangeStats};
use crate::select::RangeKey;

/// The ranges of base runs beside those of new runs.
#[derive(Clone, Debug)]
pub struct Comparison {
    changes: Vec<Change>,
    doubts: Vec<Failure>,
}

/// What the runs of one side have of one range.
#[derive(Default)]
struct Found<'a> {
    closed: Vec<&'a RangeStats>,
    most_unclosed: u64,
}

impl Comparison {
    /// Compares the median of `measure` over the `base` runs with that over the `new` ones.
    #[must_use]
    pub fn new(base: &[RangeReport], new: &[RangeReport], measure: Measure) -> Self {
        let mut doubts = Vec::new();
        let mut found: IndexMap<&RangeKey, [Found<'_>; 2], foldhash::fast::RandomState> =
            IndexMap::default();
        let sides = [(base, Run::Base as fn(usize) -> Run), (new, Run::New)];
        for (side, (reports, run)) in sides.into_iter().enumerate() {
            for (index, report) in reports.iter().enumerate() {
                if report.rows().iter().all(|row| row.durations.count() == 0) {
                    doubts.push(Failure::Empty(run(index)));
                }
                if report.lost > 0 {
                    doubts.push(Failure::LostEvents(run(index), report.lost));
                }
                if report.is_cut_off {
                    doubts.push(Failure::CutOff(run(index)));
                }
                for row in report.rows() {
                    let found = &mut found.entry(&row.key).or_default()[side];
                    found.closed.extend((row.durations.count() > 0).then_some(row));
                    found.most_unclosed = found.most_unclosed.max(row.unclosed);
                }
            }
        }

        let any_empty = doubts.iter().any(|doubt| matches!(doubt, Failure::Empty(_)));
        let mut changes = Vec::new();
        for (key, [before, after]) in found {
            if after.most_unclosed > before.most_unclosed {
                doubts.push(Failure::LeftOpen(key.clone()));
            }
            let base = Side::new(&before.closed, base.len(), measure);
            let new = Side::new(&after.closed, new.len(), measure);
            if base.or(new).is_some() {
                changes.push(Change { key: key.clone(), measure, base, new });
            }
        }
        if !any_empty && changes.iter().all(|change| change.base.and(change.new).is_none()) {
            doubts.push(Failure::NothingInCommon);
        }
        changes
            .sort_unstable_by(|a, b| b.impact().cmp(&a.impact()).then_with(|| a.key.cmp(&b.key)));
        Self { changes, doubts }
    }

    /// Every range of either side, the largest impact first.
    #[must_use]
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// The reasons not to trust the changes. Each fails every [`Gate`](crate::Gate).
    #[must_use]
    pub fn doubts(&self) -> &[Failure] {
        &self.doubts
    }
}

//! A walk over the tree of ranges that leaves no index behind.

use super::views::Range;
use crate::tables::{Groups, SpanId, Timeline};

/// One step of [`Timeline::walk`].
#[derive(Clone, Copy, Debug)]
pub enum Step<'a> {
    /// Goes into a range.
    Enter(Range<'a>),
    /// Leaves the range that was entered last.
    Leave,
}

impl Timeline {
    /// Visits every range depth first, siblings in order of start. Unlike [`Range::children`], it
    /// frees its 8 bytes a range when it returns.
    #[doc(hidden)]
    pub fn walk<'a>(&'a self, mut visit: impl FnMut(Step<'a>)) {
        let children: Groups<_, SpanId> =
            Groups::new(self.spans.len(), self.spans.iter().map(|row| row.parent));
        let mut unvisited = Vec::new();
        for root in self.ranges().filter(|range| range.parent().is_none()) {
            visit(Step::Enter(root));
            unvisited.push(children.of(root.row_id).iter());
            while let Some(siblings) = unvisited.last_mut() {
                if let Some(range) = siblings.find_map(|&row| self.range_at(row)) {
                    visit(Step::Enter(range));
                    unvisited.push(children.of(range.row_id).iter());
                } else {
                    visit(Step::Leave);
                    unvisited.pop();
                }
            }
        }
    }
}

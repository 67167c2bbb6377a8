//! Which event is inside which, and the time that is left to each.

use nvtx_model::Cover;

use super::catalog::Kind;

/// An event of one trace. Times are in microseconds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    /// The thread's number within the trace.
    pub thread: u32,
    pub start: i64,
    pub end: i64,
    pub kind: Kind,
}

/// The events of one trace, each after its parent.
#[derive(Debug, Default)]
pub(super) struct Tree {
    pub spans: Vec<Span>,
    parents: Vec<Option<u32>>,
    covers: Vec<Cover<i64>>,
    exclusive: Vec<i64>,
}

impl Tree {
    /// Sorts and nests the spans, which are in the order of the file.
    pub(super) fn nest(&mut self) {
        let Self { spans, parents, .. } = self;
        spans.sort_by_key(|span| (span.thread, span.start, std::cmp::Reverse(span.end)));
        parents.clear();
        let mut open: Vec<u32> = Vec::new();
        for (index, span) in (0..).zip(spans.iter()) {
            let contains = |outer: &Span| {
                outer.thread == span.thread && span.start < outer.end && span.end <= outer.end
            };
            while open.pop_if(|&mut outer| !contains(&spans[outer as usize])).is_some() {}
            let is_larger = |outer: &Span| (outer.start, outer.end) != (span.start, span.end);
            parents.push(open.last().copied().filter(|&outer| is_larger(&spans[outer as usize])));
            open.push(index);
        }
    }

    /// Each span with its duration less the union of those direct children that `subtracts` accepts.
    pub(super) fn with_exclusive_times(
        &mut self,
        subtracts: impl Fn(Kind) -> bool,
    ) -> impl Iterator<Item = (&Span, i64)> {
        let Self { spans, parents, covers, exclusive } = self;
        covers.clear();
        exclusive.clear();
        for (span, parent) in spans.iter().zip(parents.iter()) {
            covers.push(Cover::starting_at(span.start));
            exclusive.push((span.end - span.start).max(0));
            if let Some(parent) = parent.filter(|_| subtracts(span.kind)) {
                exclusive[parent as usize] -= covers[parent as usize].add(span.start, span.end);
            }
        }
        spans.iter().zip(exclusive.iter().copied())
    }
}

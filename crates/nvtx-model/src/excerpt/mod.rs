//! The events that make up some of a trace's ranges and marks, with the link marks that go with them.

mod gpu;

use std::ops::RangeInclusive;

use crate::event::EventKind;
use crate::intervals::Spans;
use crate::pairing::Dependents;
use crate::query::Range;
use crate::sink::Sink;
use crate::trace::{Trace, TraceBuilder};

impl Trace {
    /// The ranges and marks that are at least partly in `window` and that `is_chosen`, whole and at their
    /// times, with their calls and tasks, and the GPU's work of that time. `has_sample` is given a
    /// counter's domain and name.
    #[must_use]
    pub fn excerpt(
        &self,
        window: RangeInclusive<u64>,
        is_chosen: impl Fn(Range<'_>) -> bool,
        has_sample: impl Fn(&str, &str) -> bool,
    ) -> Self {
        let mut dependents = Dependents::default();
        for event in self.events.iter() {
            let is_within = window.contains(&event.time);
            let is_wanted = match event.kind {
                EventKind::Sample { domain, name, .. } => is_within && has_sample(domain, name),
                _ => is_within,
            };
            dependents.add(&event, is_wanted);
        }
        let is_kept = |range: &Range<'_>| {
            let (start, end) = range.nanos();
            start <= *window.end()
                && end.is_none_or(|end| end >= *window.start())
                && is_chosen(*range)
        };
        let stays = dependents
            .finish(|all| all.ranges_and_marks().filter(is_kept).map(Range::position).collect());
        let mut builder = TraceBuilder::default();
        let kept = self.events.iter().zip(stays).filter(|&(_, stays)| stays);
        kept.for_each(|(event, _)| builder.add(event));
        // This gives the part the threads and processes that only CUDA knows of.
        let (work, mut spans) = (gpu::within(self, &window), Spans::default());
        spans.set_gpu(gpu::unbound(&work));
        _ = builder.spans(spans);
        let mut excerpt = builder.finish();
        if !work.is_empty() {
            gpu::bind(work, self, &mut excerpt.timeline);
        }
        excerpt.timeline.warnings.clone_from(&self.timeline.warnings);
        excerpt
    }
}

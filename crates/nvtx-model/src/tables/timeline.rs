//! All the tables together.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::OnceLock;

use foldhash::HashMap;

use super::gpu::GpuActivity;
use super::id::Groups;
use super::rows::*;
use super::seams::Window;
use super::site::{Schema, SiteRow};
use crate::symbols::{Symbol, Symbols};
use crate::warning::Warning;

/// The ranges, marks, calls, tasks and threads of a trace. Times count from the recording's start.
#[derive(Clone, Default)]
pub struct Timeline {
    pub(crate) symbols: Symbols,
    /// By process id.
    pub(crate) sources: BTreeMap<u32, SourceRow>,
    pub(crate) threads: Vec<ThreadRow>,
    pub(crate) counters: Vec<CounterRow>,
    pub(crate) sites: Vec<SiteRow>,
    pub(crate) schemas: Vec<Schema>,
    /// By start.
    pub(crate) spans: Vec<SpanRow>,
    /// For each span that has fields: its payload, then a word for each field of its site's schema.
    pub(crate) values: Vec<u64>,
    /// By start, with the carriers last.
    pub(crate) calls: Vec<CallRow>,
    /// By start.
    pub(crate) tasks: Vec<TaskRow>,
    /// Grouped by task.
    pub(crate) runs: Vec<RunRow>,
    /// By thread, call and start, the longest first.
    pub(crate) thefts: Vec<TheftRow>,
    /// The polls of async ranges, each with that range as its span and in that order, if there are tasks
    /// or CPU clocks.
    pub(crate) polls: Vec<RunRow>,
    /// By span, the time that a pushed range was blocked while its tasks were outstanding.
    pub(crate) awaited: Vec<(SpanId, u64)>,
    pub(crate) edges: Vec<EdgeRow>,
    pub(crate) gpu: GpuActivity,
    /// The task that a span is a run of, by span.
    pub(crate) task_of_span: Vec<(SpanId, TaskId)>,
    /// A number for the capture whose own code opened a span that has no parent, by span.
    pub(crate) capture_of_root: Vec<(SpanId, u32)>,
    /// Keyed by process too, and by `None` for a process that inherited the name through `fork`.
    pub(crate) category_names: HashMap<(Option<u32>, Symbol, u32), Symbol>,
    pub(crate) window: Window,
    pub(crate) faults: Faults,
    pub(crate) is_cut_off: bool,
    /// The first and the last time of any span.
    pub(crate) extent: (u64, u64),
    /// The notes come last.
    #[doc(hidden)]
    pub warnings: Vec<Warning>,
    /// For a capture: the names of the ranges that ran meanwhile on threads that were in no capture
    /// or task, with their counts.
    #[doc(hidden)]
    pub outside: Vec<(String, u64)>,
    pub(crate) children: OnceLock<Groups<SpanId, SpanId>>,
    pub(crate) tasks_of_call: OnceLock<Groups<CallId, TaskId>>,
    pub(crate) calls_of_call: OnceLock<Groups<CallId, CallId>>,
}

impl Timeline {
    /// The outermost intervals from `start` to `end` that were stolen from `call` on a thread, cut to
    /// the window.
    #[inline]
    pub(crate) fn thefts_in(
        &self,
        track: TrackId,
        call: Option<CallId>,
        start: u64,
        end: u64,
    ) -> impl Iterator<Item = (u64, u64)> + Clone {
        let (mut rest, mut reached) = (&self.thefts[..], start);
        let call = call.filter(|_| !rest.is_empty());
        std::iter::from_fn(move || {
            let from = (track, call?, reached);
            rest = &rest
                [rest.partition_point(|theft| (theft.track, theft.call, theft.start) < from)..];
            let mut own = rest
                .iter()
                .take_while(|theft| (theft.track, theft.call, theft.start) < (track, from.1, end));
            // One that ends later began at the same instant, and is around the interval.
            let theft = own.find(|theft| theft.end <= end)?;
            reached = theft.end;
            Some((theft.start, theft.end))
        })
        .filter_map(|(start, end)| self.window.cut(start, end))
    }
}

/// What did not add up in a trace. It prints as a list, such as `2 unclosed ranges, 1 lost event`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Faults {
    /// Ranges that were still open at the end. They have no duration.
    pub unclosed: u64,
    /// Pops with nothing to close.
    pub unmatched_pops: u64,
    /// Ends of a range that was never started, or had ended already.
    pub unmatched_ends: u64,
    /// Events that could not be kept.
    pub lost: u64,
}

impl Faults {
    /// Whether everything added up.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl fmt::Display for Faults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_empty() {
            return f.write_str("no faults");
        }
        let counts = [
            (self.unclosed, "unclosed range"),
            (self.unmatched_pops, "unmatched pop"),
            (self.unmatched_ends, "unmatched end"),
            (self.lost, "lost event"),
        ];
        let mut separator = "";
        for (count, what) in counts.into_iter().filter(|&(count, _)| count > 0) {
            write!(f, "{separator}{}", crate::text::counted(count, what))?;
            separator = ", ";
        }
        Ok(())
    }
}

//! Busy and idle time per thread.

use std::time::Duration;

use nvtx_model::{Cover, Range, RangeKind, Task, Thread, Timeline, nanos};

use crate::figures::{Stretches, fraction};
use crate::select::{Item, Selection, Selector, Window};

/// How one thread spent the time from the trace's first range or mark to its last.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ThreadStats<'a> {
    /// The thread.
    pub thread: Thread<'a>,
    /// How many pushed ranges it closed.
    pub ranges: u64,
    /// How many times it ran or polled a task.
    pub task_runs: u64,
    /// The time in which it was in one of those. A start/end range occupies no thread.
    pub busy: Duration,
    /// The rest of the time.
    pub idle: Duration,
    /// The longest unbroken part of that rest.
    pub longest_idle: Duration,
}

impl ThreadStats<'_> {
    /// The busy share of its time, from 0 to 1.
    #[must_use]
    pub fn utilization(&self) -> f64 {
        fraction(self.busy, self.busy + self.idle)
    }
}

/// How busy each thread of `timeline` was, by process and thread id.
#[must_use]
pub fn threads(timeline: &Timeline) -> Vec<ThreadStats<'_>> {
    selected_threads(timeline, &Selection::ALL)
}

/// A thread's time while its work is swept in order of start.
#[derive(Clone, Copy)]
struct Sweep {
    cover: Cover<u64>,
    busy: u64,
    longest_idle: u64,
}

/// Whether any of an interval is in the window.
fn touches(Window { from, to }: Window, start: u64, end: u64) -> bool {
    if start == end { from <= start && end <= to } else { from < end && start < to }
}

/// The selected threads. Only the selected ranges count as work, and work is cut to the window.
pub fn selected_threads<'a>(
    timeline: &'a Timeline,
    selection: &Selection<'_>,
) -> Vec<ThreadStats<'a>> {
    let mut selector = Selector::new(timeline, selection, false);
    // A task that a filter hid has no range, but has kept its thread busy all the same.
    let hidden = timeline.tasks().filter(|task| task.range().is_none());
    let runs = hidden.clone().flat_map(Task::runs_on_threads);
    let shown = (timeline.ranges().next().is_some() || timeline.marks().next().is_some())
        .then(|| nanos(timeline.start()));
    let first = runs.clone().map(|(_, start, _)| start).chain(shown).min().unwrap_or(0);
    let last = runs.clone().map(|(.., end)| end).fold(nanos(timeline.end()), u64::max);
    let window @ Window { from, to } =
        Window { from: first.max(selector.window.from), to: last.min(selector.window.to) };

    let threads = timeline.threads().len();
    let mut sweeps =
        vec![Sweep { cover: Cover::starting_at(from), busy: 0, longest_idle: 0 }; threads];
    let (mut ranges, mut task_runs) = (vec![0; threads], vec![0; threads]);
    let mut work = |thread: usize, start: u64, end: u64| {
        if start < end && touches(window, start, end) {
            let sweep = &mut sweeps[thread];
            sweep.longest_idle =
                sweep.longest_idle.max(start.saturating_sub(sweep.cover.reached()));
            sweep.busy += sweep.cover.add(start, end.min(to));
        }
    };
    let mut stretches = Stretches::default();
    // Having no name, it counts only where a range without one would.
    if (selection.name)("", ["", ""]) {
        let counts = |&(thread, start, end): &_| {
            touches(window, start, end) && selection.passes(Item::Hidden(thread))
        };
        runs.filter(counts).for_each(|(thread, ..)| task_runs[thread.position()] += 1);
        for (thread, start, end) in hidden.flat_map(Task::stretches).filter(counts) {
            stretches.defer(thread.position(), start, end);
        }
    }
    for range in timeline.ranges().filter(|range| range.kind() == RangeKind::PushPop) {
        if let ((start, Some(end)), thread) = (range.nanos(), range.thread().position())
            && touches(window, start, end)
            && selector.has(range)
        {
            stretches.flush(start, &mut work);
            if stretches.split(thread, range) == 0 {
                work(thread, start, end);
            }
            ranges[thread] += 1;
            task_runs[thread] += u64::from(range.is_task());
        }
    }
    stretches.flush(u64::MAX, work);

    let stats = |thread: Thread<'a>| {
        let Sweep { cover, busy, longest_idle } = sweeps[thread.position()];
        ThreadStats {
            thread,
            ranges: ranges[thread.position()],
            task_runs: task_runs[thread.position()],
            busy: Duration::from_nanos(busy),
            idle: Duration::from_nanos(to.saturating_sub(from) - busy),
            longest_idle: Duration::from_nanos(
                longest_idle.max(to.saturating_sub(cover.reached())),
            ),
        }
    };
    timeline.threads().filter(|&thread| selector.has_thread(thread)).map(stats).collect()
}

/// The selected pushed ranges that never closed. Their threads show as idle, though they may have hung
/// there, even since before the window.
pub fn unclosed_on_threads<'a>(
    timeline: &'a Timeline,
    selection: &Selection<'_>,
) -> Vec<Range<'a>> {
    let mut selector = Selector::new(timeline, selection, false);
    let unclosed = timeline
        .ranges()
        .filter(|range| range.nanos().1.is_none())
        .take(timeline.faults().unclosed as usize);
    let is_selected =
        |&range: &Range<'a>| range.nanos().0 <= selector.window.to && selector.has(range);
    unclosed.filter(|range| range.kind() == RangeKind::PushPop).filter(is_selected).collect()
}

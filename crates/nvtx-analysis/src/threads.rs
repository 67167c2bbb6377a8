//! Busy and idle time per thread.

use std::time::Duration;

use nvtx_model::{Cover, RangeKind, Task, Thread, Timeline};

use super::fraction;
use super::selection::{BySite, Selection, Window};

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

/// A thread's figures while the work is swept in order of start.
struct Sweep<'a> {
    stats: ThreadStats<'a>,
    cover: Cover<Duration>,
}

impl Sweep<'_> {
    /// Adds work, cut to the window, and says whether any of it is inside.
    fn add(&mut self, start: Duration, end: Duration, Window { from, to }: Window) -> bool {
        let is_inside =
            if start == end { from <= start && end <= to } else { from < end && start < to };
        if is_inside && start < end {
            let gap = start.saturating_sub(self.cover.reached());
            self.stats.longest_idle = self.stats.longest_idle.max(gap);
            self.stats.busy += self.cover.add(start, end.min(to));
        }
        is_inside
    }
}

/// The selected threads. Only the selected names count as work, and work is cut to the window.
pub fn selected_threads<'a>(
    timeline: &'a Timeline,
    selection: &Selection<'_>,
) -> Vec<ThreadStats<'a>> {
    // A task that a filter hid has no range, but has kept its thread busy all the same.
    let mut hidden: Vec<(Duration, Duration, usize)> = (timeline.tasks())
        .filter(|task| task.range().is_none())
        .flat_map(Task::spans)
        .filter_map(|(thread, start, end)| Some((start, end?, thread.position())))
        .collect();
    hidden.sort_unstable();
    let first = hidden.first().map(|run| run.0).into_iter();
    let first = first.chain((!timeline.is_empty()).then(|| timeline.start())).min();
    let last = hidden.iter().map(|run| run.1).fold(timeline.end(), Duration::max);
    let asked = selection.window(timeline);
    let window @ Window { from, to } =
        Window { from: first.unwrap_or_default().max(asked.from), to: last.min(asked.to) };
    // Having no name, it counts only where a range without one would.
    if !(selection.name)("", "") {
        hidden.clear();
    }

    let zero = Duration::ZERO;
    let mut sweeps: Vec<Sweep<'a>> = (timeline.threads())
        .map(|thread| ThreadStats {
            thread,
            ranges: 0,
            task_runs: 0,
            busy: zero,
            idle: zero,
            longest_idle: zero,
        })
        .map(|stats| Sweep { stats, cover: Cover::starting_at(from) })
        .collect();
    let mut hidden = hidden.into_iter().peekable();
    let mut add_hidden_before = |time: Duration, sweeps: &mut [Sweep<'a>]| {
        while let Some((start, end, thread)) = hidden.next_if(|run| run.0 <= time) {
            let is_inside = sweeps[thread].add(start, end, window);
            sweeps[thread].stats.task_runs += u64::from(is_inside);
        }
    };
    let mut names = BySite::new();
    for range in timeline.ranges().filter(|range| range.kind() == RangeKind::PushPop) {
        let is_named = || (selection.name)(range.domain(), range.name());
        let is_named = names.get_or_insert_with(range.site_position(), is_named);
        let Some(end) = range.end().filter(|_| is_named) else { continue };
        add_hidden_before(range.start(), &mut sweeps);
        let sweep = &mut sweeps[range.thread().position()];
        if sweep.add(range.start(), end, window) {
            sweep.stats.ranges += 1;
            sweep.stats.task_runs += u64::from(range.task().is_some());
        }
    }
    add_hidden_before(Duration::MAX, &mut sweeps);

    let sweeps = sweeps.into_iter().filter(|sweep| (selection.thread)(sweep.stats.thread));
    let finish = |Sweep { stats, cover }: Sweep<'a>| ThreadStats {
        idle: to.saturating_sub(from) - stats.busy,
        longest_idle: stats.longest_idle.max(to.saturating_sub(cover.reached())),
        ..stats
    };
    sweeps.map(finish).collect()
}

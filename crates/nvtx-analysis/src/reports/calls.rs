//! What each call set in motion, and calls summed up by name.

use std::cmp::Reverse;
use std::time::Duration;

use nvtx_model::{Call, GpuTotals, Range, Task, Timeline, nanos};

use super::call_work::CallWork;
use crate::figures::{Distribution, Durations, fraction};
use crate::select::{Group, Item, Rows, Selection, Selector};

/// The calls of `timeline`, summed up by domain and site, the largest total first. For one call, see
/// [`CallStats::of`].
#[must_use]
pub fn calls(timeline: &Timeline) -> Vec<CallGroup> {
    let mut tally = CallTally::default();
    tally.add(timeline, &Selection::ALL, |_| {});
    tally.finish()
}

/// One call and its tasks. The tasks of a call that was opened inside it belong to that call.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CallStats<'a> {
    /// The call.
    pub call: Call<'a>,
    /// From its start to the end of its range, last task or last child call.
    pub duration: Duration,
    /// How many tasks it ran.
    pub tasks: u64,
    /// How many threads those ran on.
    pub threads: u64,
    /// The time that those threads spent in them, added up, less what tasks of other calls took.
    pub busy: Duration,
    /// The time on a CPU of its tasks and its own range; `None` if the trace does not say.
    pub cpu: Option<Duration>,
    /// The most threads that were in them at one moment.
    pub peak_parallelism: u64,
    /// The tasks' [waits](Task::wait), added up.
    pub wait: Duration,
    /// The longest of those waits.
    pub max_wait: Duration,
    /// Its [GPU work](Call::gpu_work); `None` if the trace has no GPU activity.
    pub gpu: Option<GpuTotals>,
    /// From its start to its true end: that of its last GPU work, if that is later than its own.
    pub true_duration: Duration,
    /// The task that finished last.
    pub last_task: Option<Task<'a>>,
}

impl<'a> CallStats<'a> {
    /// The figures of `call`; `None` if it or one of its tasks never ended.
    #[must_use]
    pub fn of(call: Call<'a>) -> Option<Self> {
        let duration = call.duration()?;
        let waits = call.tasks().map(|task| task.wait().unwrap_or_else(|| task.stolen()));
        let mut edges = Vec::new();
        let work = CallWork::of_tasks(call, |start, end| edges.extend([(start, 1), (end, -1)]))
            .with_range(call.range().map(Range::cpu));
        let threads = work.threads.len() as u64;
        edges.sort_unstable();
        let levels = edges.iter().scan(0i64, |level, (_, step)| {
            *level += step;
            Some(*level)
        });
        Some(Self {
            call,
            duration,
            cpu: work.cpu(),
            gpu: call.is_beside_gpu().then(|| call.gpu()),
            true_duration: duration
                .max(call.gpu_end().unwrap_or_default().saturating_sub(call.start())),
            tasks: work.tasks,
            threads,
            busy: work.busy,
            peak_parallelism: levels.max().map_or(threads.min(1), i64::unsigned_abs),
            wait: waits.clone().sum(),
            max_wait: waits.max().unwrap_or_default(),
            last_task: call.tasks().max_by_key(|task| task.end()),
        })
    }

    /// How many threads were in its tasks on average: [`busy`](Self::busy) over its duration.
    #[must_use]
    pub fn parallelism(&self) -> f64 {
        fraction(self.busy, self.duration)
    }

    /// The domain of the range that gives the call its name.
    #[doc(hidden)]
    pub fn domain(&self) -> &'a str {
        self.call.face().map_or("", Range::domain)
    }
}

/// The calls of one domain and name.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CallGroup {
    /// The domain's name; empty for NVTX's default domain.
    pub domain: String,
    /// The calls' [name](Call::name), or the template that their names were made from.
    pub name: String,
    /// Their value of the field that splits rows.
    #[doc(hidden)]
    pub group: Option<Group>,
    /// The count and the durations of those that ended.
    pub durations: Distribution,
    /// How many never ended. They are left out of all else.
    pub unfinished: u64,
    /// How many of those that count were ended, in part, by their process's clean exit.
    pub cut_short: u64,
    /// Their GPU work; `None` if the trace has no GPU activity.
    pub gpu: Option<GpuTotals>,
    /// Their [true durations](CallStats::true_duration), added up.
    pub true_total: Duration,
    /// How many tasks they ran in all.
    pub tasks: u64,
    /// The most threads that one of them used.
    pub max_threads: u64,
    /// The time that threads spent in their tasks.
    pub busy: Duration,
    /// Their [time on a CPU](CallStats::cpu); `None` unless that is known of all.
    pub cpu: Option<Duration>,
    /// The most threads that were in the tasks of one of them at one moment.
    pub peak_parallelism: u64,
    /// Their tasks' [waits](Task::wait), added up.
    pub wait: Duration,
    /// The longest of those waits.
    pub max_wait: Duration,
}

impl CallGroup {
    /// How many threads were in a call's tasks on average.
    #[must_use]
    pub fn parallelism(&self) -> f64 {
        fraction(self.busy, self.durations.sum())
    }

    fn add(&mut self, call: &CallStats<'_>) {
        self.cut_short += u64::from(call.call.is_cut_short());
        self.tasks += call.tasks;
        self.true_total += call.true_duration;
        if let Some(gpu) = call.gpu {
            *self.gpu.get_or_insert_default() += gpu;
        }
        self.max_threads = self.max_threads.max(call.threads);
        self.busy += call.busy;
        self.peak_parallelism = self.peak_parallelism.max(call.peak_parallelism);
        self.wait += call.wait;
        self.max_wait = self.max_wait.max(call.max_wait);
    }
}

/// Pools the calls of any number of timelines.
#[derive(Debug, Default)]
pub struct CallTally {
    groups: Rows<(CallGroup, Durations)>,
}

impl CallTally {
    /// Adds the selected calls of `timeline`, and shows each that ended to `visit`. A call has the
    /// thread and the fields of the range that gives it its name.
    pub fn add<'a>(
        &mut self,
        timeline: &'a Timeline,
        selection: &Selection<'_>,
        mut visit: impl FnMut(&CallStats<'a>),
    ) {
        let mut selector = Selector::new(timeline, selection, false);
        let window = selector.window;
        for call in timeline
            .calls()
            .filter(|call| window.contains(nanos(call.start()), call.end().map(nanos)))
        {
            // A call of which nothing at all is shown has no thread, and no row.
            let row = match call.face() {
                Some(face) => selector.row(face, &mut self.groups),
                None => (call.thread().filter(|&thread| selector.has_thread(thread))).and_then(
                    |thread| selector.other_row("", "", Item::Hidden(thread), &mut self.groups),
                ),
            };
            let Some((group, durations)) = row.map(|row| &mut self.groups[row]) else { continue };
            match CallStats::of(call) {
                Some(stats) => {
                    group.add(&stats);
                    let so_far =
                        if durations.is_empty() { Some(Duration::ZERO) } else { group.cpu };
                    group.cpu = so_far.zip(stats.cpu).map(|(sum, cpu)| sum + cpu);
                    durations.push(nanos(stats.duration));
                    visit(&stats);
                }
                None => group.unfinished += 1,
            }
        }
    }

    /// Works out the figures. The largest total comes first.
    pub fn finish(mut self) -> Vec<CallGroup> {
        self.groups.sort_unstable_keys();
        let groups = self.groups.into_iter().map(|(key, (group, durations))| CallGroup {
            domain: key.domain().to_owned(),
            name: key.name().to_owned(),
            group: key.group().cloned(),
            durations: Distribution::of(durations),
            ..group
        });
        let mut groups: Vec<CallGroup> = groups.collect();
        groups.sort_by_key(|group| Reverse(group.durations.sum()));
        groups
    }
}

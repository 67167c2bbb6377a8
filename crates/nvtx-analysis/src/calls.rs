//! What each call set in motion, and calls summed up by name.

use std::time::Duration;

use indexmap::IndexMap;
use nvtx_model::{Call, Cover, Range, Task, Timeline, nanos};

use super::selection::{BySite, Selection};
use super::{Distribution, fraction};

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
    /// The time that those threads spent in them, added up.
    pub busy: Duration,
    /// The most threads that were in them at one moment.
    pub peak_parallelism: u64,
    /// The tasks' waits in the queue, added up.
    pub wait: Duration,
    /// The longest of those waits.
    pub max_wait: Duration,
    /// The task that finished last.
    pub last_task: Option<Task<'a>>,
}

impl<'a> CallStats<'a> {
    /// The figures of `call`; `None` if it or one of its tasks never ended.
    #[must_use]
    pub fn of(call: Call<'a>) -> Option<Self> {
        let duration = call.duration()?;
        let waits = call.tasks().filter_map(Task::wait);
        let mut runs: Vec<(usize, Duration, Duration)> = (call.tasks().flat_map(Task::spans))
            .filter_map(|(thread, start, end)| Some((thread.position(), start, end?)))
            .collect();
        runs.sort_unstable();

        // A worker that runs one task while it waits in another is still one worker.
        let (mut threads, mut busy, mut edges) = (0, Duration::ZERO, Vec::new());
        for of_thread in runs.chunk_by(|a, b| a.0 == b.0) {
            threads += 1;
            let mut cover = Cover::starting_at(Duration::ZERO);
            for &(_, start, end) in of_thread {
                let new = cover.add(start, end);
                if !new.is_zero() {
                    busy += new;
                    edges.extend([(nanos(end - new), 1), (nanos(end), -1)]);
                }
            }
        }
        edges.sort_unstable();
        let levels = edges.iter().scan(0i64, |level, (_, step)| {
            *level += step;
            Some(*level)
        });
        Some(Self {
            call,
            duration,
            tasks: call.tasks().len() as u64,
            threads,
            busy,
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
    /// The calls' [name](Call::name).
    pub name: String,
    /// The count and the durations of those that ended.
    pub durations: Distribution,
    /// How many never ended. They are left out of all else.
    pub unfinished: u64,
    /// How many tasks they ran in all.
    pub tasks: u64,
    /// The most threads that one of them used.
    pub max_threads: u64,
    /// The time that threads spent in their tasks.
    pub busy: Duration,
    /// The most threads that were in the tasks of one of them at one moment.
    pub peak_parallelism: u64,
    /// Their tasks' waits in the queue, added up.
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
        self.tasks += call.tasks;
        self.max_threads = self.max_threads.max(call.threads);
        self.busy += call.busy;
        self.peak_parallelism = self.peak_parallelism.max(call.peak_parallelism);
        self.wait += call.wait;
        self.max_wait = self.max_wait.max(call.max_wait);
    }
}

/// Pools the calls of any number of timelines, and keeps none of the timelines.
#[derive(Debug, Default)]
pub struct CallTally {
    groups: IndexMap<(String, String), (CallGroup, Vec<u64>), foldhash::fast::RandomState>,
}

impl CallTally {
    /// Adds the selected calls of `timeline`, and shows each that ended to `visit`. A call is on the
    /// thread of the range that gives it its name.
    pub fn add<'a>(
        &mut self,
        timeline: &'a Timeline,
        selection: &Selection<'_>,
        mut visit: impl FnMut(&CallStats<'a>),
    ) {
        let (threads, window) = (selection.threads(timeline), selection.window(timeline));
        let mut groups = BySite::new();
        for call in timeline.calls().filter(|call| window.contains(call.start(), call.end())) {
            let face = call.face();
            let thread = face.map(Range::thread).or_else(|| call.tasks().next()?.threads().next());
            // A call of which nothing at all is shown has no thread, and no row.
            if !thread.is_some_and(|thread| threads[thread.position()]) {
                continue;
            }
            let site = face.map_or(0, |range| range.site_position() + 1);
            let group = groups.get_or_insert_with(site, || {
                let (domain, name) = (face.map_or("", Range::domain), call.name());
                (selection.name)(domain, name).then(|| self.group(domain, name))
            });
            let Some((group, durations)) = group.map(|group| &mut self.groups[group]) else {
                continue;
            };
            match CallStats::of(call) {
                Some(stats) => {
                    group.add(&stats);
                    durations.push(nanos(stats.duration));
                    visit(&stats);
                }
                None => group.unfinished += 1,
            }
        }
    }

    fn group(&mut self, domain: &str, name: &str) -> usize {
        let entry = self.groups.entry((domain.into(), name.into()));
        let group = entry.index();
        entry.or_default();
        group
    }

    /// Works out the figures. The largest total comes first.
    pub fn finish(mut self) -> Vec<CallGroup> {
        self.groups.sort_unstable_keys();
        let groups = self.groups.into_iter().map(|((domain, name), (group, mut durations))| {
            CallGroup { domain, name, durations: Distribution::of(&mut durations), ..group }
        });
        let mut groups: Vec<CallGroup> = groups.collect();
        groups.sort_by_key(|group| std::cmp::Reverse(group.durations.sum()));
        groups
    }
}

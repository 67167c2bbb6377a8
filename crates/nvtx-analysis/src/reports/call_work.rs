//! What the threads did for one call.

use std::cmp::Reverse;
use std::time::Duration;

use nvtx_model::{Call, Cover, CpuTime, RangeKind, Task, Thread, ThreadId};

use crate::figures::{CpuTally, duration};

/// What the parts of a trace have of it adds up.
#[derive(Clone, Debug, Default)]
pub struct CallWork {
    /// How many tasks it ran.
    pub tasks: u64,
    /// The threads that those ran on, in order.
    pub threads: Vec<ThreadId>,
    /// As in [`CallStats`](crate::CallStats).
    pub busy: Duration,
    cpu: CpuTally,
}

impl CallWork {
    /// That of the tasks of `call`. `visit` is shown each interval in which a thread was busy.
    pub(super) fn of_tasks<'a>(call: Call<'a>, mut visit: impl FnMut(u64, u64)) -> Self {
        let (mut work, mut busy, own) = (Self::default(), 0, call.range());
        work.tasks = call.tasks().filter(|task| !task.goes_on()).count() as u64;
        // A task that ran inside the call's range has its CPU time there.
        let held = own.filter(|range| range.kind() == RangeKind::PushPop);
        let held = held.map(|range| (range.thread(), range.nanos()));
        let released = |thread, start: u64| match held {
            Some((own, (from, to))) if own == thread && from <= start => to.unwrap_or(start),
            _ => start,
        };
        let stretches =
            call.tasks().flat_map(|task| task.stretches().map(move |stretch| (stretch, task)));
        let mut stretches: Vec<((Thread<'a>, u64, u64), Task<'a>)> = stretches.collect();
        stretches.sort_unstable_by_key(|&((thread, start, end), _)| {
            (thread.position(), start, Reverse(end))
        });

        // A worker that runs one task while it waits in another is still one worker.
        for of_thread in stretches.chunk_by(|a, b| a.0.0 == b.0.0) {
            work.threads.push(of_thread[0].0.0.id());
            let mut cover = Cover::starting_at(0);
            for &((thread, start, end), task) in of_thread {
                let new = cover.add(start, end);
                if new > 0 {
                    busy += u128::from(new);
                    visit(end - new, end);
                }
                let from = released(thread, start).max(end - new);
                if from < end || from == start {
                    work.cpu.add(|| task.cpu_within(thread, from, end));
                }
            }
        }
        Self { busy: duration(busy), ..work }
    }

    /// Adds the CPU time of the call's own range, if it has one.
    pub(super) fn with_range(mut self, cpu: Option<Option<CpuTime>>) -> Self {
        cpu.inspect(|&cpu| self.cpu.add(|| cpu));
        self
    }

    /// Adds that of another part.
    pub(super) fn add(&mut self, other: Self) {
        self.tasks += other.tasks;
        self.threads.extend(other.threads);
        self.threads.sort_unstable();
        self.threads.dedup();
        self.busy += other.busy;
        self.cpu.merge(other.cpu);
    }

    /// As in [`CallStats`](crate::CallStats).
    pub fn cpu(&self) -> Option<Duration> {
        self.cpu.cpu()
    }
}

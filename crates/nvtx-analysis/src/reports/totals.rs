//! The ids and sums of rows that are in several parts of a trace.

use std::time::Duration;

use foldhash::HashMap;
use nvtx_model::{Call, CpuTime, Range, Seam, Task, Timeline};

use super::call_work::CallWork;
use super::shares::{Share, Shares};
use crate::figures::CpuTally;

/// What the parts so far hand on to the next, for ranges, calls and tasks.
#[derive(Debug, Default)]
pub struct Ledger {
    ranges: Book<RangeSums>,
    calls: Book<CallSums>,
    tasks: Book<TaskSums>,
}

#[derive(Debug)]
struct Book<T> {
    /// The id of the next part's first position.
    next_id: u64,
    /// By their numbers in the next part.
    going_on: HashMap<u32, (u64, T)>,
}

impl<T> Default for Book<T> {
    fn default() -> Self {
        Self { next_id: 0, going_on: HashMap::default() }
    }
}

/// One part's rows of a table.
#[derive(Debug)]
pub struct PartRows<T> {
    first_id: u64,
    /// By position, those that other parts have too: the id, and the sums if this is the last.
    shared: HashMap<usize, (u64, Option<T>)>,
}

impl<T> PartRows<T> {
    /// The same in every part.
    pub fn id(&self, position: usize) -> u64 {
        self.shared.get(&position).map_or(self.first_id + position as u64, |&(id, _)| id)
    }

    /// Whether it is written with this part.
    pub fn ends_here(&self, position: usize) -> bool {
        self.shared.get(&position).is_none_or(|(_, sums)| sums.is_some())
    }

    fn sums(&self, position: usize) -> Option<&T> {
        self.shared.get(&position)?.1.as_ref()
    }
}

impl<T> Book<T> {
    /// Takes a part with `len` positions, of which the `shared` have these sums in it.
    fn add(
        &mut self,
        len: usize,
        shared: impl Iterator<Item = (usize, Seam, T)>,
        add: impl Fn(&mut T, T),
    ) -> PartRows<T> {
        let mut rows = PartRows { first_id: self.next_id, shared: HashMap::default() };
        let mut earlier = std::mem::take(&mut self.going_on);
        for (position, Seam { before, after }, mut sums) in shared {
            let mut id = rows.first_id + position as u64;
            if let Some((first_id, so_far)) = before.and_then(|number| earlier.remove(&number)) {
                id = first_id;
                add(&mut sums, so_far);
            }
            let sums = match after {
                Some(number) => self.going_on.insert(number, (id, sums)).and(None),
                None => Some(sums),
            };
            rows.shared.insert(position, (id, sums));
        }
        self.next_id += len as u64;
        rows
    }
}

/// A range, over all its parts.
#[derive(Clone, Copy, Debug)]
pub struct RangeSums {
    share: Share,
    cpu: CpuTally,
}

impl RangeSums {
    fn of(range: Range<'_>, shares: &Shares) -> Self {
        Self { share: shares.of_range(range), cpu: CpuTally::of(range) }
    }

    fn add(&mut self, other: Self) {
        self.share.add(other.share);
        self.cpu.merge(other.cpu);
    }
}

/// A call, over all its parts.
#[derive(Clone, Debug)]
pub struct CallSums {
    /// When it began.
    pub start: Duration,
    /// `None` if it never ended.
    pub end: Option<Duration>,
    /// Whether a clean exit cut any of it short.
    pub is_cut_short: bool,
    /// Whether it only carries other calls.
    pub is_carrier: bool,
    /// What the threads did for it.
    pub work: CallWork,
}

impl CallSums {
    fn of(call: Call<'_>, timeline: &Timeline) -> Self {
        Self {
            start: call.start(),
            end: call.end(),
            is_cut_short: call.is_cut_short(),
            is_carrier: call.position() >= timeline.calls().len(),
            work: CallWork::of_tasks(call, |_, _| {}),
        }
    }

    fn add(&mut self, other: Self) {
        self.start = self.start.min(other.start);
        self.end = self.end.zip(other.end).map(|(own, other)| own.max(other));
        self.is_cut_short |= other.is_cut_short;
        self.is_carrier |= other.is_carrier;
        self.work.add(other.work);
    }
}

/// A task, over all its parts.
#[derive(Clone, Copy, Debug)]
pub struct TaskSums {
    /// The time that tasks of other calls took from it.
    pub stolen: Duration,
    /// Its time on a CPU, if that is known; `None` while none of its runs has been in a part.
    pub cpu: Option<Option<Duration>>,
}

impl TaskSums {
    fn of(task: Task<'_>) -> Self {
        Self { stolen: task.stolen(), cpu: task.stretches().next().map(|_| task.cpu_time()) }
    }

    fn add(&mut self, other: Self) {
        self.stolen += other.stolen;
        self.cpu = self.cpu.into_iter().chain(other.cpu).reduce(|own, other| Some(own? + other?));
    }
}

/// One part's figures, with what the earlier parts add to them.
#[derive(Debug)]
pub struct Totals<'a> {
    /// The part.
    pub timeline: &'a Timeline,
    /// Those of this part alone.
    pub shares: Shares,
    /// Its ranges and marks.
    pub ranges: PartRows<RangeSums>,
    /// Its calls.
    pub calls: PartRows<CallSums>,
    /// Its tasks.
    pub tasks: PartRows<TaskSums>,
}

impl Ledger {
    /// Takes the next part.
    pub fn add<'a>(&mut self, timeline: &'a Timeline, shares: Shares) -> Totals<'a> {
        let [spans, calls, tasks] = timeline.lengths();
        let shared = timeline.shared_spans();
        let shared =
            shared.map(|(range, seam)| (range.position(), seam, RangeSums::of(range, &shares)));
        let ranges = self.ranges.add(spans, shared, RangeSums::add);
        let shared = timeline
            .shared_calls()
            .map(|(call, seam)| (call.position(), seam, CallSums::of(call, timeline)));
        let calls = self.calls.add(calls, shared, CallSums::add);
        let shared =
            timeline.shared_tasks().map(|(task, seam)| (task.position(), seam, TaskSums::of(task)));
        Totals {
            timeline,
            ranges,
            calls,
            tasks: self.tasks.add(tasks, shared, TaskSums::add),
            shares,
        }
    }
}

impl Totals<'_> {
    /// Its duration, inclusive and exclusive time, and its time on a CPU; `None` if it never closed.
    pub fn range(&self, range: Range<'_>) -> Option<([u64; 3], Option<CpuTime>)> {
        let (start, end) = range.nanos();
        let sums = self.ranges.sums(range.position()).copied();
        let RangeSums { share, cpu } = sums.unwrap_or_else(|| RangeSums::of(range, &self.shares));
        Some((share.times(end? - start), cpu.time()))
    }

    /// The sums of a call that ends here.
    pub fn call(&self, call: Call<'_>) -> CallSums {
        let sums = self.calls.sums(call.position()).cloned();
        let sums = sums.unwrap_or_else(|| CallSums::of(call, self.timeline));
        let own = call.range().map(|range| self.range(range)?.1);
        CallSums { work: sums.work.with_range(own), ..sums }
    }

    /// Likewise of a task.
    pub fn task(&self, task: Task<'_>) -> TaskSums {
        self.tasks.sums(task.position()).copied().unwrap_or_else(|| TaskSums::of(task))
    }
}

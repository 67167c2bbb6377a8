//! The chain of work and waits that decided when a call ended.

use std::time::Duration;

use foldhash::HashMap;
use nvtx_model::{Call, GpuWork, Range, RangeKind, Task, Thread, nanos};

/// What a call was held up by in one step of its critical path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StepKind {
    /// A task was running, or the call's own range.
    Run,
    /// A task was waiting for a thread: in the queue, or behind a stolen task of another call. Or GPU
    /// work was waiting for its stream.
    Queue,
    /// A kernel or copy was running.
    Gpu,
}

/// One step of a call's [`critical_path`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PathStep<'a> {
    /// What went on.
    pub kind: StepKind,
    /// The range of the task or call, or that which launched the GPU work; `None` if a filter hid it.
    pub range: Option<Range<'a>>,
    /// Where that ran.
    pub thread: Option<Thread<'a>>,
    /// The kernel or copy, if it is about one.
    pub gpu: Option<GpuWork<'a>>,
    /// When the step began.
    pub start: Duration,
    /// When it ended.
    pub end: Duration,
}

/// Something that can wait for others: a task, the code of a call itself, or GPU work.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Actor<'a> {
    Task(Task<'a>),
    Call(Call<'a>),
    Gpu(GpuWork<'a>),
}

impl<'a> Actor<'a> {
    /// An outer kind of actor has a higher number.
    fn identity(self) -> (u8, usize) {
        match self {
            Self::Gpu(work) => (0, work.position()),
            Self::Task(task) => (1, task.position()),
            Self::Call(call) => (2, call.position()),
        }
    }

    fn gpu(self) -> Option<GpuWork<'a>> {
        if let Self::Gpu(work) = self { Some(work) } else { None }
    }

    fn range(self) -> Option<Range<'a>> {
        match self {
            Self::Task(task) => task.range(),
            Self::Call(call) => call.range(),
            Self::Gpu(work) => work.range(),
        }
    }

    fn thread(self) -> Option<Thread<'a>> {
        if let Self::Task(task) = self {
            task.threads().next()
        } else {
            self.range().map(Range::thread)
        }
    }

    /// When it was set off, began and ended.
    fn times(self) -> [u64; 3] {
        let (set_off, start, end) = match self {
            Self::Task(task) => (task.submitted(), task.start(), task.end()),
            Self::Call(call) => (None, call.start(), call.end().max(call.gpu_end())),
            Self::Gpu(work) => (
                work.launch().map(|launch| launch.start().min(work.start())),
                work.start(),
                Some(work.end()),
            ),
        };
        [set_off.unwrap_or(start), start, end.unwrap_or(start)].map(nanos)
    }

    /// Whether it was working on something else as `other` ended, and so did not wait for that.
    fn ignores(self, other: Self) -> bool {
        let [_, start, end] = other.times();
        match (self, other) {
            (Self::Gpu(_), _) => return false,
            (Self::Call(call), Self::Gpu(work)) if Some(work.end()) > call.end() => return false,
            // A thread spins while it waits for a GPU, so only its calls of CUDA tell.
            (_, Self::Gpu(work)) => {
                let blocks = work.launch().is_some_and(|launch| {
                    launch.nanos().1 >= end && Some(launch.thread()) == self.thread()
                });
                return !blocks && !self.thread().is_some_and(|thread| thread.syncs_at(end));
            }
            _ => {}
        }
        let held = self
            .range()
            .filter(|range| range.kind() == RangeKind::PushPop && range.nanos().1 >= Some(end));
        let elsewhere = held.filter(|range| Some(range.thread()) != other.thread());
        let from = start.max(self.times()[1]).midpoint(end);
        let time = elsewhere.and_then(|range| range.thread().cpu_between(from, end, &mut 0));
        time.is_some_and(|time| time.cpu + time.preempted.unwrap_or(0) > (end - from) / 10 * 9)
    }
}

/// The steps that decided when `call` ended, in order; none if it never did. They fill its duration,
/// up to the end of its last GPU work.
///
/// The path goes back from the call's end. A task leads to its wait in the queue and then to whatever
/// submitted it. Within a task or a call, the last to end of those that it set off is taken to be what it
/// waited for, unless CPU time shows that it was busy meanwhile. GPU work counts if it was synchronised
/// with, and leads to what its stream ran before it, or else to its launch.
#[must_use]
pub fn critical_path(call: Call<'_>) -> Vec<PathStep<'_>> {
    let Some(end) = call.end() else { return Vec::new() };
    let (mut makers, mut made) = family(call);
    let (first, mut now, mut steps) =
        (nanos(call.start()), nanos(end.max(call.gpu_end().unwrap_or(end))), Vec::new());
    let mut next = Some(Actor::Call(call));
    while let Some(actor) = next.filter(|_| now > first) {
        let [set_off, start, _] = actor.times();
        // A task waits while it runs, and GPU work before it does.
        let waits_from = if actor.gpu().is_some() { set_off } else { start };
        let own = made.entry(actor).or_default();
        let awaited = std::iter::from_fn(|| own.pop()).find(|&other| {
            (waits_from + 1..=now).contains(&other.times()[2]) && !actor.ignores(other)
        });
        let back_to = awaited.map_or(waits_from, |other| other.times()[2]);
        let thefts = Vec::from_iter(
            actor
                .range()
                .filter(|_| actor.gpu().is_none())
                .into_iter()
                .flat_map(|range| range.thefts_between(back_to, now)),
        );
        let mut go_back = |kind, to: u64| {
            if to.max(first) < now {
                let [start, end] = [to.max(first), now].map(Duration::from_nanos);
                steps.push(PathStep {
                    kind,
                    range: actor.range(),
                    thread: actor.thread(),
                    gpu: actor.gpu(),
                    start,
                    end,
                });
                now = to.max(first);
            }
        };
        for &(from, to) in thefts.iter().rev() {
            go_back(StepKind::Run, to);
            go_back(StepKind::Queue, from);
        }
        if actor.gpu().is_some() {
            go_back(StepKind::Gpu, start);
            go_back(StepKind::Queue, back_to);
        }
        go_back(StepKind::Run, back_to);
        if awaited.is_none() {
            go_back(StepKind::Queue, set_off);
        }
        next = awaited.or_else(|| makers.remove(&actor));
        if next.is_none() {
            go_back(StepKind::Run, first);
        }
    }
    steps.reverse();
    steps
}

/// By end; of two that end at once, the outer one is the later.
fn order(actor: Actor<'_>) -> (u64, u64, (u8, usize)) {
    let [set_off, _, end] = actor.times();
    (end, !set_off, actor.identity())
}

type Family<'a> = (HashMap<Actor<'a>, Actor<'a>>, HashMap<Actor<'a>, Vec<Actor<'a>>>);

/// What set off each task, inner call and piece of GPU work of `root`; and the reverse, each list in order of end.
fn family(root: Call<'_>) -> Family<'_> {
    let (mut makers, mut made) = Family::default();
    // The task that each range was found to be part of, so that no chain of ranges is walked twice.
    let mut known: HashMap<Range<'_>, Option<Task<'_>>> = HashMap::default();
    let mut work = Vec::from_iter(root.gpu_work());
    work.sort_unstable_by_key(|work| (work.stream().position(), work.position()));
    for pair in work.windows(2).filter(|pair| pair[0].stream() == pair[1].stream()) {
        made.insert(Actor::Gpu(pair[1]), vec![Actor::Gpu(pair[0])]);
    }
    let mut launched: HashMap<Call<'_>, Vec<Actor<'_>>> = HashMap::default();
    work.into_iter().for_each(|work| {
        launched.entry(work.call().unwrap_or(root)).or_default().push(Actor::Gpu(work))
    });
    let mut calls = vec![root];
    while let Some(call) = calls.pop() {
        calls.extend(call.children());
        let host = call.tasks().map(Actor::Task).chain(call.children().map(Actor::Call));
        for actor in host.chain(launched.remove(&call).unwrap_or_default()) {
            let launcher = actor.gpu().and_then(GpuWork::range);
            let above =
                launcher.into_iter().chain(actor.range().into_iter().flat_map(Range::ancestors));
            let mut chain = Vec::new();
            let task = above.take_while(|range| range.call() == Some(call)).find_map(|range| {
                chain.push(range);
                range.task().map(Some).or_else(|| known.get(&range).copied())
            });
            known.extend(chain.into_iter().map(|range| (range, task.flatten())));
            let maker = task
                .flatten()
                .map(Actor::Task)
                .filter(|&maker| maker != actor)
                .unwrap_or(Actor::Call(call));
            makers.insert(actor, maker);
            made.entry(maker).or_default().push(actor);
            // What outlasts the task that set it off is left to the call to wait for.
            if matches!(maker, Actor::Task(_)) && actor.times()[2] > maker.times()[2] {
                made.entry(Actor::Call(call)).or_default().push(actor);
            }
        }
    }
    made.values_mut().for_each(|actors| actors.sort_by_cached_key(|&actor| order(actor)));
    (makers, made)
}

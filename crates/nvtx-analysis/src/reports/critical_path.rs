//! The chain of work and waits that decided when a call ended.

use std::time::Duration;

use foldhash::HashMap;
use nvtx_model::{Call, Range, RangeKind, Task, Thread, nanos};

/// What a call was held up by in one step of its critical path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StepKind {
    /// A task was running, or the call's own range.
    Run,
    /// A task was waiting for a thread: in the queue, or behind a stolen task of another call.
    Queue,
}

/// One step of a call's [`critical_path`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PathStep<'a> {
    /// What went on.
    pub kind: StepKind,
    /// The range of the task or call; `None` if a filter hid it.
    pub range: Option<Range<'a>>,
    /// Where that ran.
    pub thread: Option<Thread<'a>>,
    /// When the step began.
    pub start: Duration,
    /// When it ended.
    pub end: Duration,
}

/// Something that can wait for others: a task, or the code of a call itself.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Actor<'a> {
    Task(Task<'a>),
    Call(Call<'a>),
}

impl<'a> Actor<'a> {
    fn range(self) -> Option<Range<'a>> {
        match self {
            Self::Task(task) => task.range(),
            Self::Call(call) => call.range(),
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
            Self::Call(call) => (None, call.start(), call.end()),
        };
        [set_off.unwrap_or(start), start, end.unwrap_or(start)].map(nanos)
    }

    /// Whether it was working on something else as `other` ended, and so did not wait for that.
    fn ignores(self, other: Self) -> bool {
        let [_, start, end] = other.times();
        let held = self
            .range()
            .filter(|range| range.kind() == RangeKind::PushPop && range.nanos().1 >= Some(end));
        let elsewhere = held.filter(|range| Some(range.thread()) != other.thread());
        let from = start.max(self.times()[1]).midpoint(end);
        let time = elsewhere.and_then(|range| range.thread().cpu_between(from, end, &mut 0));
        time.is_some_and(|time| time.cpu + time.preempted.unwrap_or(0) > (end - from) / 10 * 9)
    }
}

/// The steps that decided when `call` ended, in order; none if it never did. They fill its duration.
///
/// The path goes back from the call's end. A task leads to its wait in the queue and then to whatever
/// submitted it. Within a task or a call, the last to end of those that it set off is taken to be what it
/// waited for, unless CPU time shows that it was busy meanwhile.
#[must_use]
pub fn critical_path(call: Call<'_>) -> Vec<PathStep<'_>> {
    let Some(end) = call.end() else { return Vec::new() };
    let (mut makers, mut made) = family(call);
    let (first, mut now, mut steps) = (nanos(call.start()), nanos(end), Vec::new());
    let mut next = Some(Actor::Call(call));
    while let Some(actor) = next.filter(|_| now > first) {
        let [set_off, start, _] = actor.times();
        let own = made.entry(actor).or_default();
        let awaited = std::iter::from_fn(|| own.pop())
            .find(|&other| (start + 1..=now).contains(&other.times()[2]) && !actor.ignores(other));
        let back_to = awaited.map_or(start, |other| other.times()[2]);
        let thefts = Vec::from_iter(
            actor.range().into_iter().flat_map(|range| range.thefts_between(back_to, now)),
        );
        let mut go_back = |kind, to: u64| {
            if to.max(first) < now {
                let [start, end] = [to.max(first), now].map(Duration::from_nanos);
                steps.push(PathStep {
                    kind,
                    range: actor.range(),
                    thread: actor.thread(),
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
fn order(actor: Actor<'_>) -> (u64, u64, bool, usize) {
    let [set_off, _, end] = actor.times();
    match actor {
        Actor::Task(task) => (end, !set_off, false, task.position()),
        Actor::Call(call) => (end, !set_off, true, call.position()),
    }
}

type Family<'a> = (HashMap<Actor<'a>, Actor<'a>>, HashMap<Actor<'a>, Vec<Actor<'a>>>);

/// What set off each task and inner call of `root`; and the reverse, each list in order of end.
fn family(root: Call<'_>) -> Family<'_> {
    let (mut makers, mut made) = Family::default();
    // The task that each range was found to be part of, so that no chain of ranges is walked twice.
    let mut known: HashMap<Range<'_>, Option<Task<'_>>> = HashMap::default();
    let mut calls = vec![root];
    while let Some(call) = calls.pop() {
        calls.extend(call.children());
        for actor in call.tasks().map(Actor::Task).chain(call.children().map(Actor::Call)) {
            let above = actor.range().into_iter().flat_map(Range::ancestors);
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

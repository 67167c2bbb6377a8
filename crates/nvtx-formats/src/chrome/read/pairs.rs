//! Pairs the events that begin and end a range.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use nvtx_model::{Label, Point, RangeKind, Spans, Stack, Symbol, ThreadId, Time, counted};

use super::nesting::{Started, nest};

/// The id of an async range or a flow.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Scoped {
    /// `None` for an id that is global.
    pub pid: Option<u32>,
    pub domain: Symbol,
    pub id: Box<str>,
}

/// What an end has in common with its beginning.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Track {
    Thread(ThreadId),
    Async(Scoped),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Push,
    Start,
    End,
}

struct Half {
    track: usize,
    role: Role,
    label: Label,
    at: Point,
}

#[derive(Default)]
pub(super) struct Pairs {
    tracks: IndexSet<Track, RandomState>,
    halves: Vec<Half>,
}

impl Pairs {
    pub(super) fn add(&mut self, track: Track, role: Role, label: Label, at: Point) {
        let (track, _) = self.tracks.insert_full(track);
        self.halves.push(Half { track, role, label, at });
    }

    pub(super) fn finish(mut self, spans: &mut Spans) -> Guesses {
        self.halves.sort_by_key(|half| half.track);
        let (mut started, mut guesses) = (Vec::new(), Guesses::default());
        for halves in self.halves.chunk_by(|a, b| a.track == b.track) {
            let halves = &mut Vec::from_iter(halves);
            let is_async = matches!(self.tracks[halves[0].track], Track::Async(_));
            let groups =
                if is_async { pair_async(halves) } else { vec![Paired::of(halves, false)] };
            for paired in groups {
                for &(begin, end) in &paired.ranges {
                    started.extend(add_range(begin, end, spans));
                }
                let kind = if is_async { RangeKind::StartEnd } else { RangeKind::PushPop };
                paired.stray_ends.iter().for_each(|&at| spans.unmatched(kind, at));
                guesses.parents += nest(&mut started, spans);
                guesses.ends += paired.guessed_ends;
            }
        }
        guesses
    }
}

/// How many async ranges the file leaves in doubt.
#[derive(Default)]
pub(super) struct Guesses {
    parents: u64,
    ends: u64,
}

impl Guesses {
    pub(super) fn warnings(&self) -> impl Iterator<Item = String> {
        let [parents, ends] = [self.parents, self.ends]
            .map(|count| (count > 0).then(|| counted(count, "async range")));
        let parents = parents.map(|ranges| format!(
            "guessed the parent of {ranges}, inside two of one id that overlap without nesting; their \
             times may be off"
        ));
        let ends = ends.map(|ranges| format!(
            "read {ranges} as recursion, since another of the same name and id was open; if they ran \
             side by side, their ends are swapped, and each needs an id of its own"
        ));
        parents.into_iter().chain(ends)
    }
}

/// Each beginning with its end, and the ends that close nothing.
#[derive(Default)]
struct Paired<'a> {
    ranges: Vec<(&'a Half, Option<&'a Half>)>,
    stray_ends: Vec<Point>,
    /// How many async ranges of each name are open, where two can be.
    open_names: Option<HashMap<Symbol, u64>>,
    /// How many ends could have closed either of two.
    guessed_ends: u64,
}

impl<'a> Paired<'a> {
    fn of(halves: &mut [&'a Half], is_async: bool) -> Self {
        let must_sort =
            !halves.is_sorted_by_key(|half| half.at.time) && !pair_up_as_written(halves);
        // Ends then come first, and one that finds nothing open tries again after the beginnings.
        let ties_are_unknown = must_sort && is_async;
        if must_sort {
            halves.sort_by_key(|half| (half.at.time, is_async && half.role != Role::End));
        }
        let (mut paired, mut open, mut waiting) = (Self::default(), Stack::default(), Vec::new());
        paired.open_names = (is_async && halves.len() > 2).then(HashMap::default);
        for instant in halves.chunk_by(|a, b| ties_are_unknown && a.at.time == b.at.time) {
            for &half in instant {
                if half.role != Role::End {
                    open.open(half.label.name(), half);
                    if let Some(names) = &mut paired.open_names {
                        *names.entry(half.label.name()).or_default() += 1;
                    }
                } else if !paired.close(&mut open, half, is_async) {
                    waiting.push(half);
                }
            }
            for end in waiting.drain(..) {
                if !paired.close(&mut open, end, is_async) {
                    paired.stray_ends.push(end.at);
                }
            }
        }
        paired.ranges.extend(open.into_open().map(|begin| (begin, None)));
        paired
    }

    /// Closes the innermost range of the end's name, and says whether there was one. An end with no
    /// name closes the innermost of all, and so does a thread's end whose name is not open.
    fn close(&mut self, open: &mut Stack<Symbol, &'a Half>, end: &'a Half, is_async: bool) -> bool {
        let name = Some(end.label.name()).filter(|name| !name.is_empty());
        let begin = match name.and_then(|name| open.close(name)) {
            None if name.is_none() || !is_async => {
                open.top_closer().and_then(|innermost| open.close(innermost))
            }
            named => named,
        };
        if let Some((begin, names)) = begin.zip(self.open_names.as_mut()) {
            let still_open = names.entry(begin.label.name()).or_insert(1);
            *still_open -= 1;
            self.guessed_ends += u64::from(*still_open > 0);
        }
        self.ranges.extend(begin.map(|begin| (begin, Some(end))));
        begin.is_some()
    }
}

/// Pairs the halves of one id. Processes or threads that merely share it are kept apart.
fn pair_async<'a>(halves: &mut [&'a Half]) -> Vec<Paired<'a>> {
    let within = |halves: &mut [&'a Half]| {
        let threads = apart(halves, |half| half.at.thread, |own| vec![Paired::of(own, true)]);
        threads
            .filter(|threads| are_parallel(threads))
            .unwrap_or_else(|| vec![Paired::of(halves, true)])
    };
    apart(halves, |half| half.at.thread.pid, within).unwrap_or_else(|| within(halves))
}

/// Pairs the halves of each owner, if there are several and each ends only what it began.
fn apart<'a, K: Ord>(
    halves: &[&'a Half],
    owner: impl Fn(&Half) -> K,
    pair: impl Fn(&mut [&'a Half]) -> Vec<Paired<'a>>,
) -> Option<Vec<Paired<'a>>> {
    halves.iter().find(|half| owner(half) != owner(halves[0]))?;
    let mut halves = halves.to_vec();
    halves.sort_by_key(|half| owner(half));
    let groups: Vec<_> = halves.chunk_by_mut(|a, b| owner(a) == owner(b)).flat_map(pair).collect();
    groups.iter().all(|group| group.stray_ends.is_empty()).then_some(groups)
}

/// Whether two threads have one name open at once, as Node's workers do.
fn are_parallel(threads: &[Paired<'_>]) -> bool {
    let mut ranges: Vec<_> = threads.iter().flat_map(|thread| &thread.ranges).collect();
    ranges.sort_unstable_by_key(|(begin, _)| begin.at.time);
    // For each name, the latest end so far, and whose it is.
    let mut reached: HashMap<Symbol, (Time, ThreadId)> = HashMap::default();
    ranges.into_iter().any(|(begin, end)| {
        let own = (end.map_or(Time::MAX, |end| end.at.time), begin.at.thread);
        let latest = reached.entry(begin.label.name()).or_insert(own);
        let (until, thread) = std::mem::replace(latest, own.max(*latest));
        begin.at.time < until && thread != begin.at.thread
    })
}

/// Whether the file's order makes sense. Where it does, it settles ties that times cannot.
fn pair_up_as_written(halves: &[&Half]) -> bool {
    let mut open = Vec::new();
    halves.iter().all(|half| match half.role {
        Role::End => open.pop().is_some_and(|begin| begin <= half.at.time),
        Role::Push | Role::Start => {
            let in_order = open.last().is_none_or(|&outer| outer <= half.at.time);
            open.push(half.at.time);
            in_order
        }
    })
}

fn add_range(begin: &Half, end: Option<&Half>, spans: &mut Spans) -> Option<Started> {
    let label = end.map_or(begin.label, |end| spans.merge(begin.label, end.label));
    let end = end.map(|end| end.at);
    if begin.role == Role::Push {
        spans.pushed(label, begin.at, end);
        return None;
    }
    let id = spans.started(label, begin.at, end);
    Some(Started { id, pid: begin.at.thread.pid, start: begin.at.time, end: end?.time })
}

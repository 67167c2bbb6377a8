//! Pairs the events that begin and end a range.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use nvtx_model::{Label, Point, RangeKind, Spans, Stack, Symbol, ThreadId, Time};

use super::nesting::{Started, nest};

/// What an end has in common with its beginning.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Track {
    Thread(ThreadId),
    Async {
        /// `None` for an id that is global.
        pid: Option<u32>,
        domain: Symbol,
        id: Box<str>,
    },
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

    /// Returns how many ranges' parents are a guess.
    pub(super) fn finish(mut self, spans: &mut Spans) -> u64 {
        self.halves.sort_by_key(|half| half.track);
        let (mut started, mut guesses) = (Vec::new(), 0);
        for halves in self.halves.chunk_by(|a, b| a.track == b.track) {
            let halves = &mut Vec::from_iter(halves);
            let is_async = matches!(self.tracks[halves[0].track], Track::Async { .. });
            let groups = is_async.then(|| parallel_threads(halves)).flatten();
            for paired in groups.unwrap_or_else(|| vec![Paired::of(halves, is_async)]) {
                for &(begin, end) in &paired.ranges {
                    started.extend(add_range(begin, end, spans));
                }
                paired.stray_ends.iter().for_each(|&at| add_unmatched(at, is_async, spans));
                guesses += nest(&mut started, spans);
            }
        }
        guesses
    }
}

/// Each beginning with its end, and the ends that close nothing.
#[derive(Default)]
struct Paired<'a> {
    ranges: Vec<(&'a Half, Option<&'a Half>)>,
    stray_ends: Vec<Point>,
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
        for instant in halves.chunk_by(|a, b| ties_are_unknown && a.at.time == b.at.time) {
            for &half in instant {
                if half.role != Role::End {
                    open.open(half.label.name(), half);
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
        self.ranges.extend(begin.map(|begin| (begin, Some(end))));
        begin.is_some()
    }
}

/// The ranges of each thread, if the threads merely share an id, as Node's workers do: each ends
/// only what it began, and two have one name open at once.
fn parallel_threads<'a>(halves: &[&'a Half]) -> Option<Vec<Paired<'a>>> {
    halves.iter().find(|half| half.at.thread != halves[0].at.thread)?;
    let mut halves = halves.to_vec();
    halves.sort_by_key(|half| half.at.thread);
    let threads: Vec<Paired<'a>> = (halves.chunk_by_mut(|a, b| a.at.thread == b.at.thread))
        .map(|own| Paired::of(own, true))
        .collect();
    if threads.iter().any(|thread| !thread.stray_ends.is_empty()) {
        return None;
    }
    let mut ranges: Vec<_> = threads.iter().flat_map(|thread| &thread.ranges).collect();
    ranges.sort_unstable_by_key(|(begin, _)| begin.at.time);
    // For each name, the latest end so far, and whose it is.
    let mut reached: HashMap<Symbol, (Time, ThreadId)> = HashMap::default();
    let overlap = ranges.into_iter().any(|(begin, end)| {
        let own = (end.map_or(Time::MAX, |end| end.at.time), begin.at.thread);
        let latest = reached.entry(begin.label.name()).or_insert(own);
        let (until, thread) = std::mem::replace(latest, own.max(*latest));
        begin.at.time < until && thread != begin.at.thread
    });
    overlap.then_some(threads)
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

/// Passes on an end that closes nothing, so that the timeline counts it.
fn add_unmatched(at: Point, is_async: bool, spans: &mut Spans) {
    spans.unmatched(if is_async { RangeKind::StartEnd } else { RangeKind::PushPop }, at);
}

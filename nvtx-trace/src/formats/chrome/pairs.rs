//! Pairs the events that begin and end a range.

use std::cmp::Reverse;

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use crate::event::{EventKind, ThreadId};
use crate::formats::spans::{Label, Point, Spans, Time};
use crate::stack::Stack;
use crate::symbols::Symbol;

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

    pub(super) fn finish(mut self, spans: &mut Spans) {
        self.halves.sort_by_key(|half| half.track);
        let mut started = Vec::new();
        for halves in self.halves.chunk_by_mut(|a, b| a.track == b.track) {
            let is_async = matches!(self.tracks[halves[0].track], Track::Async { .. });
            if !halves.is_sorted_by_key(|half| half.at.time) && !pair_up_as_written(halves) {
                halves.sort_by_key(|half| (half.at.time, is_async && half.role == Role::End));
            }
            let mut open = Stack::default();
            for half in &*halves {
                if half.role != Role::End {
                    open.open(half.label.name(), half);
                    continue;
                }
                let name = Some(half.label.name()).filter(|&name| is_async && !name.is_empty());
                match name.or(open.top_closer()).and_then(|name| open.close(name)) {
                    Some(begin) => started.extend(add_range(begin, Some(half.at), spans)),
                    None => add_unmatched(half.at, is_async, spans),
                }
            }
            open.into_open().for_each(|begin| _ = add_range(begin, None, spans));
            nest(&mut started, spans);
        }
    }
}

/// Whether the file's order makes sense. Where it does, it settles ties that times cannot.
fn pair_up_as_written(halves: &[Half]) -> bool {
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

/// A start/end range that closed.
struct Started {
    id: i64,
    pid: u32,
    start: Time,
    end: Time,
}

fn add_range(begin: &Half, end: Option<Point>, spans: &mut Spans) -> Option<Started> {
    if begin.role == Role::Push {
        spans.pushed(begin.label, begin.at, end);
        return None;
    }
    let id = spans.started(begin.label, begin.at, end);
    Some(Started { id, pid: begin.at.thread.pid, start: begin.at.time, end: end?.time })
}

/// Takes the ranges of one track. Their times say how they nest, since Clang writes each one whole.
fn nest(ranges: &mut Vec<Started>, spans: &mut Spans) {
    // Of two with the same times, the one that closed later in the file is the outer.
    ranges.sort_unstable_by_key(|range| (range.pid, range.start, Reverse((range.end, range.id))));
    let mut around: Vec<Started> = Vec::new();
    for range in ranges.drain(..) {
        while around.pop_if(|outer| outer.pid != range.pid || outer.end < range.end).is_some() {}
        if let Some(outer) = around.last() {
            spans.nest(range.id, outer.id);
        }
        around.push(range);
    }
}

/// Passes on an end that closes nothing, so that the timeline counts it.
fn add_unmatched(at: Point, is_async: bool, spans: &mut Spans) {
    // No range has this id, and none is pushed in this domain.
    let kind = if is_async {
        EventKind::End { id: 0 }
    } else {
        EventKind::Pop { domain: spans.intern(nvtx_protocol::link::DOMAIN) }
    };
    spans.other(kind, at);
}

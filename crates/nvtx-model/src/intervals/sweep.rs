//! Opens a thread's ranges, and closes each when its time has come.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use nvtx_protocol::link::{self, Id, Link};

use super::store::{Item, Kind, OPEN, Order, Shape, Store, Time, since};
use crate::event::{Attributes, EventKind, RangeKind, ThreadId};

/// What a sweep comes to next.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Step<'a> {
    /// A pushed range opens. Its `serial` is unique in its source.
    Open {
        serial: u64,
        attributes: Attributes<&'a str>,
        end: Option<u64>,
    },
    Close {
        serial: u64,
    },
    /// A start/end range opens. If it is inside or around another, `nesting` has its parent's key.
    Start {
        key: u64,
        attributes: Attributes<&'a str>,
        nesting: Option<Option<u64>>,
    },
    End {
        key: u64,
    },
    /// The tail (0) or head (1) of an edge.
    Anchor {
        edge: usize,
        side: usize,
        domain: &'a str,
        name: &'a str,
    },
    Unmatched(RangeKind),
    /// A mark, a field of the next step, or anything else that a stream of calls has too.
    Event(EventKind<&'a str>),
}

/// A range that is open. The first to close is the greatest, and of those the innermost.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Open {
    pub end: Reverse<(Time, Order)>,
    pub serial: u64,
}

pub(super) struct Sweep<'a, V> {
    pub store: &'a Store,
    visit: V,
    origin: Time,
    pub thread: ThreadId,
    pub pushed: BinaryHeap<Open>,
    /// Counts the ranges opened.
    serial: u64,
    /// For each job that is running, `serial` at its `enter`.
    pub runs: Vec<u64>,
    /// Whether the last event was an `enter` that announced a range.
    pub awaits_range: bool,
    /// A `run` mark whose range has yet to open. Without that, it says nothing.
    announced: Option<Attributes<&'a str>>,
    /// The `run` marks whose ranges are open, with the serials of those.
    exits: Vec<(u64, Attributes<&'a str>)>,
}

impl<'a, V: FnMut(ThreadId, u64, Step<'a>)> Sweep<'a, V> {
    pub(super) fn new(store: &'a Store, origin: Time, visit: V) -> Self {
        let (thread, pushed, serial, runs, awaits_range, announced, exits) = Default::default();
        Self { store, visit, origin, thread, pushed, serial, runs, awaits_range, announced, exits }
    }

    pub(super) fn begin(&mut self, thread: ThreadId) {
        (self.thread, self.awaits_range) = (thread, false);
        self.runs.clear();
        self.exits.clear();
    }

    /// One of the two marks that a `run` stands for.
    fn mark_run(&mut self, time: Time, link: Link, run: Attributes<&'a str>) {
        self.step(time, Step::Event(EventKind::Mark(Attributes { name: link.name(), ..run })));
    }

    /// Closes the pushed ranges that end by `time`.
    pub(super) fn close_all(&mut self, time: Time) {
        self.close(|open| open.end.0.0 <= time);
    }

    /// Closes those of them that opened inside the job that is running, if one is.
    pub(super) fn close_inside_run(&mut self, time: Time) {
        let entered = self.runs.last().copied().unwrap_or(0);
        self.close(|open| open.end.0.0 <= time && open.serial > entered);
    }

    pub(super) fn close(&mut self, mut is_due: impl FnMut(&Open) -> bool) {
        while let Some(open) =
            self.pushed.peek().is_some_and(&mut is_due).then(|| self.pushed.pop()).flatten()
        {
            self.awaits_range = false;
            self.step(open.end.0.0, Step::Close { serial: open.serial });
            if let Some((_, run)) = self.exits.pop_if(|(serial, _)| *serial == open.serial) {
                self.runs.pop();
                self.mark_run(open.end.0.0, Link::Exit, run);
            }
        }
    }

    pub(super) fn item(&mut self, item: &Item) {
        let store = self.store;
        let (Kind { shape, site, .. }, extra) = (store.kind(item), store.extra(item));
        if *shape == Shape::Pushed
            && let Some(run) = self.announced.take().filter(|_| self.awaits_range)
        {
            self.runs.push(self.serial);
            self.exits.push((self.serial + 1, run));
            self.mark_run(item.time, Link::Enter, run);
        }
        let text = |&symbol: &_| store.symbols.text(symbol);
        for (name, value) in &store.fields[extra.fields[0]..extra.fields[1]] {
            let field = EventKind::Field { name: text(name), value: Some(value.map(text)) };
            self.step(item.time, Step::Event(field));
        }
        let attributes = store.attributes(site, extra.payload_bits);
        let step = match *shape {
            Shape::Pushed => {
                self.serial += 1;
                self.awaits_range = false;
                let (serial, end) = (self.serial, Some(item.end).filter(|&end| end != OPEN));
                self.pushed
                    .extend(end.map(|end| Open { end: Reverse((end, extra.end_order)), serial }));
                Step::Open { serial, attributes, end: end.map(|end| since(self.origin, end)) }
            }
            Shape::Start => {
                self.awaits_range = false;
                let nesting =
                    store.parents.get(&item.end).map(|parent| parent.map(|key| key as u64));
                Step::Start { key: item.end as u64, attributes, nesting }
            }
            Shape::End => Step::End { key: item.end as u64 },
            Shape::Mark => {
                let awaited = std::mem::take(&mut self.awaits_range);
                match store.link(item) {
                    Some((Link::Enter, _)) if attributes.name == link::RUN => {
                        return (self.announced, self.awaits_range) = (Some(attributes), true);
                    }
                    Some((Link::Lost, _)) => self.awaits_range = awaited,
                    Some((Link::Enter, id)) => {
                        self.announced = None;
                        self.runs.push(self.serial);
                        self.awaits_range = Id(id).has_range();
                    }
                    Some((Link::Exit, _)) => drop(self.runs.pop()),
                    _ => {}
                }
                Step::Event(EventKind::Mark(attributes))
            }
            Shape::Anchor => {
                let (place, Attributes { domain, name, .. }) = (item.end as usize, attributes);
                Step::Anchor { edge: place / 2, side: place % 2, domain, name }
            }
            Shape::Unmatched(kind) => Step::Unmatched(kind),
            Shape::Other => Step::Event(store.others[item.end as usize].map(text).kind),
        };
        self.step(item.time, step);
    }

    #[inline]
    fn step(&mut self, time: Time, step: Step<'a>) {
        (self.visit)(self.thread, since(self.origin, time), step);
    }
}

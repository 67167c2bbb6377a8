//! Turns whole ranges and marks, in any order, into each thread's events in order.
//!
//! Chrome JSON and Nsight's exports hold ranges, not the calls that made them. [`sweep`] walks a
//! thread's in order of time, and [`ties`] decides among events at the same time.

#[cfg(feature = "nsight")]
mod append;
mod nesting;
mod sweep;
mod ties;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use nvtx_model::{Attributes, Color, Event, EventKind, Sink, Symbol, Symbols, ThreadId};

/// Nanoseconds, as a file has them. If any is negative, all are shifted.
pub(super) type Time = i64;

/// The end of a range that never closed.
const OPEN: Time = Time::MAX;

/// Where and when an event happened.
#[derive(Clone, Copy, Debug)]
pub(super) struct Point {
    pub thread: ThreadId,
    pub time: Time,
    pub order: Order,
}

/// What is known about an event's place among those of its thread at the same time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Order(u32);

impl Order {
    const EXACT: u32 = 1 << 31;

    /// It is the `position`th in its file, which is a hint at most.
    pub(super) fn in_file(position: u64) -> Self {
        Self(position.min(u64::from(Self::EXACT - 1)) as u32)
    }

    /// It is known to follow this many others.
    #[cfg(feature = "chrome")]
    pub(super) fn after(others: u32) -> Self {
        Self(others | Self::EXACT)
    }

    fn is_exact(self) -> bool {
        self.0 >= Self::EXACT
    }
}

/// What a range or mark carries, with its text stored.
#[derive(Clone, Copy, Debug)]
pub(super) struct Label {
    site: Site,
    payload_bits: u64,
}

#[cfg(feature = "chrome")]
impl Label {
    pub(super) fn name(&self) -> Symbol {
        self.site.name
    }

    pub(super) fn with_any_payload_of(self, other: Self) -> Self {
        match other.site.payload_type {
            0 => self,
            payload_type => Self { site: Site { payload_type, ..self.site }, ..other },
        }
    }
}

/// What many items have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Site {
    domain: Symbol,
    name: Symbol,
    registered: bool,
    category: u32,
    color: Option<Color>,
    payload_type: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Shape {
    /// A pushed range, up to the time in `Item::end`.
    Range,
    /// A push whose pop is an item of its own.
    Push,
    Pop,
    /// `Item::end` holds the range's id, as it does for `End`.
    Start,
    End,
    Mark,
    /// `Item::end` holds its place in `Tables::others`.
    Other,
}

/// A report holds one for each range until the timeline has it, so it is kept to 32 bytes.
#[derive(Clone, Copy, Debug)]
struct Item {
    time: Time,
    end: Time,
    payload_bits: u64,
    /// Its place in `Tables::kinds`.
    kind: u32,
    order: Order,
}

/// What items refer to.
#[derive(Default)]
struct Tables {
    symbols: Symbols,
    /// A shape, with a site unless it is `End` or `Other`.
    kinds: IndexSet<(Shape, Option<Site>), RandomState>,
    others: Vec<Event<Symbol>>,
    /// By id, the start/end ranges that are inside or around another, and the one that each is in.
    outer_ranges: HashMap<i64, Option<i64>>,
    /// Of two pushed ranges with the same times, whether the later in the file is the outer.
    later_is_outer: bool,
}

/// Collects the ranges and marks of one file.
#[derive(Default)]
pub(super) struct Spans {
    tables: Tables,
    threads: IndexMap<ThreadId, Vec<Item>, RandomState>,
    /// The last id given to a start/end range.
    last_id: i64,
    /// The earliest time, or 0.
    origin: Time,
}

impl Spans {
    pub(super) fn intern(&mut self, text: &str) -> Symbol {
        self.tables.symbols.intern(text)
    }

    pub(super) fn label(attributes: &Attributes<Symbol>) -> Label {
        let Attributes { domain, name, registered, category, color, payload, .. } = *attributes;
        let (payload_type, payload_bits) = payload.map_or((0, 0), |payload| payload.to_raw());
        Label {
            site: Site { domain, name, registered, category, color, payload_type },
            payload_bits,
        }
    }

    /// A range that opened and closed on one thread. If it overlaps one of its domain without
    /// nesting, which no stack allows, it becomes a start/end range.
    pub(super) fn pushed(&mut self, label: Label, start: Point, end: Option<Point>) {
        match end.map(|end| Point { time: end.time.max(start.time), thread: start.thread, ..end }) {
            Some(end) if end.order.is_exact() => {
                self.add(Shape::Push, Some(label), start, OPEN);
                self.add(Shape::Pop, Some(label), end, OPEN);
            }
            end => self.add(Shape::Range, Some(label), start, end.map_or(OPEN, |end| end.time)),
        }
    }

    /// A start/end range. Returns its id.
    pub(super) fn started(&mut self, label: Label, start: Point, end: Option<Point>) -> i64 {
        self.last_id += 1;
        self.add(Shape::Start, Some(label), start, self.last_id);
        if let Some(end) = end {
            // An id means nothing in another process.
            let thread = if end.thread.pid == start.thread.pid { end.thread } else { start.thread };
            let end = Point { thread, time: end.time.max(start.time), ..end };
            self.add(Shape::End, None, end, self.last_id);
        }
        self.last_id
    }

    /// Says that one start/end range is inside another of the same process.
    #[cfg(feature = "chrome")]
    pub(super) fn nest(&mut self, inner: i64, outer: i64) {
        self.tables.outer_ranges.insert(inner, Some(outer));
        self.tables.outer_ranges.entry(outer).or_default();
    }

    /// Says that of two pushed ranges with the same times, the later in the file is the outer.
    #[cfg(feature = "chrome")]
    pub(super) fn take_later_for_outer(&mut self) {
        self.tables.later_is_outer = true;
    }

    pub(super) fn mark(&mut self, label: Label, at: Point) {
        self.add(Shape::Mark, Some(label), at, at.time);
    }

    /// Any other event, which is passed on as it is.
    pub(super) fn other(&mut self, kind: EventKind<Symbol>, at: Point) {
        self.add(Shape::Other, None, at, self.tables.others.len() as i64);
        self.tables.others.push(Event::new(0, at.thread, kind));
    }

    #[cfg(feature = "nsight")]
    pub(super) fn has_thread(&self, thread: ThreadId) -> bool {
        self.threads.contains_key(&thread)
    }

    fn add(&mut self, shape: Shape, label: Option<Label>, at: Point, end: Time) {
        let (kind, _) = self.tables.kinds.insert_full((shape, label.map(|label| label.site)));
        let payload_bits = label.map_or(0, |label| label.payload_bits);
        self.origin = self.origin.min(at.time);
        let item = Item { time: at.time, end, payload_bits, kind: kind as u32, order: at.order };
        self.threads.entry(at.thread).or_default().push(item);
    }

    /// Hands over the events thread by thread, and frees memory as it goes.
    pub(super) fn drain(self, sink: &mut impl Sink) {
        let mut sweep = sweep::Sweep::new(&self.tables, self.origin, self.last_id, sink);
        for (thread, items) in self.threads {
            sweep.thread(thread, items);
        }
    }
}

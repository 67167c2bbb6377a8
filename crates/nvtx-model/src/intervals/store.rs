//! How intervals are held until they are swept.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use nvtx_protocol::Payload;
use nvtx_protocol::link::{self, Link};

use crate::event::{Attributes, Color, Event, RangeKind, ThreadId, Value};
use crate::symbols::{Symbol, Symbols};

/// Nanoseconds, as a file has them. If any is negative, all are shifted.
pub type Time = i64;

/// The end of a range that never closed.
pub(super) const OPEN: Time = Time::MAX;

/// A time counted from `origin`. What has none of its own, such as a name, may lie before that.
#[inline]
pub(super) fn since(origin: Time, time: Time) -> u64 {
    time.max(origin).abs_diff(origin)
}

/// Where and when something happened.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    /// On which thread.
    pub thread: ThreadId,
    /// When.
    pub time: Time,
    /// Its place among what else that thread has at that time.
    pub order: Order,
}

impl Point {
    /// One of which nothing tells that place.
    pub fn new(thread: ThreadId, time: Time) -> Self {
        Self { thread, time, order: Order::default() }
    }
}

/// What is known about an event's place among those of its thread at the same time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Order(u32);

impl Order {
    const EXACT: u32 = 1 << 31;

    /// It is the `position`th in its file, which is a hint at most.
    pub fn in_file(position: u64) -> Self {
        Self(position.min(u64::from(Self::EXACT - 1)) as u32)
    }

    /// It is known to follow this many others.
    pub fn after(others: u32) -> Self {
        Self(others | Self::EXACT)
    }

    pub(super) fn is_exact(self) -> bool {
        self.0 >= Self::EXACT
    }
}

/// What a range or mark carries, with its text stored.
#[derive(Clone, Copy, Debug, Default)]
pub struct Label {
    pub(super) site: Site,
    pub(super) payload_bits: u64,
    /// Where its fields begin and end.
    pub(super) fields: [usize; 2],
}

impl Label {
    /// Its name.
    pub fn name(&self) -> Symbol {
        self.site.name
    }
}

/// Names a start/end range. Keys sort in the order in which they were given out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SpanKey(pub(super) i64);

/// What many items have in common.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Site {
    pub domain: Symbol,
    pub name: Symbol,
    pub registered: bool,
    pub category: u32,
    pub color: Option<Color>,
    pub payload_type: u8,
    pub location: Option<(Symbol, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Shape {
    /// A pushed range, up to the time in `Item::end`.
    Pushed,
    /// The two ends of a start/end range, which may be on two threads. `Item::end` holds its key.
    Start,
    End,
    Mark,
    /// One end of an edge. `Item::end` holds twice the edge's number, plus 1 for its head.
    Anchor,
    /// A pop or an end that closes nothing.
    Unmatched(RangeKind),
    /// `Item::end` holds its place in `Store::others`.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Kind {
    pub shape: Shape,
    pub site: Site,
    pub has_extra: bool,
}

/// A report holds one for each range until the timeline has it, so it is kept to 32 bytes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Item {
    pub time: Time,
    pub end: Time,
    /// The payload's bits, or the place of its [`Extra`].
    pub word: u64,
    /// Its place in `Store::kinds`.
    pub kind: u32,
    pub order: Order,
}

/// What few items have.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Extra {
    pub payload_bits: u64,
    pub fields: [usize; 2],
    /// That of a pushed range's end, if it is exact.
    pub end_order: Order,
}

/// What items refer to.
#[derive(Clone, Debug, Default)]
pub(super) struct Store {
    pub symbols: Symbols,
    pub kinds: IndexSet<Kind, RandomState>,
    pub extras: Vec<Extra>,
    pub fields: Vec<(Symbol, Value<Symbol>)>,
    pub others: Vec<Event<Symbol>>,
    /// By key, the start/end ranges that are inside or around another, and the one that each is in.
    pub parents: HashMap<i64, Option<i64>>,
    /// Of two pushed ranges with the same times, whether the later in the file is the outer.
    pub later_is_outer: bool,
}

impl Store {
    pub(super) fn kind(&self, item: &Item) -> &Kind {
        &self.kinds[item.kind as usize]
    }

    pub(super) fn extra(&self, item: &Item) -> Extra {
        match self.kind(item).has_extra {
            true => self.extras[item.word as usize],
            false => Extra { payload_bits: item.word, ..Extra::default() },
        }
    }

    /// The link that `item` is, with its value.
    pub(super) fn link(&self, item: &Item) -> Option<(Link, u64)> {
        let Kind { shape, site, .. } = self.kind(item);
        if *shape != Shape::Mark || self.symbols.text(site.domain) != link::DOMAIN {
            return None;
        }
        let name = self.symbols.text(site.name);
        let link = if name == link::RUN { Link::Enter } else { Link::parse(name)?.0 };
        Some((link, self.extra(item).payload_bits))
    }

    pub(super) fn attributes(&self, site: &Site, payload_bits: u64) -> Attributes<&str> {
        let Site { domain, name, registered, category, color, payload_type, location } = *site;
        let (domain, name) = (self.symbols.text(domain), self.symbols.text(name));
        let payload = Payload::from_raw(payload_type, payload_bits);
        let location = location.map(|(file, line)| (self.symbols.text(file), line));
        Attributes { domain, name, registered, category, color, payload, location }
    }
}

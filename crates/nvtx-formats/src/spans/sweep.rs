//! Walks a thread's items in order of time, and closes each range when its time has come.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;
use nvtx_model::{Attributes, Event, EventKind, Sink, Symbol, ThreadId};
use nvtx_protocol::Payload;
use nvtx_protocol::link::{self, Id, Link};

use super::nesting::nested_start;
use super::{Item, OPEN, Shape, Site, Tables, Time};

/// Items are freed in batches of this many.
const BATCH: usize = 1 << 16;

/// A range that is open. The first to close is the greatest, and of those the innermost.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Open {
    end: Reverse<Time>,
    serial: u64,
    closer: Closer,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Closer {
    /// With the end of the range around it in its domain.
    Pop {
        kind: u32,
        outer_end: Time,
    },
    End {
        id: i64,
    },
}

pub(super) struct Sweep<'a, S> {
    pub tables: &'a Tables,
    sink: &'a mut S,
    origin: Time,
    last_id: i64,
    thread: ThreadId,
    open: BinaryHeap<Open>,
    /// The end of each domain's innermost open range.
    ends: HashMap<Symbol, Time>,
    /// Counts the ranges opened.
    serial: u64,
    /// For each job that is running, `serial` at its `enter`.
    runs: Vec<u64>,
    /// Whether the last event was an `enter` that announced a range.
    pub awaits_range: bool,
}

impl Tables {
    pub(super) fn shape(&self, item: &Item) -> Shape {
        self.kinds[item.kind as usize].0
    }

    pub(super) fn site(&self, kind: u32) -> &Site {
        self.kinds[kind as usize].1.as_ref().expect("ranges and marks have a site")
    }

    pub(super) fn link(&self, item: &Item) -> Option<Link> {
        let site = (self.shape(item) == Shape::Mark).then(|| self.site(item.kind))?;
        let is_link = self.symbols.text(site.domain) == link::DOMAIN;
        is_link.then(|| Link::named(self.symbols.text(site.name)))?
    }

    fn attributes(&self, item: &Item) -> Attributes<&str> {
        let Site { domain, name, registered, category, color, payload_type } =
            *self.site(item.kind);
        let (domain, name) = (self.symbols.text(domain), self.symbols.text(name));
        let payload = Payload::from_raw(payload_type, item.payload_bits);
        Attributes::new(domain, name).with(registered, category, color, payload)
    }
}

impl<'a, S: Sink> Sweep<'a, S> {
    pub(super) fn new(tables: &'a Tables, origin: Time, last_id: i64, sink: &'a mut S) -> Self {
        Self {
            tables,
            sink,
            origin,
            last_id,
            thread: ThreadId::default(),
            open: BinaryHeap::new(),
            ends: HashMap::default(),
            serial: 0,
            runs: Vec::new(),
            awaits_range: false,
        }
    }

    pub(super) fn thread(&mut self, thread: ThreadId, mut items: Vec<Item>) {
        (self.thread, self.awaits_range) = (thread, false);
        self.runs.clear();
        // Files hold a few long runs that are in order, which the stable sort only has to merge.
        items.sort_by_key(|item| (item.time, item.order));
        // A vector can only shrink from its end.
        items.reverse();
        let mut group = Vec::new();
        while let Some(first) = items.pop() {
            self.close(|open| open.end.0 < first.time);
            let ties_with_end = self.open.peek().is_some_and(|open| open.end.0 == first.time);
            if ties_with_end || items.last().is_some_and(|next| next.time == first.time) {
                group.clear();
                group.push(first);
                group.extend(std::iter::from_fn(|| items.pop_if(|next| next.time == first.time)));
                self.tie(&group, &items);
            } else {
                self.item(&first);
            }
            if items.capacity() - items.len() > BATCH {
                items.shrink_to_fit();
            }
        }
        self.close(|_| true);
    }

    /// Closes the ranges that end by `time`.
    pub(super) fn close_all(&mut self, time: Time) {
        self.close(|open| open.end.0 <= time);
    }

    /// Closes those of them that opened inside the job that is running, if one is.
    pub(super) fn close_inside_run(&mut self, time: Time) {
        let entered = self.runs.last().copied().unwrap_or(0);
        self.close(|open| open.end.0 <= time && open.serial > entered);
    }

    fn close(&mut self, is_due: impl Fn(&Open) -> bool) {
        while let Some(open) =
            self.open.peek().is_some_and(&is_due).then(|| self.open.pop()).flatten()
        {
            let kind = match open.closer {
                Closer::Pop { kind, outer_end } => {
                    let domain = self.tables.site(kind).domain;
                    self.ends.insert(domain, outer_end);
                    EventKind::Pop { domain: self.tables.symbols.text(domain) }
                }
                Closer::End { id } => EventKind::End { id: id as u64 },
            };
            self.emit(open.end.0, kind);
        }
    }

    pub(super) fn item(&mut self, item: &Item) {
        let tables = self.tables;
        let kind = match tables.shape(item) {
            Shape::Range => self.open_range(item),
            Shape::Push => EventKind::Push(tables.attributes(item)),
            Shape::Pop => EventKind::Pop { domain: tables.attributes(item).domain },
            Shape::Start => return self.start(item),
            Shape::End => EventKind::End { id: item.end as u64 },
            Shape::Mark => EventKind::Mark(tables.attributes(item)),
            Shape::Other => {
                tables.others[item.end as usize].map(|&text| tables.symbols.text(text)).kind
            }
        };
        self.emit(item.time, kind);
        match tables.link(item) {
            Some(Link::Enter) => {
                self.runs.push(self.serial);
                self.awaits_range = Id(item.payload_bits).has_range();
            }
            Some(Link::Exit) => drop(self.runs.pop()),
            _ => {}
        }
    }

    fn start(&mut self, item: &Item) {
        let (id, attributes) = (item.end, self.tables.attributes(item));
        let start = EventKind::Start { id: id as u64, attributes };
        match self.tables.outer_ranges.get(&id) {
            Some(&outer) => {
                nested_start(start, id, outer).for_each(|kind| self.emit(item.time, kind))
            }
            None => self.emit(item.time, start),
        }
    }

    fn open_range(&mut self, item: &Item) -> EventKind<&'a str> {
        let attributes = self.tables.attributes(item);
        let innermost_end = self.ends.entry(self.tables.site(item.kind).domain).or_insert(OPEN);
        let (kind, closer) = if item.end <= *innermost_end {
            let outer_end = std::mem::replace(innermost_end, item.end);
            (EventKind::Push(attributes), Closer::Pop { kind: item.kind, outer_end })
        } else {
            self.last_id += 1;
            let id = self.last_id;
            (EventKind::Start { id: id as u64, attributes }, Closer::End { id })
        };
        self.serial += 1;
        if item.end != OPEN {
            self.open.push(Open { end: Reverse(item.end), serial: self.serial, closer });
        }
        kind
    }

    fn emit(&mut self, time: Time, kind: EventKind<&str>) {
        self.awaits_range &= !matches!(
            kind,
            EventKind::Push(_)
                | EventKind::Pop { .. }
                | EventKind::Start { .. }
                | EventKind::Mark(_)
        );
        self.sink.event(Event::new(time.abs_diff(self.origin), self.thread, kind));
    }
}

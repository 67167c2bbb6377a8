//! Collects the ranges and marks of one source.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::store::{
    Extra, Item, Kind, Label, OPEN, Order, Point, Shape, Site, SpanKey, Store, Time, since,
};
use crate::event::{Attributes, Event, EventKind, RangeKind, ThreadId, Value};
use crate::place::Place;
use crate::symbols::Symbol;
use crate::tables::GpuActivity;

/// The ranges and marks of one source, taken in any order. [`Sink::spans`](crate::Sink::spans) takes it.
#[derive(Clone, Debug, Default)]
pub struct Spans {
    pub(super) store: Store,
    pub(super) threads: IndexMap<ThreadId, Vec<Item>, RandomState>,
    /// The last number given to a start/end range, and to an edge.
    pub(super) started: i64,
    pub(super) edges: i64,
    /// The earliest time, or 0.
    pub(super) origin: Time,
    gpu: GpuActivity,
}

/// An edge that is not bound to ranges.
#[derive(Clone, Copy, Debug, Default)]
pub struct Arrow<'a> {
    /// The domain's name.
    pub domain: &'a str,
    /// The name.
    pub name: &'a str,
    /// The thread and time of its tail, and of its head.
    pub ends: [(ThreadId, u64); 2],
}

impl Spans {
    /// Stores a text.
    pub fn intern(&mut self, text: &str) -> Symbol {
        self.store.symbols.intern(text)
    }

    /// The label of a range or mark without fields.
    pub fn label(attributes: &Attributes<Symbol>) -> Label {
        let Attributes { domain, name, registered, category, color, payload, location } =
            *attributes;
        let (payload_type, payload_bits) = payload.map_or((0, 0), |payload| payload.to_raw());
        let site = Site { domain, name, registered, category, color, payload_type, location };
        Label { site, payload_bits, fields: [0; 2] }
    }

    /// `label` with these fields after those that it has.
    pub fn with_fields(
        &mut self,
        label: Label,
        fields: impl IntoIterator<Item = (Symbol, Value<Symbol>)>,
    ) -> Label {
        let (all, [mut first, end]) = (&mut self.store.fields, label.fields);
        if end != all.len() {
            all.extend_from_within(first..end);
            first = all.len() - (end - first);
        }
        all.extend(fields);
        Label { fields: [first, all.len()], ..label }
    }

    /// The label of a range whose beginning and end each have one. The end's payload and fields win.
    pub fn merge(&mut self, mut begin: Label, end: Label) -> Label {
        if end.site.payload_type != 0 {
            (begin.site.payload_type, begin.payload_bits) =
                (end.site.payload_type, end.payload_bits);
        }
        match self.store.fields[end.fields[0]..end.fields[1]].to_vec() {
            late if late.is_empty() => begin,
            late => self.with_fields(begin, late),
        }
    }

    /// A range that opened and closed on one thread. It may cross others.
    pub fn pushed(&mut self, label: Label, start: Point, end: Option<Point>) {
        let end_order = end.map(|end| end.order).filter(|order| order.is_exact());
        let end = end.map_or(OPEN, |end| end.time.max(start.time));
        self.add_ordered(Shape::Pushed, label, start, end, end_order);
    }

    /// A start/end range.
    pub fn started(&mut self, label: Label, start: Point, end: Option<Point>) -> SpanKey {
        self.started += 1;
        self.add(Shape::Start, label, start, self.started);
        if let Some(end) = end {
            // No call could end it in another process.
            let thread = if end.thread.pid == start.thread.pid { end.thread } else { start.thread };
            let end = Point { thread, time: end.time.max(start.time), ..end };
            self.add(Shape::End, Label::default(), end, self.started);
        }
        SpanKey(self.started)
    }

    /// Says that one start/end range is inside another of the same process.
    pub fn nest(&mut self, inner: SpanKey, outer: SpanKey) {
        self.store.parents.insert(inner.0, Some(outer.0));
        self.store.parents.entry(outer.0).or_default();
    }

    /// Says that of two pushed ranges with the same times, the later in the file is the outer.
    pub fn take_later_for_outer(&mut self) {
        self.store.later_is_outer = true;
    }

    /// A mark, which may be a link mark.
    pub fn mark(&mut self, label: Label, at: Point) {
        self.add(Shape::Mark, label, at, at.time);
    }

    /// An arrow. Each of its ends is bound to the innermost pushed range there.
    pub fn edge(&mut self, domain: Symbol, name: Symbol, from: Point, to: Point) {
        let label = Self::label(&Attributes::new(domain, name));
        self.add(Shape::Anchor, label, from, 2 * self.edges);
        self.add(Shape::Anchor, label, to, 2 * self.edges + 1);
        self.edges += 1;
    }

    /// The edges, for a sink that takes calls and so would miss them.
    pub fn edges(&self) -> Vec<Arrow<'_>> {
        let mut edges = vec![Arrow::default(); self.edges as usize];
        for (&thread, items) in self.threads.iter().filter(|_| self.edges > 0) {
            for item in items.iter().filter(|item| self.store.kind(item).shape == Shape::Anchor) {
                let (edge, site) = (&mut edges[item.end as usize / 2], self.store.kind(item).site);
                [edge.domain, edge.name] =
                    [site.domain, site.name].map(|text| self.store.symbols.text(text));
                edge.ends[item.end as usize % 2] = (thread, since(self.origin, item.time));
            }
        }
        edges
    }

    /// A pop or an end that closes nothing.
    pub fn unmatched(&mut self, kind: RangeKind, at: Point) {
        self.add(Shape::Unmatched(kind), Label::default(), at, at.time);
    }

    /// What is no range or mark: a name, a sample, a count of lost events, or news of a process.
    pub fn other(&mut self, kind: EventKind<Symbol>, at: Point) {
        self.add(Shape::Other, Label::default(), at, self.store.others.len() as i64);
        self.store.others.push(Event::new(0, at.thread, kind));
    }

    /// Gives it its GPU activity, which [`append`](Self::append) does not carry over.
    pub fn set_gpu(&mut self, gpu: GpuActivity) {
        self.origin = self.origin.min(gpu.earliest().unwrap_or(0));
        self.gpu = gpu;
    }

    /// Takes that off, as intervals of their own on the same clock; `None` if it has no work.
    pub fn split_gpu(&mut self) -> Option<Self> {
        let gpu = Some(std::mem::take(&mut self.gpu)).filter(|gpu| !gpu.is_empty())?;
        Some(Self { gpu, origin: self.origin, ..Self::default() })
    }

    /// The same, on the timeline's clock.
    pub(crate) fn take_gpu(&mut self) -> GpuActivity {
        self.gpu.shift(self.origin.wrapping_neg());
        std::mem::take(&mut self.gpu)
    }

    /// The first and last time at which a thread's ranges open or close, or it makes a mark.
    pub fn extent_of(&self, thread: ThreadId) -> Option<(Time, Time)> {
        let items = self.threads.get(&thread)?.iter();
        let ends = items.clone().filter(|item| self.store.kind(item).shape == Shape::Pushed);
        let ends = ends.map(|item| item.end).filter(|&end| end != OPEN);
        let times = items.map(|item| item.time);
        Some((times.clone().min()?, times.chain(ends).max()?))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.threads.is_empty()
    }

    /// Whether anything is on this thread.
    pub fn has_thread(&self, thread: ThreadId) -> bool {
        self.threads.contains_key(&thread)
    }

    /// Whether any range or mark is in this domain.
    pub fn has_domain(&self, domain: &str) -> bool {
        self.store.kinds.iter().any(|kind| self.store.symbols.is(kind.site.domain, domain))
    }

    /// Moves it to its place on a common clock.
    pub fn shift(&mut self, place: &Place) {
        self.origin = (i128::from(self.origin) - place.shift)
            .clamp(Time::MIN.into(), Time::MAX.into()) as Time;
        self.store.others.iter_mut().for_each(|event| place.apply(event));
    }

    /// Gives each process another id, which must keep them apart.
    pub fn map_pids(&mut self, mut pid: impl FnMut(u32) -> u32) {
        self.gpu.map_pids(&mut pid);
        let threads = std::mem::take(&mut self.threads).into_iter();
        self.threads =
            threads.map(|(id, items)| (ThreadId { pid: pid(id.pid), ..id }, items)).collect();
    }

    fn add(&mut self, shape: Shape, label: Label, at: Point, end: Time) {
        self.add_ordered(shape, label, at, end, None);
    }

    fn add_ordered(
        &mut self,
        shape: Shape,
        label: Label,
        at: Point,
        end: Time,
        end_order: Option<Order>,
    ) {
        let Label { site, payload_bits, fields } = label;
        let (has_extra, mut word) = (fields[0] < fields[1] || end_order.is_some(), payload_bits);
        if has_extra {
            word = self.store.extras.len() as u64;
            self.store.extras.push(Extra {
                payload_bits,
                fields,
                end_order: end_order.unwrap_or_default(),
            });
        }
        let kind = self.store.kinds.insert_full(Kind { shape, site, has_extra }).0 as u32;
        self.origin = self.origin.min(at.time);
        let item = Item { time: at.time, end, word, kind, order: at.order };
        self.threads.entry(at.thread).or_default().push(item);
    }
}

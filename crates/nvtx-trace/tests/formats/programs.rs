//! Random programs of ranges, calls and tasks, and all that can be seen of their timelines.

use nvtx_model::{Ending, Value, reserved};
use nvtx_protocol::link::{self, Id, Link};
use nvtx_trace::{Attributes, Color, Event, EventKind, Payload, Range, ThreadId, Timeline, Trace};

const THREADS: u32 = 3;
const NAMES: [&str; 4] = ["read", "", "a\"b\\\n\u{9b}", "日本"];

/// Which events may have the same time as the one before.
#[derive(Clone, Copy, PartialEq)]
pub enum Ties {
    Any,
    /// Only a link mark and the event that it belongs to.
    OfLinks,
}

struct Program {
    random: fastrand::Rng,
    ties: Ties,
    events: Vec<Event<&'static str>>,
    time: u64,
    tid: u32,
    serial: u32,
    queue: Vec<Id>,
    started: Vec<u64>,
}

pub fn random_trace(seed: u64, ties: Ties) -> Trace {
    let (events, queue, started) = Default::default();
    let random = fastrand::Rng::with_seed(seed);
    let mut program = Program { random, ties, events, time: 0, tid: 0, serial: 0, queue, started };
    program.emit(EventKind::NameThread { tid: 1, name: "wörker" });
    program.emit(EventKind::NameCategory { domain: "app", category: 1, name: "io" });
    program.emit(EventKind::Lost { count: seed % 2 });
    for _ in 0..12 {
        program.tid = program.random.u32(..THREADS);
        program.step(0, 4);
    }
    let unclosed = program.attributes();
    program.emit(EventKind::Push(unclosed));
    program.step(0, 2);
    let (rank, wall_clock) = (Some(3), Some(u64::MAX - seed));
    program.emit(EventKind::Process { name: "app", host: "node", rank, wall_clock });
    let endings = [Ending::Exited(None), Ending::Exited(Some(0)), Ending::Killed(9)];
    endings.get(seed as usize % 5).into_iter().for_each(|&end| program.emit(EventKind::Exit(end)));
    program.events.into_iter().collect()
}

impl Program {
    fn step(&mut self, call: u32, depth: u32) {
        let mut attributes = self.attributes();
        let pop = EventKind::Pop { domain: attributes.domain };
        self.serial += 1;
        let serial = self.serial;
        match self.random.u8(..if self.ties == Ties::Any { 13 } else { 9 }) {
            0 => self.emit(EventKind::Mark(attributes)),
            1 => {
                attributes.color = Some(Color::from_argb(0xFF6A_C043));
                self.emit(EventKind::Push(attributes));
                self.emit_linked(mark(Link::Call, serial.into()));
                self.body(serial, depth);
                self.emit(pop);
            }
            2 | 3 => {
                let has_range = self.random.u8(..5) > 0;
                let id = match call {
                    0 => Id::new(serial, Id::FOUNDER, has_range),
                    _ => Id::new(call, serial, has_range),
                };
                self.emit(mark(Link::Submit, id.0));
                self.queue.push(id);
            }
            4 | 5 => {
                let Some(id) = self.queue.pop() else { return };
                self.emit(mark(Link::Enter, id.0));
                if id.has_range() {
                    self.emit_linked(EventKind::Push(attributes));
                }
                self.body(id.call(), depth);
                if id.has_range() {
                    self.emit(pop);
                    self.emit_linked(mark(Link::Exit, id.0));
                } else {
                    self.emit(mark(Link::Exit, id.0));
                }
                match self.random.u8(..4) {
                    0 => self.queue.push(id),
                    1 => self.emit(mark(Link::Done, id.0)),
                    _ => {}
                }
            }
            6 => match self.started.pop() {
                Some(id) => self.emit(EventKind::End { id }),
                None => {
                    self.emit(EventKind::Start { id: serial.into(), attributes });
                    self.emit_linked(mark(Link::Async, Id::new(call, serial, false).0));
                    self.started.push(serial.into());
                }
            },
            7 => {
                // Ranges of two domains that cross.
                self.emit(EventKind::Push(attributes));
                self.emit(EventKind::Push(Attributes::new("other", "crossing")));
                self.emit(pop);
                self.emit(EventKind::Pop { domain: "other" });
            }
            9 => {
                self.with_fields(EventKind::Push(attributes));
                self.body(call, depth);
                self.with_fields(EventKind::Mark(attributes));
                self.with_fields(mark(Link::Closing, 0));
                self.with_fields(pop);
            }
            10 => {
                let value = Payload::from_raw(self.random.u8(1..7), self.random.u64(..)).unwrap();
                let Attributes { domain, name, .. } = attributes;
                self.emit(EventKind::Sample { domain, name, unit: domain, value });
            }
            11 => {
                // A guard that outlives the range around it, or a scope that is held across an await.
                let stays = self.random.u64(..2);
                self.emit(EventKind::Push(attributes));
                self.emit(EventKind::Push(attributes));
                self.body(call, depth);
                self.emit(EventKind::Start { id: serial.into(), attributes });
                self.emit_linked(mark(Link::Continue, stays));
                self.emit_linked(pop);
                self.emit(pop);
                self.body(call, depth);
                self.emit(EventKind::End { id: serial.into() });
            }
            _ => {
                self.emit(EventKind::Push(attributes));
                self.body(call, depth);
                self.emit(pop);
            }
        }
    }

    fn body(&mut self, call: u32, depth: u32) {
        (0..self.random.u32(..=depth)).for_each(|_| self.step(call, depth - 1));
    }

    fn with_fields(&mut self, kind: EventKind<&'static str>) {
        let names = ["size", "color", "category", "a\"b", reserved::OUTCOME, reserved::TEMPLATE];
        self.emit(kind);
        let event = self.events.pop().unwrap();
        for _ in 0..self.random.u8(..4) {
            let number = Payload::from_raw(self.random.u8(..9), self.random.u64(..));
            let others =
                [true.into(), "NaN".into(), "0xFF112233".into(), "panic".into(), 1.0.into()];
            let value = number.map(Value::Number).or(self.random.choice(others));
            let name = self.random.choice(names).unwrap();
            let value = if name == reserved::TEMPLATE { Some("read {a}".into()) } else { value };
            let field = EventKind::Field { name, value };
            self.events.push(Event::new(event.time, event.thread, field));
        }
        self.events.push(event);
    }

    fn attributes(&mut self) -> Attributes<&'static str> {
        let random = &mut self.random;
        let domain = if random.bool() { "app" } else { "" };
        let mut attributes = Attributes::new(domain, random.choice(NAMES).unwrap());
        attributes.category = random.u32(..3);
        attributes.payload = Payload::from_raw(random.u8(..10), random.u64(..));
        attributes.location = random.bool().then_some(("src/a.rs", 12));
        attributes
    }

    fn emit(&mut self, kind: EventKind<&'static str>) {
        self.time += u64::from(self.ties == Ties::OfLinks);
        self.emit_linked(kind);
    }

    fn emit_linked(&mut self, kind: EventKind<&'static str>) {
        self.time += if self.random.u8(..3) == 0 { self.random.u64(..2_000) } else { 0 };
        self.events.push(Event::new(self.time, ThreadId { pid: 7, tid: self.tid }, kind));
    }
}

fn mark(link: Link, value: u64) -> EventKind<&'static str> {
    let mut attributes = Attributes::new(link::DOMAIN, link.name());
    (attributes.category, attributes.payload) = (5, Some(value.into()));
    EventKind::Mark(attributes)
}

/// Sorted, since the order of what starts at the same time on different threads is not fixed.
pub fn describe(timeline: &Timeline) -> Vec<String> {
    let index = |call: Option<nvtx_trace::Call<'_>>| call.map(|call| call.index());
    let ranges = timeline.ranges().map(|range: Range<'_>| {
        let attributes =
            (range.payload(), range.color(), range.category(), range.category_number());
        let place = (range.kind(), range.parent(), index(range.call()), range.exclusive());
        let site = (range.template(), range.file(), range.line());
        let said = (range.fields().collect::<Vec<_>>(), range.is_cut_short());
        format!("{range:?} {attributes:?} {place:?} {site:?} {said:?} {:?}", range.task())
    });
    let marks = timeline.marks().map(|mark| {
        format!("{mark:?} {:?}", (mark.payload(), mark.parent(), mark.fields().collect::<Vec<_>>()))
    });
    let calls = timeline.calls().map(|call| {
        format!(
            "{:?}",
            (call.index(), call.range(), index(call.parent()), call.start(), call.end())
        )
    });
    let tasks = timeline.tasks().map(|task| {
        let ranges: Vec<_> = task.ranges().collect();
        format!("{task:?} {:?}", (ranges, task.submitter(), task.wait()))
    });
    let mut lines: Vec<String> = ranges.chain(marks).chain(calls).chain(tasks).collect();
    lines.extend(timeline.counters().map(|counter| {
        format!("{counter:?} {} {:?}", counter.unit(), counter.samples().collect::<Vec<_>>())
    }));
    lines.extend(timeline.processes().map(|process| {
        let source = (process.name(), process.host(), process.rank(), process.wall_clock());
        format!("{} {source:?} {:?}", process.pid(), process.ending())
    }));
    lines.sort();
    lines.push(timeline.faults().to_string());
    lines
}

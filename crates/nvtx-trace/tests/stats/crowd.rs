//! Random programs whose threads run side by side, with every kind of link between them.

use nvtx_model::{Attributes, Ending, Event, EventKind, ThreadId, reserved};
use nvtx_protocol::link::{self, Id, Link};

type Kind = EventKind<&'static str>;

/// What a thread is inside of.
#[derive(Clone, Copy)]
enum Frame {
    Range { call: u32 },
    Run(Id),
}

#[derive(Default)]
struct Thread {
    frames: Vec<Frame>,
    /// The time of its last reading, and what that said.
    clock: Option<(u64, u64, u64)>,
}

struct Crowd {
    /// A program has either such tasks or guards that are dropped late.
    hides_tasks: bool,
    random: fastrand::Rng,
    events: Vec<Event<&'static str>>,
    time: u64,
    tid: usize,
    threads: [Thread; 3],
    serial: u32,
    /// Jobs and async ranges that may run, and start/end ranges that are open.
    ready: Vec<Id>,
    started: Vec<u64>,
    keys: Vec<u64>,
}

/// In order of time.
pub fn events(seed: u64, steps: usize) -> Vec<Event<&'static str>> {
    let (events, threads, ready, started, keys) = Default::default();
    let random = fastrand::Rng::with_seed(seed);
    let mut crowd = Crowd {
        hides_tasks: seed % 4 > 1,
        random,
        events,
        time: 0,
        tid: 0,
        threads,
        serial: 0,
        ready,
        started,
        keys,
    };
    for _ in 0..steps {
        crowd.tid = if crowd.random.u8(..4) == 0 { crowd.random.usize(..3) } else { crowd.tid };
        crowd.step();
    }
    crowd.emit(EventKind::NameThread { tid: 1, name: "late" });
    let endings = [Ending::Exited(Some(0)), Ending::Killed(9)];
    crowd.emit(EventKind::Exit(endings[seed as usize % 2]));
    crowd.events
}

impl Crowd {
    fn step(&mut self) {
        let frames = &self.threads[self.tid].frames;
        let (top, depth) = (frames.last().copied(), frames.len() as u8);
        let call = top.map_or(0, |top| match top {
            Frame::Range { call } => call,
            Frame::Run(id) => id.call(),
        });
        self.serial += 1;
        let (serial, pop) = (self.serial, EventKind::Pop { domain: "" });
        let mut range = Attributes::new("", ["a", "b", "step#1", "step#2"][self.random.usize(..4)]);
        range.payload = Some(u64::from(serial).into());
        match (self.random.u8(..20 + 3 * depth), top) {
            (0..3, _) => {
                let key = if self.random.u8(..4) == 0 { serial.into() } else { 0 };
                let fields = [(reserved::KEY, key), ("size", self.random.u64(..3))];
                self.emit_with(&fields[..2 * usize::from(key > 0)], EventKind::Push(range));
                self.keys.extend((key > 0).then_some(key));
                self.enter(Frame::Range { call });
            }
            (3, _) => {
                self.emit(EventKind::Push(range));
                self.emit(mark(Link::Call, serial.into()));
                self.enter(Frame::Range { call: serial });
            }
            (4..7, _) => {
                let (call, serial) = if call == 0 { (serial, Id::FOUNDER) } else { (call, serial) };
                let id = Id::new(call, serial, !self.hides_tasks || self.random.u8(..5) > 0);
                let id = id.with(if self.random.u8(..3) == 0 { Id::FUTURE } else { 0 });
                self.emit(mark(Link::Submit, id.0));
                if self.random.u8(..5) == 0 {
                    self.emit(named_mark("name chunk 7", id.0));
                }
                self.ready.push(id);
            }
            (7..13, _) if !self.ready.is_empty() => {
                let id = self.ready.swap_remove(self.random.usize(..self.ready.len()));
                self.emit(mark(Link::Enter, id.0));
                if id.has_range() {
                    self.emit(EventKind::Push(range));
                }
                self.enter(Frame::Run(id));
            }
            (13, _) => {
                let id = Id::new(call, serial, self.random.bool()).with(Id::ASYNC);
                self.emit(EventKind::Start { id: id.0, attributes: range });
                self.emit(mark(Link::Async, id.0));
                self.ready.push(id);
            }
            (14, _) => {
                self.emit(EventKind::Mark(range));
                self.emit_with(&[("size", 5)], mark(Link::Opened, 0));
            }
            (15, _) => match self.started.pop() {
                Some(id) => self.emit_with(&[("size", 1)], EventKind::End { id }),
                None => self.emit(EventKind::Sample {
                    domain: "",
                    name: "n",
                    unit: "",
                    value: 1u64.into(),
                }),
            },
            (16, _) => {
                let key = self
                    .keys
                    .iter()
                    .rev()
                    .nth(self.random.usize(..4))
                    .map(|&key| (reserved::KEY, key));
                let id = self.ready.last().map(|id| (reserved::ID, id.0));
                if let Some(target) = if self.random.bool() { key } else { id } {
                    let fields = [target, ("size", self.random.u64(..3))];
                    self.emit_with(&fields, mark(Link::Record, 0));
                }
            }
            (17, Some(Frame::Range { .. })) if self.random.bool() => {
                // A scope that is held across an await, or a guard that is dropped late.
                let stays = self.random.u64(..2 - u64::from(self.hides_tasks));
                self.emit(EventKind::Start { id: serial.into(), attributes: range });
                self.emit(mark(Link::Continue, stays));
                self.emit(pop);
                self.started.push(serial.into());
                self.threads[self.tid].frames.pop();
            }
            (20.., Some(Frame::Range { .. })) => {
                if self.random.u8(..6) == 0 {
                    self.emit_with(&[("size", 2)], mark(Link::Closing, 0));
                }
                self.emit(pop);
                self.threads[self.tid].frames.pop();
            }
            (20.., Some(Frame::Run(id))) => {
                if id.has_range() {
                    self.emit(pop);
                }
                self.emit(mark(Link::Exit, id.0));
                self.threads[self.tid].frames.pop();
                match self.random.u8(..20) {
                    0 => {}
                    1..8 => self.ready.push(id),
                    _ if id.has(Id::ASYNC) => self.emit(EventKind::End { id: id.0 }),
                    _ if id.has(Id::FUTURE) => self.emit(mark(Link::Done, id.0)),
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn enter(&mut self, frame: Frame) {
        self.threads[self.tid].frames.push(frame);
    }

    fn emit(&mut self, kind: Kind) {
        self.emit_with(&[], kind);
    }

    fn emit_with(&mut self, fields: &[(&'static str, u64)], kind: Kind) {
        self.time += 1 + self.random.u64(..20_000);
        let (time, thread) = (self.time, ThreadId { pid: 1, tid: self.tid as u32 });
        let clock = &mut self.threads[self.tid].clock;
        let (then, cpu, waited) = clock.unwrap_or_default();
        if clock.is_none() || time - then >= 100_000 {
            let on = self.random.u64(..=time - then);
            let (cpu, waited) = (cpu + on, waited + self.random.u64(..=time - then - on) / 2);
            *clock = Some((time, cpu, waited));
            self.events.push(Event::new(
                time,
                thread,
                EventKind::CpuClock { cpu, preempted: Some(waited) },
            ));
        }
        let fields = fields
            .iter()
            .map(|&(name, value)| EventKind::Field { name, value: Some(value.into()) });
        self.events.extend(fields.chain([kind]).map(|kind| Event::new(time, thread, kind)));
    }
}

fn mark(link: Link, value: u64) -> Kind {
    named_mark(link.name(), value)
}

fn named_mark(name: &'static str, value: u64) -> Kind {
    let mut attributes = Attributes::new(link::DOMAIN, name);
    attributes.payload = Some(value.into());
    EventKind::Mark(attributes)
}

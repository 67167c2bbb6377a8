//! Writes traces as the runtime would. Times are in nanoseconds.

use std::time::Duration;

use nvtx_protocol::link::{self, Id, Link};
use nvtx_trace::{Attributes, Event, EventKind, Payload, ThreadId, Trace, Value};

pub fn ns(nanos: u64) -> Duration {
    Duration::from_nanos(nanos)
}

/// Events of one time keep the order in which they are added.
#[derive(Default)]
pub struct Script {
    events: Vec<Event<String>>,
    tid: u32,
}

impl Script {
    /// The thread of the events that follow.
    pub fn on(&mut self, tid: u32) -> &mut Self {
        self.tid = tid;
        self
    }

    pub fn event(&mut self, time: u64, kind: EventKind<&str>) -> &mut Self {
        let event = Event::new(time, ThreadId { pid: 1, tid: self.tid }, kind);
        self.events.push(event.map(|text| text.to_string()));
        self
    }

    pub fn push(&mut self, time: u64, name: &str) -> &mut Self {
        self.event(time, EventKind::Push(Attributes::new("app", name)))
    }

    pub fn push_with(&mut self, time: u64, name: &str, payload: Payload) -> &mut Self {
        let mut attributes = Attributes::new("app", name);
        attributes.payload = Some(payload);
        self.event(time, EventKind::Push(attributes))
    }

    pub fn pop(&mut self, time: u64) -> &mut Self {
        self.event(time, EventKind::Pop { domain: "app" })
    }

    pub fn range(&mut self, name: &str, start: u64, end: u64) -> &mut Self {
        self.push(start, name).pop(end)
    }

    pub fn start(&mut self, time: u64, name: &str, id: u64) -> &mut Self {
        self.event(time, EventKind::Start { id, attributes: Attributes::new("app", name) })
    }

    pub fn end(&mut self, time: u64, id: u64) -> &mut Self {
        self.event(time, EventKind::End { id })
    }

    pub fn link(&mut self, time: u64, link: Link, value: u64) -> &mut Self {
        let mut mark = Attributes::new(link::DOMAIN, link.name());
        (mark.category, mark.payload) = (1, Some(Payload::U64(value)));
        self.event(time, EventKind::Mark(mark))
    }

    /// A field of the event that is added next.
    pub fn field<'a>(
        &mut self,
        time: u64,
        name: &'a str,
        value: impl Into<Value<&'a str>>,
    ) -> &mut Self {
        self.event(time, EventKind::Field { name, value: Some(value.into()) })
    }

    pub fn mark(&mut self, time: u64, domain: &str, name: &str) -> &mut Self {
        self.event(time, EventKind::Mark(Attributes::new(domain, name)))
    }

    /// A reading of this thread's clock, of which `preempted` is not known.
    pub fn clock(&mut self, time: u64, cpu: u64) -> &mut Self {
        self.event(time, EventKind::CpuClock { cpu, preempted: None })
    }

    /// Opens a call, which `pop` closes.
    pub fn call(&mut self, time: u64, name: &str, index: u32) -> &mut Self {
        self.push(time, name).link(time, Link::Call, index.into())
    }

    pub fn submit(&mut self, time: u64, job: Id) -> &mut Self {
        self.link(time, Link::Submit, job.0)
    }

    /// Begins a run of a job, with a range named `task` unless it is hidden.
    pub fn enter(&mut self, time: u64, job: Id) -> &mut Self {
        self.link(time, Link::Enter, job.0);
        if job.has_range() {
            self.push_with(time, "task", Payload::U64(job.call().into()));
        }
        self
    }

    pub fn exit(&mut self, time: u64, job: Id) -> &mut Self {
        if job.has_range() {
            self.pop(time);
        }
        self.link(time, Link::Exit, job.0)
    }

    pub fn run(&mut self, job: Id, start: u64, end: u64) -> &mut Self {
        self.enter(start, job).exit(end, job)
    }

    /// Starts an async function, and begins its only poll.
    pub fn begin_async(&mut self, time: u64, name: &str, serial: u32) -> &mut Self {
        let id = Id::new(0, serial, false);
        self.start(time, name, serial.into()).link(time, Link::Async, id.0).enter(time, id)
    }

    pub fn end_async(&mut self, time: u64, serial: u32) -> &mut Self {
        self.exit(time, Id::new(0, serial, false)).end(time, serial.into())
    }

    pub fn trace(&mut self) -> Trace {
        self.events.drain(..).collect()
    }

    /// The timeline as a recording gives it: thread after thread, the last first.
    pub fn by_thread(&mut self) -> nvtx_model::Timeline {
        use nvtx_model::Sink;

        let mut builder = nvtx_model::TimelineBuilder::default();
        let mut events = self.events.clone();
        events.sort_by_key(|event| (std::cmp::Reverse(event.thread), event.time));
        events.iter().for_each(|event| builder.event(event.map(String::as_str)).unwrap());
        builder.finish()
    }
}

pub fn script() -> Script {
    Script::default()
}

pub fn job(call: u32, serial: u32) -> Id {
    Id::new(call, serial, true)
}

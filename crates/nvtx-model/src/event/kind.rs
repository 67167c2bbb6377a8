//! One NVTX call, with its handles resolved. Recordings and captures are streams of these.

use nvtx_protocol::Payload;

use super::attributes::{Attributes, RangeKind, ThreadId};
use super::value::Value;

/// What happened. Domains are given by name, and NVTX's default domain is empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EventKind<S> {
    /// A range opens on this thread's stack for its domain.
    Push(Attributes<S>),
    /// The newest range on that stack closes.
    Pop {
        /// The stack's domain.
        domain: S,
    },
    /// A range opens that may end on any thread of the process.
    Start {
        /// Names the range within its process.
        id: u64,
        /// What it carries.
        attributes: Attributes<S>,
    },
    /// A started range closes.
    End {
        /// The id it was started with.
        id: u64,
    },
    /// An instant.
    Mark(Attributes<S>),
    /// A thread of this process is named.
    NameThread {
        /// The thread, which need not be the one that named it.
        tid: u32,
        /// Its name.
        name: S,
    },
    /// A category is named.
    NameCategory {
        /// The category's domain.
        domain: S,
        /// Its number.
        category: u32,
        /// Its name.
        name: S,
    },
    /// A domain is created.
    CreateDomain {
        /// Its name.
        domain: S,
    },
    /// A domain is destroyed.
    DestroyDomain {
        /// Its name.
        domain: S,
    },
    /// An object of the program, such as a mutex, is named.
    CreateResource {
        /// Names the resource within its process.
        id: u64,
        /// The resource's domain.
        domain: S,
        /// Its name.
        name: S,
        /// NVTX's `identifierType`.
        identifier_type: i32,
        /// The object's address or handle.
        identifier: u64,
    },
    /// A resource's name is withdrawn.
    DestroyResource {
        /// The id it was created with.
        id: u64,
    },
    /// Events were emitted but could not be kept.
    Lost {
        /// How many.
        count: u64,
    },
    /// A named value of the event that directly follows, which has the same time and thread.
    ///
    /// Before a pop or an end it is a late value of that range. It replaces an earlier one of its name.
    Field {
        /// Its name. `payload` and those that begin with `nvtx.` set what the range itself carries.
        name: S,
        /// Its value; `None` removes the field.
        value: Option<Value<S>>,
    },
    /// A counter of this process has a value. Samples may come in any order.
    Sample {
        /// The counter's domain.
        domain: S,
        /// Its name.
        name: S,
        /// Its unit; empty for none.
        unit: S,
        /// Its value.
        value: Payload,
    },
    /// A whole range or a mark is handed in afterwards, with times of its own.
    Deferred {
        /// What it carries.
        attributes: Attributes<S>,
        /// The thread of this process on which it happened.
        tid: u32,
        /// The kind of range; `None` for a mark.
        kind: Option<RangeKind>,
        /// When it began.
        start: u64,
        /// When it ended.
        end: u64,
    },
    /// The system's name for a thread of this process. It counts if NVTX is given none.
    OsThreadName {
        /// The thread.
        tid: u32,
        /// Its name.
        name: S,
    },
    /// This process is described. A member that is empty says nothing.
    Process {
        /// Its name.
        name: S,
        /// The machine that it ran on.
        host: S,
        /// Its rank in a distributed job.
        rank: Option<u32>,
        /// Nanoseconds from 1970 to the recording's start.
        wall_clock: Option<u64>,
    },
    /// This thread's CPU clock is read. It is no NVTX call. Both figures only grow, from any origin.
    CpuClock {
        /// The nanoseconds that the thread has spent on a CPU.
        cpu: u64,
        /// Those in which it could have run but had none, if the system says.
        preempted: Option<u64>,
    },
    /// This process ends.
    Exit(Ending),
    /// The recording lacks its end, or an unknown number of events.
    Cut,
}

/// How a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// By itself, with this status if that is known.
    Exited(Option<i32>),
    /// By this signal.
    Killed(i32),
}

impl Ending {
    /// Whether it exited, and is not known to have failed.
    #[must_use]
    pub fn is_clean(self) -> bool {
        matches!(self, Self::Exited(None | Some(0)))
    }
}

/// One NVTX call. `S` is its text: `&str` or `String`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event<S> {
    /// Nanoseconds since the recording began.
    pub time: u64,
    /// The thread that made the call.
    pub thread: ThreadId,
    /// What happened.
    pub kind: EventKind<S>,
}

impl<S> Event<S> {
    /// An event at `time` nanoseconds.
    pub fn new(time: u64, thread: ThreadId, kind: EventKind<S>) -> Self {
        Self { time, thread, kind }
    }

    /// The same event with its text converted: `event.map(|text| text.to_string())` is one that can
    /// be kept, and `event.map(String::as_str)` borrows it again.
    pub fn map<'a, T>(&'a self, mut text: impl FnMut(&'a S) -> T) -> Event<T> {
        use EventKind::*;
        let kind = match self.kind {
            Push(ref attributes) => Push(attributes.map(text)),
            Pop { ref domain } => Pop { domain: text(domain) },
            Start { id, ref attributes } => Start { id, attributes: attributes.map(text) },
            End { id } => End { id },
            Mark(ref attributes) => Mark(attributes.map(text)),
            NameThread { tid, ref name } => NameThread { tid, name: text(name) },
            NameCategory { ref domain, category, ref name } => {
                NameCategory { domain: text(domain), category, name: text(name) }
            }
            CreateDomain { ref domain } => CreateDomain { domain: text(domain) },
            DestroyDomain { ref domain } => DestroyDomain { domain: text(domain) },
            CreateResource { id, ref domain, ref name, identifier_type, identifier } => {
                let (domain, name) = (text(domain), text(name));
                CreateResource { id, domain, name, identifier_type, identifier }
            }
            DestroyResource { id } => DestroyResource { id },
            Lost { count } => Lost { count },
            Field { ref name, ref value } => {
                Field { name: text(name), value: value.as_ref().map(|value| value.map(text)) }
            }
            Sample { ref domain, ref name, ref unit, value } => {
                Sample { domain: text(domain), name: text(name), unit: text(unit), value }
            }
            Deferred { ref attributes, tid, kind, start, end } => {
                Deferred { attributes: attributes.map(text), tid, kind, start, end }
            }
            OsThreadName { tid, ref name } => OsThreadName { tid, name: text(name) },
            Process { ref name, ref host, rank, wall_clock } => {
                Process { name: text(name), host: text(host), rank, wall_clock }
            }
            Exit(ending) => Exit(ending),
            CpuClock { cpu, preempted } => CpuClock { cpu, preempted },
            Cut => Cut,
        };
        Event::new(self.time, self.thread, kind)
    }
}

//! One NVTX call, with its handles resolved. Every source of traces yields these.

use std::fmt;

use nvtx_protocol::Payload;
use nvtx_protocol::link::{self, Link};

/// An operating-system thread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ThreadId {
    /// The process's id.
    pub pid: u32,
    /// The thread's id.
    pub tid: u32,
}

/// The colour of a range or mark. It prints as `#RRGGBB`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Color(u32);

impl Color {
    /// The colour that NVTX writes as `0xAARRGGBB`.
    #[must_use]
    pub const fn from_argb(argb: u32) -> Self {
        Self(argb)
    }

    /// `0xAARRGGBB`.
    #[must_use]
    pub const fn argb(self) -> u32 {
        self.0
    }

    /// `0xRRGGBB`.
    #[must_use]
    pub const fn rgb(self) -> u32 {
        self.0 & 0x00FF_FFFF
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:06X}", self.rgb())
    }
}

impl fmt::Debug for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Color({:#010X})", self.0)
    }
}

/// What a range or mark carries. `S` is its text: `&str` or `String`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attributes<S> {
    /// The domain's name; empty for NVTX's default domain.
    pub domain: S,
    /// The message; empty if there was none.
    pub name: S,
    /// Whether the message was a registered string.
    pub registered: bool,
    /// The category's number in the domain; 0 for none.
    pub category: u32,
    /// The colour.
    pub color: Option<Color>,
    /// The payload.
    pub payload: Option<Payload>,
}

impl<S> Attributes<S> {
    /// A name in a domain, and nothing else.
    pub fn new(domain: S, name: S) -> Self {
        Self { domain, name, registered: false, category: 0, color: None, payload: None }
    }

    /// The same name and domain, with everything else.
    #[doc(hidden)]
    #[must_use]
    pub fn with(
        self,
        registered: bool,
        category: u32,
        color: Option<Color>,
        payload: Option<Payload>,
    ) -> Self {
        Self { registered, category, color, payload, ..self }
    }

    /// The same with its text converted.
    pub fn map<'a, T>(&'a self, mut text: impl FnMut(&'a S) -> T) -> Attributes<T> {
        Attributes {
            domain: text(&self.domain),
            name: text(&self.name),
            registered: self.registered,
            category: self.category,
            color: self.color,
            payload: self.payload,
        }
    }
}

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
        };
        Event::new(self.time, self.thread, kind)
    }
}

/// A mark of the link protocol, decoded.
#[derive(Clone, Copy, Debug)]
pub struct LinkMark {
    /// What it says.
    pub link: Link,
    /// The copy of the runtime that emitted it.
    pub copy: u32,
    /// The index, id or number that it is about.
    pub value: u64,
}

impl LinkMark {
    /// The link that `event` is, if it is one.
    pub fn of(event: &Event<&str>) -> Option<Self> {
        match event.kind {
            EventKind::Mark(mark) if mark.domain == link::DOMAIN => Some(Self {
                link: Link::named(mark.name)?,
                copy: mark.category,
                value: mark.payload?.as_u64()?,
            }),
            _ => None,
        }
    }
}

/// Takes a source's events. Each thread's come in their order; threads may interleave in any way.
pub trait Sink {
    /// Takes the next event.
    fn event(&mut self, event: Event<&str>);
}

impl<F: FnMut(Event<&str>)> Sink for F {
    fn event(&mut self, event: Event<&str>) {
        self(event);
    }
}

//! What a range or mark carries, and where it is.

use std::fmt;

use nvtx_protocol::Payload;

/// What a domain is called that has no name, since the empty name is the default domain's.
pub const UNNAMED_DOMAIN: &str = "(unnamed domain)";

/// How a range was opened and closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RangeKind {
    /// On one thread, nested within its domain.
    PushPop,
    /// Free to overlap others, and to end on another thread.
    StartEnd,
}

impl RangeKind {
    /// Nsight's word for it, which programs get from us too.
    #[doc(hidden)]
    pub fn word(self) -> &'static str {
        match self {
            Self::PushPop => "PushPop",
            Self::StartEnd => "StartEnd",
        }
    }
}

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
    /// The source file and line of its annotation.
    pub location: Option<(S, u32)>,
}

impl<S> Attributes<S> {
    /// A name in a domain, and nothing else.
    pub fn new(domain: S, name: S) -> Self {
        Self {
            domain,
            name,
            registered: false,
            category: 0,
            color: None,
            payload: None,
            location: None,
        }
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
            location: self.location.as_ref().map(|(file, line)| (text(file), *line)),
        }
    }
}

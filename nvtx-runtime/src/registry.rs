//! The domains that the tool knows, and the NVTX calls that take one.

use std::fmt;

use nvtx_protocol::Payload;
use nvtx_protocol::abi::{self, EventAttributes, Functions, Handle};

use crate::cold::{self, Exclusive};
use crate::filter::{Filter, Level, Threshold};
use crate::set::Set;
use crate::text::{Text, stable_hash};
use crate::{backend, thread};

/// Each domain is created once, since Nsight counts the ranges of one that two threads created
/// twice.
static DOMAINS: Set<LiveDomain> = Set::new();

/// A domain that the tool has been told of.
pub(crate) struct LiveDomain {
    tool: Functions,
    handle: Handle,
    name: Box<str>,
    /// What `NVTX_FILTER` says of it, if anything.
    pub(crate) threshold: Option<Threshold>,
    named_categories: Set<u32>,
}

/// A name, as the tool will be given it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Message<'a> {
    Registered(Handle),
    Inline(&'a Text),
}

/// What one range or mark carries.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Event<'a> {
    pub(crate) message: Message<'a>,
    pub(crate) category: u32,
    pub(crate) rgb: Option<u32>,
    pub(crate) payload: Option<Payload>,
}

impl Event<'_> {
    #[inline]
    pub(crate) fn encode(&self) -> EventAttributes {
        let (message_type, message) = match self.message {
            // Nsight would drop a push with a null handle, and keep its pop.
            Message::Registered(0) => (0, 0),
            Message::Registered(handle) => (abi::MESSAGE_REGISTERED, handle),
            Message::Inline(text) => (abi::MESSAGE_ASCII, text.as_ptr().expose_provenance()),
        };
        let argb = self.rgb.map(|rgb| 0xFF00_0000 | rgb);
        EventAttributes::new(message_type, message, self.category, argb, self.payload)
    }
}

impl LiveDomain {
    /// The domain of this name, if a tool is attached. The empty name is NVTX's default domain.
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        Self::with_hash(name, stable_hash(name.as_bytes()))
    }

    pub(crate) fn with_hash(name: &str, hash: u32) -> Option<&'static Self> {
        let tool = backend::functions()?;
        cold::once(
            || DOMAINS.find(hash, |domain| *domain.name == *name),
            |only| DOMAINS.insert(only, hash, Self::create(only, tool, name)),
        )
    }

    fn create(only: &Exclusive, tool: &Functions, name: &str) -> Self {
        let handle = match name {
            "" => 0,
            // SAFETY: the name is a C string that outlives the call.
            _ => unsafe { (tool.create_domain)(Text::new(name).as_ptr()) },
        };
        let threshold = Filter::from_environment(only).threshold(name);
        Self { tool: *tool, handle, name: name.into(), threshold, named_categories: Set::new() }
    }

    #[inline]
    pub(crate) fn shows(&self, level: Level) -> bool {
        self.threshold.unwrap_or(Threshold::DEFAULT).shows(level)
    }

    /// The number of the category `name`. It is a hash, so that other libraries and other copies of
    /// this one, which may share the domain, do not give the same number another name.
    pub(crate) fn category(&self, name: &str) -> u32 {
        let number = (stable_hash(name.as_bytes()) >> 1).max(1);
        cold::once(
            || self.named_categories.find(number, |&named| named == number),
            |only| {
                // SAFETY: the handle is the tool's, and the name outlives the call.
                unsafe { (self.tool.name_category)(self.handle, number, Text::new(name).as_ptr()) };
                self.named_categories.insert(only, number, number)
            },
        );
        number
    }

    pub(crate) fn register(&self, text: &Text) -> Handle {
        // SAFETY: the handle is the tool's, and the text outlives the call.
        unsafe { (self.tool.register_string)(self.handle, text.as_ptr()) }
    }

    #[inline]
    pub(crate) fn mark(&self, event: &Event<'_>) {
        thread::introduce(&self.tool);
        // SAFETY: the handles are the tool's, and the attributes and their text outlive the call.
        unsafe { (self.tool.mark)(self.handle, &event.encode()) };
    }

    #[inline]
    pub(crate) fn push(&'static self, event: &Event<'_>) -> Pushed {
        // SAFETY: the event borrows its text.
        unsafe { self.push_encoded(&event.encode()) }
    }

    /// # Safety
    /// `attributes` must be an encoded [`Event`] whose text, if it has any, is still alive.
    #[inline]
    pub(crate) unsafe fn push_encoded(&'static self, attributes: &EventAttributes) -> Pushed {
        thread::introduce(&self.tool);
        // SAFETY: the handles are the tool's, and the attributes and their text outlive the call.
        unsafe { (self.tool.push)(self.handle, attributes) };
        Pushed { domain: self, _this_thread: std::marker::PhantomData }
    }

    pub(crate) fn start(&'static self, event: &Event<'_>) -> Started {
        thread::introduce(&self.tool);
        // SAFETY: the handles are the tool's, and the attributes and their text outlive the call.
        let id = unsafe { (self.tool.start)(self.handle, &event.encode()) };
        Started { domain: self, id }
    }

    /// Out of line and unable to unwind, so that each annotated function holds only a call.
    #[cold]
    #[inline(never)]
    extern "C" fn pop(&self) {
        // SAFETY: the handle is the tool's.
        unsafe { (self.tool.pop)(self.handle) };
    }
}

impl fmt::Debug for LiveDomain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.fmt(f)
    }
}

/// The tool's handle for a domain, which replay shares with the live annotations.
pub fn domain_handle(name: &str) -> Option<Handle> {
    LiveDomain::named(name).map(|domain| domain.handle)
}

/// An open pushed range. It is one word, so that an annotated function keeps it in a register.
#[derive(Debug)]
pub struct Pushed {
    domain: &'static LiveDomain,
    _this_thread: std::marker::PhantomData<*const ()>,
}

impl Drop for Pushed {
    #[inline]
    fn drop(&mut self) {
        self.domain.pop();
    }
}

/// An open start/end range.
#[derive(Debug)]
pub(crate) struct Started {
    domain: &'static LiveDomain,
    id: u64,
}

impl Drop for Started {
    fn drop(&mut self) {
        // SAFETY: the handle and the id are the tool's.
        unsafe { (self.domain.tool.end)(self.domain.handle, self.id) };
    }
}

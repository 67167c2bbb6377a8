//! The domains that the tool knows, and the NVTX calls that take one.

use std::fmt;

use nvtx_protocol::Payload;
use nvtx_protocol::abi::{self, EventAttributes, Handle};
use nvtx_protocol::ext::payload::Data;

use crate::backend::{self, Tool};
use crate::cold::{self, Exclusive};
use crate::filter::{Filter, Level, Threshold};
use crate::set::Set;
use crate::text::{Text, stable_hash};
use crate::thread;

/// Each domain is created once, since Nsight counts the ranges of one that two threads created
/// twice.
static DOMAINS: Set<LiveDomain> = Set::new();

/// A domain that the tool has been told of.
pub(crate) struct LiveDomain {
    pub(crate) tool: Tool,
    pub(crate) handle: Handle,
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
    /// If there are any, they take the payload's place. Their bytes live as long as they do.
    pub(crate) fields: &'a [Data],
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
        let argb = self.rgb.map(|rgb| abi::OPAQUE | rgb);
        EventAttributes::new(message_type, message, self.category, argb, self.payload)
            .with_payloads(self.fields)
    }
}

impl LiveDomain {
    /// The domain of this name, if a tool is attached. The empty name is NVTX's default domain.
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        Self::with_hash(name, stable_hash(name.as_bytes()))
    }

    pub(crate) fn with_hash(name: &str, hash: u32) -> Option<&'static Self> {
        let tool = backend::tool()?;
        cold::once(
            || DOMAINS.find(hash, |domain| *domain.name == *name),
            |only| DOMAINS.insert(only, hash, Self::create(only, tool, name)),
        )
    }

    fn create(only: &Exclusive, tool: &Tool, name: &str) -> Self {
        let handle = match name {
            "" => 0,
            // SAFETY: the name is a C string that outlives the call.
            _ => unsafe { (tool.core.create_domain)(Text::new(name).as_ptr()) },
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
    pub(crate) fn category(&self, name: &str) -> Option<u32> {
        let number = (stable_hash(name.as_bytes()) >> 1).max(1);
        let create = |only: &Exclusive| {
            // SAFETY: the handle is the tool's, and the name outlives the call.
            unsafe {
                (self.tool.core.name_category)(self.handle, number, Text::new(name).as_ptr())
            };
            self.named_categories.insert(only, number, number)
        };
        cold::once(|| self.named_categories.find(number, |&named| named == number), create).copied()
    }

    /// Registers a name for good. One that the tool refuses is sent inline from then on.
    pub(crate) fn register(&self, name: Text, place: Option<(&str, u32)>) -> Message<'static> {
        match register(&self.tool, self.handle, &name, place) {
            0 => Message::Inline(Box::leak(Box::new(name))),
            handle => Message::Registered(handle),
        }
    }

    #[inline]
    pub(crate) fn mark(&self, event: &Event<'_>) {
        thread::introduce(&self.tool.core);
        // SAFETY: the handles are the tool's, and the attributes and their text outlive the call.
        unsafe { (self.tool.core.mark)(self.handle, &event.encode()) };
    }

    /// A mark right after another event of this thread, whose time it may take.
    #[inline]
    pub(crate) fn follow(&self, event: &Event<'_>) {
        let mark = self.tool.shortcuts.map_or(self.tool.core.mark, |shortcuts| shortcuts.follow);
        // SAFETY: the handles are the tool's, and the attributes and their text outlive the call.
        unsafe { mark(self.handle, &event.encode()) };
    }

    /// # Safety
    /// `attributes` must be an encoded [`Event`] that is still alive.
    #[inline]
    pub(crate) unsafe fn push(&self, attributes: &EventAttributes) {
        thread::introduce(&self.tool.core);
        // SAFETY: the handles are the tool's, and the attributes and their text outlive the call.
        unsafe { (self.tool.core.push)(self.handle, attributes) };
    }

    #[inline]
    pub(crate) fn pop(&self) {
        // SAFETY: the handle is the tool's.
        unsafe { (self.tool.core.pop)(self.handle) };
    }

    pub(crate) fn start(&'static self, event: &Event<'_>) -> Started {
        thread::introduce(&self.tool.core);
        // SAFETY: the handles are the tool's, and the attributes and their text outlive the call.
        let id = unsafe { (self.tool.core.start)(self.handle, &event.encode()) };
        Started { domain: self, id }
    }
}

/// Registers a name, with its place in the source if the tool takes that. 0 is a refusal.
pub(crate) fn register(
    tool: &Tool,
    domain: Handle,
    name: &Text,
    place: Option<(&str, u32)>,
) -> Handle {
    // SAFETY: the handle is the tool's, and the texts outlive the call.
    unsafe {
        match tool.shortcuts.zip(place) {
            Some((shortcuts, (file, line))) => {
                (shortcuts.register_site)(domain, name.as_ptr(), Text::new(file).as_ptr(), line)
            }
            None => (tool.core.register_string)(domain, name.as_ptr()),
        }
    }
}

impl fmt::Debug for LiveDomain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.fmt(f)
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
        unsafe { (self.domain.tool.core.end)(self.domain.handle, self.id) };
    }
}

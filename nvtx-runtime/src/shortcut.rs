//! Tells this project's recorder of a range and its link mark in one call.

use nvtx_protocol::Payload;
use nvtx_protocol::link::Id;
use nvtx_protocol::shortcuts::{RawPayload, Shortcuts, Style};

use crate::cold::Exclusive;
use crate::registry::LiveDomain;
use crate::thread;

/// A style that the recorder knows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shortcut {
    calls: &'static Shortcuts,
    style: u32,
}

impl Shortcut {
    /// `None` with any other tool.
    pub(crate) fn register(_: &Exclusive, domain: &LiveDomain, style: Style) -> Option<Self> {
        let calls = domain.tool.shortcuts?;
        let style = (calls.register_style)(&style);
        (style != 0).then_some(Self { calls, style })
    }

    #[inline]
    pub(crate) fn submit(self, domain: &LiveDomain, id: Id) {
        thread::introduce(&domain.tool.core);
        (self.calls.submit)(self.style, id.0);
    }

    /// Enters the job and pushes its range.
    #[inline]
    pub(crate) fn run(self, domain: &LiveDomain, id: Id, payload: RawPayload) {
        thread::introduce(&domain.tool.core);
        (self.calls.run)(self.style, id.0, payload);
    }

    /// Pops the job's range and exits it.
    #[inline]
    pub(crate) fn leave(self, id: Id) {
        (self.calls.leave)(self.style, id.0);
    }

    /// Pushes a range that is the call with this index.
    #[inline]
    pub(crate) fn call(self, domain: &LiveDomain, index: u32, payload: RawPayload) {
        thread::introduce(&domain.tool.core);
        (self.calls.call)(domain.handle, self.style, index, payload);
    }
}

/// A payload as it is passed in registers.
#[inline]
pub(crate) fn raw(payload: Option<Payload>) -> RawPayload {
    let (payload_type, bits) = payload.map_or((0, 0), Payload::to_raw);
    RawPayload(payload_type, bits)
}

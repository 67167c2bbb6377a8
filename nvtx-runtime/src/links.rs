//! Emits the marks that tie tasks to calls.

use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use nvtx_protocol::Payload;
use nvtx_protocol::abi::Handle;
use nvtx_protocol::link::{self, Id, Link};
use once_cell::race::OnceBox;

use crate::call::Call;
use crate::cold;
use crate::registry::{Event, LiveDomain, Message};
use crate::text::Text;

#[derive(Debug)]
pub(crate) struct Links {
    domain: &'static LiveDomain,
    names: [Handle; Link::ALL.len()],
    copy: u32,
}

impl Links {
    #[inline]
    pub(crate) fn get() -> Option<&'static Self> {
        static LINKS: OnceBox<Links> = OnceBox::new();
        LINKS.get().or_else(|| {
            let domain = LiveDomain::named(link::DOMAIN)?;
            let create = || {
                let names = Link::ALL.map(|link| domain.register(&Text::new(link.name())));
                Box::new(Self { domain, names, copy: new_copy_number() })
            };
            cold::once(|| LINKS.get(), |_| LINKS.get_or_init(create))
        })
    }

    pub(crate) fn mark(&self, link: Link, value: u64) {
        self.mark_as(self.copy, link, value);
    }

    fn mark_as(&self, copy: u32, link: Link, value: u64) {
        self.domain.mark(&Event {
            message: Message::Registered(self.names[link as usize]),
            category: copy,
            rgb: None,
            payload: Some(Payload::U64(value)),
        });
    }

    /// Gives the range just started an id, by which its polls are entered.
    pub(crate) fn announce_async(&self, call: Option<Call>, polls: bool) -> Id {
        let id = new_id(call.map_or(0, |call| call.index), polls).with(Id::ASYNC);
        self.mark(Link::Async, id.0);
        id
    }

    /// Marks the start of a run or poll. Dropping the result marks its end.
    pub(crate) fn enter(&'static self, id: Id) -> Entered {
        self.mark(Link::Enter, id.0);
        Entered { links: self, id }
    }
}

#[derive(Debug)]
pub(crate) struct Entered {
    links: &'static Links,
    id: Id,
}

impl Drop for Entered {
    fn drop(&mut self) {
        self.links.mark(Link::Exit, self.id.0);
    }
}

/// Emits a link mark for a capture or a replay, each of which has a `copy` number of its own.
pub fn emit_link(copy: u32, link: Link, value: u64) {
    if let Some(links) = Links::get() {
        links.mark_as(copy, link, value);
    }
}

/// A new id in the call with this index.
pub(crate) fn new_id(call: u32, has_range: bool) -> Id {
    static SERIALS: AtomicU32 = AtomicU32::new(0);
    Id::new(call, SERIALS.fetch_add(1, Relaxed) % Id::MAX_SERIAL + 1, has_range)
}

/// A category for link marks. Copies of this crate share nothing to count with, so it is random.
pub fn new_copy_number() -> u32 {
    ((RandomState::new().hash_one(()) >> 33) as u32).max(1)
}

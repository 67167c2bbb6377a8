//! Emits the marks that tie tasks to calls.

use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use nvtx_protocol::Payload;
use nvtx_protocol::ext::payload::Data;
use nvtx_protocol::link::{self, Id, Link};
use nvtx_protocol::shortcuts::Style;
use once_cell::race::OnceBox;

use crate::cold::{self, Exclusive};
use crate::registry::{Event, LiveDomain, Message};
use crate::shortcut::Shortcut;
use crate::text::Text;

static LINKS: OnceBox<Links> = OnceBox::new();

pub(crate) struct Links {
    pub(crate) domain: &'static LiveDomain,
    names: [Message<'static>; Link::ALL.len()],
    /// The name [`link::RUN`], if the tool gets that.
    run: Option<Message<'static>>,
    pub(crate) copy: u32,
    /// A style that has only the copy.
    shortcut: Option<Shortcut>,
}

impl Links {
    #[inline]
    pub(crate) fn get() -> Option<&'static Self> {
        LINKS.get().or_else(Self::create)
    }

    #[cold]
    #[inline(never)]
    fn create() -> Option<&'static Self> {
        let domain = LiveDomain::named(link::DOMAIN)?;
        let create = |only: &Exclusive| {
            let names = Link::ALL.map(|link| domain.register(Text::new(link.name()), None));
            let run = domain.tool.is_foreign.then(|| domain.register(Text::new(link::RUN), None));
            let copy = new_copy_number();
            let shortcut = Shortcut::register(only, domain, Style { copy, ..Style::default() });
            Box::new(Self { domain, names, run, copy, shortcut })
        };
        let links = cold::once(|| LINKS.get(), |only| LINKS.get_or_init(|| create(only)))?;
        report_dropped();
        Some(links)
    }

    pub(crate) fn mark(&self, link: Link, value: u64) {
        self.emit(self.names[link as usize], self.copy, Some(value), &[]);
    }

    /// A link about the event that this thread has just emitted.
    pub(crate) fn follow(&self, link: Link, value: u64) {
        self.domain.follow(&event(self.names[link as usize], self.copy, Some(value), &[]));
    }

    #[inline]
    pub(crate) fn submit(&self, id: Id) {
        match self.shortcut {
            Some(shortcut) => shortcut.submit(self.domain, id),
            None => self.mark(Link::Submit, id.0),
        }
    }

    /// A link that carries fields in place of a number.
    pub(crate) fn mark_fields(&self, link: Link, fields: &[Data]) {
        self.emit(self.names[link as usize], self.copy, None, fields);
    }

    /// Gives the ranges of a job their name, whichever they open with.
    pub(crate) fn name(&self, id: Id, name: &Text) {
        let text = name.after(link::NAME_PREFIX);
        self.emit(Message::Inline(&text), self.copy, Some(id.0), &[]);
    }

    #[inline]
    fn emit(&self, message: Message<'_>, copy: u32, value: Option<u64>, fields: &[Data]) {
        self.domain.mark(&event(message, copy, value, fields));
    }

    /// Gives the range just started an id, by which its polls are entered. `call` is an index, or 0.
    pub(crate) fn announce_async(&self, call: u32, polls: bool) -> Id {
        let id = new_id(call, polls).with(Id::ASYNC);
        self.follow(Link::Async, id.0);
        id
    }

    /// Marks the start of a run or poll. Dropping the result marks its end.
    pub(crate) fn enter(&'static self, id: Id) -> Entered {
        self.mark(Link::Enter, id.0);
        Entered { links: self, id }
    }

    /// The same, for a run that ends with the range that is pushed next. That may need no more.
    pub(crate) fn enter_with_range(&'static self, id: Id) -> Option<Entered> {
        let Some(run) = self.run else { return Some(self.enter(id)) };
        self.emit(run, self.copy, Some(id.0), &[]);
        None
    }
}

#[inline]
fn event<'a>(message: Message<'a>, copy: u32, value: Option<u64>, fields: &'a [Data]) -> Event<'a> {
    Event { message, category: copy, rgb: None, payload: value.map(Payload::U64), fields }
}

impl fmt::Debug for Links {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Links").field(&self.copy).finish()
    }
}

#[derive(Debug)]
pub(crate) struct Entered {
    links: &'static Links,
    id: Id,
}

impl Drop for Entered {
    fn drop(&mut self) {
        let mark = if self.id.has_range() { Links::follow } else { Links::mark };
        mark(self.links, Link::Exit, self.id.0);
    }
}

/// Tells the tool how many events it has missed, if any. This follows each cold step.
#[inline]
pub(crate) fn report_dropped() {
    #[cold]
    fn report() {
        if !cold::is_inside()
            && let Some(links) = Links::get()
            && let count @ 1.. = cold::take_dropped()
        {
            links.mark(Link::Lost, count as u64);
        }
    }

    if cold::has_dropped() {
        report();
    }
}

/// Emits a link mark for a capture or a replay, each of which has a `copy` number of its own.
pub fn emit_link(copy: u32, link: Link, value: u64) {
    if let Some(links) = Links::get() {
        links.emit(links.names[link as usize], copy, Some(value), &[]);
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

//! Pushed ranges, and what happens when one closes out of order.
//!
//! A pop closes the newest range of its domain, whichever guard was dropped. So before a range
//! closes, each one above it is popped and goes on as a start/end range, which a link mark joins to
//! it. That takes a list of what is open, and only a thread that holds a loose guard keeps one.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt::Display;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::num::NonZeroUsize;
use std::{ptr, thread};

use nvtx_protocol::abi::EventAttributes;
use nvtx_protocol::link::{self, Link};

use crate::call::{Call, Current};
use crate::fields::{Outcome, Subject};
use crate::links::Links;
use crate::per_thread::PerThread;
use crate::registry::{Event, LiveDomain, Message, Started};
use crate::text::Text;
use crate::token;

/// How a range or a call is held open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hold {
    /// By code that cannot be suspended, until it ends.
    Tight,
    /// By a scope that may be in a future.
    Scope,
    /// By a guard that the user drops at will.
    Guard,
}

struct Open {
    serial: usize,
    hold: Hold,
    domain: &'static LiveDomain,
    /// Without its fields, and without its name if that is `text`.
    event: Event<'static>,
    text: Option<Text>,
}

struct OpenCall {
    serial: usize,
    outer: Option<Call>,
}

struct Lists {
    ranges: PerThread<Open>,
    calls: PerThread<OpenCall>,
    /// By serial. It frees its memory whenever it is empty.
    continued: RefCell<ManuallyDrop<BTreeMap<usize, Started>>>,
    serials: Cell<usize>,
}

struct Retire;

impl Drop for Retire {
    fn drop(&mut self) {
        LISTS.with(|lists| (lists.ranges.retire(), lists.calls.retire()));
    }
}

thread_local! {
    static LISTS: Lists = const {
        let continued = RefCell::new(ManuallyDrop::new(BTreeMap::new()));
        Lists { ranges: PerThread::new(), calls: PerThread::new(), continued, serials: Cell::new(1) }
    };
    static RETIRE: Retire = const { Retire };
}

impl Lists {
    fn next_serial(&self) -> usize {
        if self.serials.get() == 1 && RETIRE.try_with(|_| ()).is_err() {
            drop(Retire);
        }
        self.serials.replace(self.serials.get() + 1)
    }

    /// Takes the ranges after `serial` that `leaves` chooses off the tool's stacks. It says of each
    /// whether it also leaves the thread, as that of a suspended future does.
    fn lift(&self, serial: usize, leaves: impl Fn(&Open) -> Option<bool>) {
        let Some(links) = Links::get() else { return };
        self.ranges.change(|ranges| {
            for at in (ranges.partition_point(|open| open.serial <= serial)..ranges.len()).rev() {
                let Some(leaves) = leaves(&ranges[at]) else { continue };
                let Open { serial, domain, event, text, .. } = ranges.remove(at);
                let message = text.as_ref().map_or(event.message, Message::Inline);
                let rest = domain.start(&Event { message, ..event });
                links.mark(Link::Continue, if leaves { 0 } else { link::GUARD });
                domain.pop();
                self.continued.borrow_mut().insert(serial, rest);
            }
        });
    }

    /// Makes the range with this serial the newest of its domain. 0 is below all that are listed.
    fn uncover(&self, serial: usize, domain: &'static LiveDomain, hold: Hold) {
        // Only a guard can close below a scope that is still running.
        let leaves = |open: &Open| open.hold == Hold::Scope && hold != Hold::Guard;
        self.lift(serial, |open| ptr::eq(open.domain, domain).then(|| leaves(open)));
    }

    /// As `uncover`, for a range that is listed unless it was lifted.
    fn uncover_listed(&self, serial: usize) {
        let covered = self.ranges.change(|ranges| {
            let at = ranges.binary_search_by_key(&serial, |open| open.serial).ok()?;
            (at + 1 < ranges.len()).then(|| (ranges[at].domain, ranges[at].hold))
        });
        if let Some((domain, hold)) = covered.flatten() {
            self.uncover(serial, domain, hold);
        }
    }

    fn close_listed(&self, serial: usize) {
        self.ranges.change(|ranges| match ranges.last() {
            Some(last) if last.serial == serial => {
                last.domain.pop();
                ranges.truncate(ranges.len() - 1);
            }
            _ => match ranges.binary_search_by_key(&serial, |open| open.serial) {
                Ok(at) => ranges.remove(at).domain.pop(),
                Err(_) => {
                    let mut continued = self.continued.borrow_mut();
                    continued.remove(&serial);
                    if continued.is_empty() {
                        continued.clear();
                    }
                }
            },
        });
    }
}

/// An open pushed range, in one word so that an annotated function keeps it in a register: a serial
/// or its domain's address, and flags.
#[derive(Debug)]
pub(crate) struct Ticket(NonZeroUsize);

impl Ticket {
    /// A panic is not its outcome.
    const IGNORES_PANIC: usize = 1;
    const LISTED: usize = 2;
    /// It opened while the list was being changed, and closes before that goes on.
    const NESTED: usize = 4;
    const FLAG_BITS: u32 = 3;

    #[inline]
    pub(crate) fn push(domain: &'static LiveDomain, event: &Event<'_>, hold: Hold) -> Self {
        // SAFETY: the event is alive.
        unsafe { domain.push(&event.encode()) };
        if hold == Hold::Tight && is_plain() {
            Self::unlisted(domain, 0)
        } else {
            Self::list(domain, event, hold)
        }
    }

    /// Pushes a tight range, unless the thread would have to list it.
    ///
    /// # Safety
    /// `attributes` must be an encoded [`Event`] that is still alive.
    #[inline]
    pub(crate) unsafe fn push_encoded(
        domain: &'static LiveDomain,
        attributes: &EventAttributes,
    ) -> Option<Self> {
        is_plain().then(|| {
            // SAFETY: the caller vouches for the attributes.
            unsafe { domain.push(attributes) };
            Self::unlisted(domain, 0)
        })
    }

    #[inline]
    fn unlisted(domain: &'static LiveDomain, flags: usize) -> Self {
        const { assert!(align_of::<LiveDomain>() >> Self::FLAG_BITS != 0 || usize::BITS < 64) };
        Self(token::address_of(domain) | flags | usize::from(thread::panicking()))
    }

    #[inline(never)]
    fn list(domain: &'static LiveDomain, event: &Event<'_>, hold: Hold) -> Self {
        let (message, text) = match event.message {
            Message::Registered(handle) => (Message::Registered(handle), None),
            Message::Inline(text) => (Message::Registered(0), Some(text.clone())),
        };
        let Event { category, rgb, payload, .. } = *event;
        let event = Event { message, category, rgb, payload, fields: &[] };
        let listed = LISTS.with(|lists| {
            lists.ranges.change(|ranges| {
                let serial = lists.next_serial();
                ranges.push(Open { serial, hold, domain, event, text });
                NonZeroUsize::new(serial << Self::FLAG_BITS)
            })
        });
        match listed.flatten() {
            Some(serial) => Self(serial | Self::LISTED | usize::from(thread::panicking())),
            None => Self::unlisted(domain, Self::NESTED),
        }
    }

    /// For a range whose outcome is told in another way.
    pub(crate) fn ignoring_panic(mut self) -> Self {
        self.0 |= Self::IGNORES_PANIC;
        self
    }

    fn has(&self, flag: usize) -> bool {
        self.0.get() & flag != 0
    }

    /// Its domain, or else its serial.
    #[inline]
    fn place(&self) -> Result<&'static LiveDomain, usize> {
        let serial = self.0.get() >> Self::FLAG_BITS;
        match NonZeroUsize::new(serial << Self::FLAG_BITS) {
            // SAFETY: `unlisted` took this address from a domain.
            Some(address) if !self.has(Self::LISTED) => Ok(unsafe { token::at_address(address) }),
            _ => Err(serial),
        }
    }

    /// Makes it the range that closes next, and says how it ended.
    #[inline(never)]
    fn prepare_to_close(&self, outcome: Option<Outcome<'_>>) {
        let values = outcome.map(Outcome::values);
        LISTS.with(|lists| match self.place() {
            Ok(_) if self.has(Self::NESTED) => {}
            Ok(domain) => lists.uncover(0, domain, Hold::Tight),
            Err(serial) => lists.uncover_listed(serial),
        });
        if let Some(Some(mut values)) = values {
            Subject::Closing.give(&mut values);
        }
    }

    /// Out of line and unable to unwind, so that each annotated function holds only a call.
    #[cold]
    #[inline(never)]
    extern "C" fn close(word: NonZeroUsize) {
        let this = ManuallyDrop::new(Self(word));
        if thread::panicking() && !this.has(Self::IGNORES_PANIC) {
            this.prepare_to_close(Some(Outcome::Panic));
        } else if !is_plain() {
            LISTS.with(|lists| match this.place() {
                Ok(_) => this.prepare_to_close(None),
                Err(serial) => lists.uncover_listed(serial),
            });
        }
        match this.place() {
            Ok(domain) => domain.pop(),
            Err(serial) => LISTS.with(|lists| lists.close_listed(serial)),
        }
    }
}

impl Drop for Ticket {
    #[inline]
    fn drop(&mut self) {
        Self::close(self.0);
    }
}

/// Whether every range that is open on this thread will close in order.
#[inline]
fn is_plain() -> bool {
    LISTS.with(|lists| lists.ranges.is_empty())
}

/// An open pushed range, which stays on its thread.
#[derive(Debug)]
pub struct Pushed(Ticket, PhantomData<*const ()>);

impl Pushed {
    #[inline]
    pub(crate) fn new(ticket: Ticket) -> Self {
        Self(ticket, PhantomData)
    }

    /// Says that the range, which must close next, ends in `error`.
    pub(crate) fn fail(&self, error: &dyn Display) {
        self.0.prepare_to_close(Some(Outcome::Error(error)));
    }
}

/// Keeps a call current until it is dropped.
#[derive(Debug)]
pub(crate) struct InCall {
    index: u32,
    outer: Option<Call>,
    /// 0 if it is not listed.
    serial: usize,
}

impl InCall {
    #[inline]
    pub(crate) fn new(call: Call, hold: Hold) -> Self {
        let outer = Current { call: Some(call), ..Current::get() }.install().call;
        let serial = LISTS.with(|lists| {
            let list = |calls: &mut Vec<OpenCall>| {
                let serial = lists.next_serial();
                calls.push(OpenCall { serial, outer });
                serial
            };
            let is_plain = hold == Hold::Tight && lists.calls.is_empty();
            if is_plain { None } else { lists.calls.change(list) }
        });
        Self { index: call.index, outer, serial: serial.unwrap_or(0) }
    }

    /// Takes the call off the list. `None` if a call above it stays current.
    #[cold]
    fn unlist(&self, calls: &mut Vec<OpenCall>) -> Option<Option<Call>> {
        let (at, outer) = match calls.binary_search_by_key(&self.serial, |open| open.serial) {
            Ok(at) => (at, calls.remove(at).outer),
            Err(at) => (at, self.outer),
        };
        match calls.get_mut(at) {
            Some(above) if above.outer.is_some_and(|call| call.index == self.index) => {
                above.outer = outer;
                None
            }
            _ => Some(outer),
        }
    }
}

impl Drop for InCall {
    #[inline]
    fn drop(&mut self) {
        let outer = LISTS.with(|lists| {
            if lists.calls.is_empty() {
                None
            } else {
                lists.calls.change(|calls| self.unlist(calls))
            }
        });
        // The scope of a cancelled future ends outside its polls, where its call is not current.
        let current = Current::get();
        if let Some(call) = outer.unwrap_or(Some(self.outer))
            && current.call.is_some_and(|call| call.index == self.index)
        {
            Current { call, ..current }.install();
        }
    }
}

/// Where a poll began on the thread's stack.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Level(usize);

impl Level {
    #[inline]
    pub(crate) fn now() -> Self {
        Self(LISTS.with(|lists| lists.serials.get()) - 1)
    }

    /// Ends the poll. What it leaves open is held across an `.await`, and so leaves the thread.
    #[inline]
    pub(crate) fn clear(self) {
        LISTS.with(|lists| {
            if lists.serials.get() - 1 != self.0 {
                lists.lift(self.0, |_| Some(true));
                lists.calls.change(|calls| {
                    calls.truncate(calls.partition_point(|open| open.serial <= self.0));
                });
            }
        });
    }
}

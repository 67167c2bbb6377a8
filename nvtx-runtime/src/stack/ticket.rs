//! An open pushed range.

use std::fmt::Display;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::num::NonZeroUsize;
use std::thread;

use super::lists::{Hold, LISTS, Open, is_plain};
use crate::fields::{Outcome, Subject};
use crate::registry::{Event, LiveDomain, Message};
use crate::token;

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

    #[inline(always)]
    pub(crate) fn push(domain: &'static LiveDomain, event: &Event<'_>, hold: Hold) -> Self {
        // SAFETY: the event is alive.
        unsafe { domain.push(&event.encode()) };
        if hold == Hold::Tight && is_plain() {
            Self::unlisted(domain, 0)
        } else {
            Self::list(domain, *event, hold)
        }
    }

    /// Has `push` open a tight range in `domain`, unless the thread would have to list it.
    #[inline(always)]
    pub(crate) fn push_by(domain: &'static LiveDomain, push: impl FnOnce()) -> Option<Self> {
        is_plain().then(push).map(|()| Self::unlisted(domain, 0))
    }

    #[inline]
    fn unlisted(domain: &'static LiveDomain, flags: usize) -> Self {
        const { assert!(align_of::<LiveDomain>() >> Self::FLAG_BITS != 0 || usize::BITS < 64) };
        Self(token::address_of(domain) | flags | usize::from(thread::panicking()))
    }

    #[inline(never)]
    fn list(domain: &'static LiveDomain, event: Event<'_>, hold: Hold) -> Self {
        let (message, text) = match event.message {
            Message::Registered(handle) => (Message::Registered(handle), None),
            Message::Inline(text) => (Message::Registered(0), Some(text.clone())),
        };
        let Event { category, rgb, payload, .. } = event;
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

    /// Whether there is nothing to do but pop.
    #[inline(always)]
    fn closes_plainly(&self) -> bool {
        !self.has(Self::LISTED) && is_plain() && !thread::panicking()
    }

    /// Does all that must come before its pop.
    #[inline(never)]
    fn uncover(&self) {
        if thread::panicking() && !self.has(Self::IGNORES_PANIC) {
            self.prepare_to_close(Some(Outcome::Panic));
        } else if !is_plain() {
            self.prepare_to_close(None);
        }
    }

    /// Has `pop` close a range that came from [`Self::push_by`].
    #[inline(always)]
    pub(crate) fn close_by(self, pop: impl FnOnce()) {
        let this = ManuallyDrop::new(self);
        if !this.closes_plainly() {
            this.uncover();
        }
        pop();
    }

    /// Out of line and unable to unwind, so that each annotated function holds only a call.
    #[cold]
    #[inline(never)]
    extern "C" fn close(word: NonZeroUsize) {
        #[inline(never)]
        fn in_any_case(word: NonZeroUsize) {
            let this = ManuallyDrop::new(Ticket(word));
            this.uncover();
            match this.place() {
                Ok(domain) => domain.pop(),
                Err(serial) => LISTS.with(|lists| lists.close_listed(serial)),
            }
        }

        let this = ManuallyDrop::new(Self(word));
        match this.place() {
            Ok(domain) if this.closes_plainly() => domain.pop(),
            _ => in_any_case(word),
        }
    }
}

impl Drop for Ticket {
    #[inline]
    fn drop(&mut self) {
        Self::close(self.0);
    }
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

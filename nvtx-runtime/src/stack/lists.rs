//! What a thread has open, once any of it may close out of order.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::mem::ManuallyDrop;
use std::ptr;

use nvtx_protocol::link::{self, Link};

use crate::call::Call;
use crate::links::Links;
use crate::per_thread::PerThread;
use crate::registry::{Event, LiveDomain, Message, Started};
use crate::text::Text;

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

pub(super) struct Open {
    pub(super) serial: usize,
    pub(super) hold: Hold,
    pub(super) domain: &'static LiveDomain,
    /// Without its fields, and without its name if that is `text`.
    pub(super) event: Event<'static>,
    pub(super) text: Option<Text>,
}

pub(super) struct OpenCall {
    pub(super) serial: usize,
    pub(super) outer: Option<Call>,
}

pub(super) struct Lists {
    pub(super) ranges: PerThread<Open>,
    pub(super) calls: PerThread<OpenCall>,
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
    pub(super) static LISTS: Lists = const {
        let continued = RefCell::new(ManuallyDrop::new(BTreeMap::new()));
        Lists { ranges: PerThread::new(), calls: PerThread::new(), continued, serials: Cell::new(1) }
    };
    static RETIRE: Retire = const { Retire };
}

impl Lists {
    pub(super) fn next_serial(&self) -> usize {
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
    pub(super) fn uncover(&self, serial: usize, domain: &'static LiveDomain, hold: Hold) {
        // Only a guard can close below a scope that is still running.
        let leaves = |open: &Open| open.hold == Hold::Scope && hold != Hold::Guard;
        self.lift(serial, |open| ptr::eq(open.domain, domain).then(|| leaves(open)));
    }

    /// As `uncover`, for a range that is listed unless it was lifted.
    pub(super) fn uncover_listed(&self, serial: usize) {
        let covered = self.ranges.change(|ranges| {
            let at = ranges.binary_search_by_key(&serial, |open| open.serial).ok()?;
            (at + 1 < ranges.len()).then(|| (ranges[at].domain, ranges[at].hold))
        });
        if let Some((domain, hold)) = covered.flatten() {
            self.uncover(serial, domain, hold);
        }
    }

    pub(super) fn close_listed(&self, serial: usize) {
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

/// Whether every range that is open on this thread will close in order.
#[inline]
pub(crate) fn is_plain() -> bool {
    LISTS.with(|lists| lists.ranges.is_empty())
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

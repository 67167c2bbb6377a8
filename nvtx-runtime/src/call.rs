//! Calls, and which one is current on each thread.

use std::cell::Cell;
use std::num::NonZeroUsize;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use nvtx_protocol::link::{Id, Link};

use crate::backend;
use crate::links::Links;
use crate::registry::LiveDomain;
use crate::token::{self, Token, TwoWords};

/// One run of a `color = auto` range.
#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub(crate) index: u32,
    /// The domain that its tasks take.
    pub(crate) domain: &'static LiveDomain,
}

impl Call {
    pub(crate) fn next(domain: &'static LiveDomain) -> Self {
        static OPENED: AtomicU32 = AtomicU32::new(0);
        // 0 means "no call", so it is skipped when the count wraps.
        Self { index: OPENED.fetch_add(1, Relaxed) % u32::MAX + 1, domain }
    }

    /// Says that this call begins: with the range just opened if `shown`, or else without one.
    pub(crate) fn announce(self, links: &Links, parent: Option<Self>, shown: bool) {
        if shown {
            links.follow(Link::Call, self.index.into());
        } else {
            let parent = parent.map_or(0, |parent| parent.index);
            links.mark(Link::Branch, u64::from(parent) << 32 | u64::from(self.index));
        }
    }

    #[inline]
    pub(crate) fn current() -> Option<Self> {
        CALL.get()
    }

    /// Makes `call` current, and returns what was.
    #[inline]
    pub(crate) fn replace(call: Option<Self>) -> Option<Self> {
        CALL.replace(call)
    }
}

impl PartialEq for Call {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl TwoWords for Call {
    #[inline]
    fn into_words(self) -> (NonZeroUsize, usize) {
        (token::address_of(self.domain), self.index as usize)
    }

    #[inline]
    unsafe fn from_words(domain: NonZeroUsize, index: usize) -> Self {
        // SAFETY: `into_words` took this address from a domain.
        Self { index: index as u32, domain: unsafe { token::at_address(domain) } }
    }
}

/// The call that an annotated function hands to the `nvtx_task!`s in its body.
pub type CallToken = Token<Call>;

impl CallToken {
    /// The token for the call that the source hands on, or else the thread's.
    #[inline]
    pub fn innermost(written_in: Option<&Self>) -> &'static Self {
        written_in.and_then(Self::get).map_or_else(Self::current, |call| Self::new(Some(call)))
    }

    /// The token for the thread's current call.
    #[inline]
    pub fn current() -> &'static Self {
        Self::new(if backend::may_be_attached() { Call::current() } else { None })
    }
}

/// What a task that no annotation could see learns of the source around it: a call, or else the
/// `None` that `option_env!` gives. `nvtx-macros` explains this.
pub trait WrittenIn {
    /// The call.
    fn call(self) -> Option<&'static CallToken>;
}

impl WrittenIn for &'static CallToken {
    #[inline]
    fn call(self) -> Option<&'static CallToken> {
        Some(self)
    }
}

impl WrittenIn for Option<&str> {
    #[inline]
    fn call(self) -> Option<&'static CallToken> {
        None
    }
}

/// What a thread is working for. A future takes its own along from poll to poll.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Current {
    pub(crate) call: Option<Call>,
    /// The innermost `nvtx_scope!` of the async body being polled.
    pub(crate) scope: Option<Id>,
}

thread_local! {
    static CALL: Cell<Option<Call>> = const { Cell::new(None) };
    static SCOPE: Cell<Option<Id>> = const { Cell::new(None) };
}

impl Current {
    #[inline]
    pub(crate) fn get() -> Self {
        Self { call: CALL.get(), scope: SCOPE.get() }
    }

    /// Makes `self` current, and returns what was.
    #[inline]
    pub(crate) fn install(self) -> Self {
        Self { call: CALL.replace(self.call), scope: SCOPE.replace(self.scope) }
    }
}

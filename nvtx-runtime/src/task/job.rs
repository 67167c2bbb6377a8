//! A wrapped closure, and its runs.

use std::num::NonZeroUsize;

use nvtx_protocol::Payload;
use nvtx_protocol::link::Id;
use nvtx_protocol::shortcuts::RawPayload;

use crate::call::Call;
use crate::cold_box::ColdDrop;
use crate::links::{Entered, Links};
use crate::range::{Details, OpenCall, Style};
use crate::shortcut::{self, Shortcut};
use crate::site::Binding;
use crate::stack::{self, Hold, InCall, Pushed, Ticket};
use crate::token::{self, TwoWords};

/// A wrapped closure.
#[derive(Clone, Copy, Debug)]
pub struct Job {
    pub(super) binding: &'static Binding,
    pub(super) id: Id,
}

/// One run of a wrapped closure. The fields close in this order.
#[derive(Debug)]
pub struct Run {
    _shown: Shown,
    _current: InCall,
}

/// How the tool was told of a run.
#[derive(Debug)]
enum Shown {
    AtOnce {
        _run: ShortRun,
    },
    InSteps {
        _range: Option<Pushed>,
        _own_call: Option<ColdDrop<OpenCall>>,
        _entered: Option<Entered>,
    },
}

/// A run that the recorder was told of in one call, and so ends in one.
#[derive(Debug)]
struct ShortRun {
    range: Option<Ticket>,
    shortcut: Shortcut,
    id: Id,
}

impl Drop for ShortRun {
    #[inline]
    fn drop(&mut self) {
        if let Some(range) = self.range.take() {
            range.close_by(|| self.shortcut.leave(self.id));
        }
    }
}

impl Job {
    /// The style of its ranges.
    #[inline]
    pub fn style(&self) -> &'static Style<'static> {
        &self.binding.style
    }

    /// Begins a run.
    #[inline]
    pub fn run(self, details: Details<'_>) -> Option<ColdDrop<Run>> {
        match details.values {
            None => self.plain_run(shortcut::raw(details.payload)),
            Some(_) => self.any_run(details),
        }
    }

    #[cold]
    #[inline(never)]
    fn plain_run(self, payload: RawPayload) -> Option<ColdDrop<Run>> {
        let (style @ &Style { domain, .. }, id) = (self.style(), self.id);
        let run = |shortcut: Shortcut| {
            let range = Ticket::push_by(domain, || shortcut.run(domain, id, payload))?;
            Some(ShortRun { range: Some(range), shortcut, id })
        };
        let Some(run) = style.shortcut.filter(|_| !style.opens_call()).and_then(run) else {
            return self.any_run(Details::from_raw(payload));
        };
        let current = InCall::new(self.call(), Hold::Tight);
        Some(ColdDrop::new(Run { _shown: Shown::AtOnce { _run: run }, _current: current }))
    }

    #[cold]
    #[inline(never)]
    fn any_run(self, details: Details<'_>) -> Option<ColdDrop<Run>> {
        let (style, links) = (self.style(), Links::get()?);
        // Above a loose guard, its range may be popped early and continued.
        let entered = if self.id.has_range() && stack::is_plain() {
            links.enter_with_range(self.id)
        } else {
            Some(links.enter(self.id))
        };
        let current = InCall::new(self.call(), Hold::Tight);
        let (range, own_call) = if style.opens_call() {
            (None, style.call(details, Hold::Tight))
        } else {
            let payload = self.payload(details.payload);
            (style.push(Details { payload, ..details }, Hold::Tight), None)
        };
        let shown = Shown::InSteps { _range: range, _own_call: own_call, _entered: entered };
        Some(ColdDrop::new(Run { _shown: shown, _current: current }))
    }

    pub(super) fn call(self) -> Call {
        let domain = self.binding.call_domain.unwrap_or(self.binding.style.domain);
        Call { index: self.id.call(), domain }
    }

    pub(super) fn payload(self, given: Option<Payload>) -> Option<Payload> {
        given.or(Some(Payload::U64(self.id.call().into())))
    }
}

impl TwoWords for Job {
    #[inline]
    fn into_words(self) -> (NonZeroUsize, usize) {
        (token::address_of(self.binding), self.id.0 as usize)
    }

    #[inline]
    unsafe fn from_words(binding: NonZeroUsize, id: usize) -> Self {
        // SAFETY: `into_words` took this address from a binding.
        Self { binding: unsafe { token::at_address(binding) }, id: Id(id as u64) }
    }
}

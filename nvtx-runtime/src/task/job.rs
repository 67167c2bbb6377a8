//! A wrapped closure, and its runs.

use std::num::NonZeroUsize;

use nvtx_protocol::Payload;
use nvtx_protocol::link::Id;

use crate::call::Call;
use crate::cold_box::ColdDrop;
use crate::links::{Entered, Links};
use crate::range::{Details, OpenCall, Style};
use crate::site::Binding;
use crate::stack::{Hold, InCall, Pushed};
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
    _range: Option<Pushed>,
    _own_call: Option<ColdDrop<OpenCall>>,
    _current: InCall,
    _entered: Entered,
}

impl Job {
    /// The style of its ranges.
    #[inline]
    pub fn style(&self) -> &'static Style<'static> {
        &self.binding.style
    }

    /// Begins a run.
    #[cold]
    #[inline(never)]
    pub fn run(self, details: Details<'_>) -> Option<ColdDrop<Run>> {
        let style = self.style();
        let entered = Links::get()?.enter(self.id);
        let current = InCall::new(self.call(), Hold::Tight);
        let (range, own_call) = if style.opens_call() {
            (None, style.call(details, Hold::Tight))
        } else {
            let payload = self.payload(details.payload);
            (style.push(Details { payload, ..details }, Hold::Tight), None)
        };
        let run = Run { _range: range, _own_call: own_call, _current: current, _entered: entered };
        Some(ColdDrop::new(run))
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

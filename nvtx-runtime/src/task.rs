//! `nvtx_task!`: picks up a call where a job is wrapped, and makes it current where the job runs.

use std::mem::ManuallyDrop;
use std::num::NonZeroUsize;

use nvtx_protocol::Payload;
use nvtx_protocol::link::{Id, Link};

use crate::backend;
use crate::call::{Call, CallToken, InCall};
use crate::cold_box::ColdBox;
use crate::color;
use crate::future::Tracker;
use crate::links::{self, Entered, Links};
use crate::range::{Label, OpenCall, Registered};
use crate::registry::Pushed;
use crate::site::{Binding, Site};
use crate::text::Text;
use crate::token::{self, Token, TwoWords};

/// A job that is being wrapped.
#[derive(Clone, Copy, Debug)]
pub struct Prepared {
    binding: &'static Binding,
    links: &'static Links,
    call: Option<Call>,
    payload: Option<Payload>,
    name: Option<Registered>,
}

impl Site {
    /// Begins to wrap a job, if a tool is attached. `written_in` is the call that the source
    /// around it hands on, which wins over the thread's.
    #[inline]
    pub fn prepare(
        &'static self,
        constant: Option<&'static str>,
        written_in: Option<&CallToken>,
    ) -> Option<Prepared> {
        #[cold]
        #[inline(never)]
        fn attached(
            site: &'static Site,
            constant: Option<&'static str>,
            written_in: Option<&CallToken>,
        ) -> Option<Prepared> {
            let call = written_in.and_then(Token::get).or_else(Call::current);
            let binding = site.bind_in(call.map(|call| call.domain), constant)?;
            Some(Prepared { binding, links: Links::get()?, call, payload: None, name: None })
        }

        if backend::may_be_attached() { attached(self, constant, written_in) } else { None }
    }
}

impl Prepared {
    /// Whether the filter lets the task through.
    #[inline]
    pub fn is_shown(&self) -> bool {
        self.binding.style.is_shown()
    }

    /// Takes the values that are evaluated where the job is wrapped. A closure can own no string,
    /// so the tool keeps an interpolated name for it.
    pub fn carry(self, payload: Option<Payload>, label: &Label<'_>) -> Option<Self> {
        let name = match *label {
            Label::Format(arguments) => {
                let text = Text::formatted(arguments);
                let handle = self.binding.style.domain.register(&text);
                Some(Registered { handle, rgb: color::of_name(text.as_bytes()) })
            }
            Label::Registered(name) => name,
            Label::Own | Label::Text(_) => None,
        };
        Some(Self { payload, name, ..self })
    }

    /// The payload, for a closure to capture.
    #[inline]
    pub fn payload(prepared: Option<Self>) -> &'static Token<Payload> {
        Token::new(prepared.and_then(|prepared| prepared.payload))
    }

    /// The interpolated name, for a closure to capture.
    #[inline]
    pub fn name(prepared: Option<Self>) -> &'static Token<Registered> {
        Token::new(prepared.and_then(|prepared| prepared.name))
    }

    /// Finishes wrapping a closure.
    #[inline]
    pub fn submit_closure(prepared: Option<Self>) -> &'static Token<Job> {
        #[cold]
        #[inline(never)]
        fn attached(prepared: Prepared) -> &'static Token<Job> {
            Token::new(Some(prepared.submit(0)))
        }

        // With a constant on this path, a closure that is inlined does not test its token again.
        prepared.map_or(Token::new(None), attached)
    }

    /// Finishes wrapping a future.
    #[inline]
    pub fn submit_future(prepared: Option<Self>) -> Option<ColdBox<Tracker>> {
        #[inline(never)]
        fn attached(mut prepared: Prepared) -> ColdBox<Tracker> {
            // No one range lasts as long as the future, so its call has none.
            if prepared.binding.style.opens_call() && prepared.call.is_some() {
                let call = Call::next(prepared.binding.style.domain);
                call.announce(prepared.links, prepared.call.replace(call), false);
            }
            let job = prepared.submit(Id::FUTURE);
            let call = prepared.call.unwrap_or_else(|| job.call());
            let payload = job.payload(prepared.payload);
            Tracker::task(&job.binding.style, prepared.links, job.id, call, payload, prepared.name)
        }

        prepared.map(attached)
    }

    fn submit(self, flags: u32) -> Job {
        let style = &self.binding.style;
        let id = match self.call {
            Some(call) => links::new_id(call.index, style.is_shown()),
            None => Id::new(Call::next(style.domain).index, Id::FOUNDER, style.is_shown()),
        };
        let id = id.with(flags | if self.binding.has_payload { Id::OWN_PAYLOAD } else { 0 });
        self.links.mark(Link::Submit, id.0);
        Job { binding: self.binding, id }
    }
}

/// A wrapped closure.
#[derive(Clone, Copy, Debug)]
pub struct Job {
    binding: &'static Binding,
    id: Id,
}

/// One run of a wrapped closure.
#[derive(Debug)]
pub struct Run(ManuallyDrop<RunParts>);

impl Drop for Run {
    /// Out of line, so that each wrapped closure holds only a call.
    #[cold]
    #[inline(never)]
    fn drop(&mut self) {
        // SAFETY: nothing uses the parts after this.
        unsafe { ManuallyDrop::drop(&mut self.0) };
    }
}

/// The fields close in this order.
#[derive(Debug)]
struct RunParts {
    _range: Option<Pushed>,
    _own_call: Option<OpenCall>,
    _current: InCall,
    _entered: Entered,
}

impl Job {
    /// Whether the filter lets the task through.
    #[inline]
    pub fn is_shown(&self) -> bool {
        self.binding.style.is_shown()
    }

    /// Begins a run.
    #[cold]
    #[inline(never)]
    pub fn run(self, payload: Option<Payload>, label: &Label<'_>) -> Option<Run> {
        let style = &self.binding.style;
        let entered = Links::get()?.enter(self.id);
        let current = InCall::new(self.call());
        let (range, own_call) = if style.opens_call() {
            (None, style.call(payload, label))
        } else {
            (style.push(self.payload(payload), label), None)
        };
        let parts =
            RunParts { _range: range, _own_call: own_call, _current: current, _entered: entered };
        Some(Run(ManuallyDrop::new(parts)))
    }

    fn call(self) -> Call {
        let domain = self.binding.call_domain.unwrap_or(self.binding.style.domain);
        Call { index: self.id.call(), domain }
    }

    fn payload(self, given: Option<Payload>) -> Option<Payload> {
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

impl TwoWords for Payload {
    #[inline]
    fn into_words(self) -> (NonZeroUsize, usize) {
        let (payload_type, bits) = self.to_raw();
        (token::small_word(payload_type.into()), bits as usize)
    }

    #[inline]
    unsafe fn from_words(payload_type: NonZeroUsize, bits: usize) -> Self {
        let bits = bits as u64;
        Self::from_raw(token::small_number(payload_type) as u8, bits).unwrap_or(Self::U64(bits))
    }
}

impl TwoWords for Registered {
    #[inline]
    fn into_words(self) -> (NonZeroUsize, usize) {
        (token::small_word(self.rgb), self.handle)
    }

    #[inline]
    unsafe fn from_words(rgb: NonZeroUsize, handle: usize) -> Self {
        Self { handle, rgb: token::small_number(rgb) }
    }
}

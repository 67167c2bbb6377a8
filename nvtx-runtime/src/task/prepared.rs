//! A job that is being wrapped.

use nvtx_protocol::Payload;
use nvtx_protocol::link::Id;

use super::carried::Carried;
use super::job::Job;
use crate::call::{Call, CallToken};
use crate::cold_box::ColdBox;
use crate::fields::{Key, Subject, Values};
use crate::future::{Look, Tracked, Tracker};
use crate::links::{self, Links};
use crate::range::{Details, Style};
use crate::site::{Binding, Site};
use crate::token::Token;
use crate::{backend, cold};

/// A job that is being wrapped.
#[derive(Debug)]
pub struct Prepared {
    binding: &'static Binding,
    /// The index of its call, or 0.
    call: u32,
    payload: Option<Payload>,
    values: Option<ColdBox<Values>>,
    key: Option<Key>,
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
        ) -> Option<(&'static Binding, u32)> {
            let call = written_in.and_then(Token::get).or_else(Call::current);
            let binding = site.bind_task(call.map(|call| call.domain), constant)?;
            Some((binding, call.map_or(0, |call| call.index)))
        }

        let (binding, call) =
            if backend::may_be_attached() { attached(self, constant, written_in) } else { None }?;
        Some(Prepared { binding, call, payload: None, values: None, key: None })
    }
}

impl Prepared {
    /// The style of its ranges.
    #[inline]
    pub fn style(&self) -> &'static Style<'static> {
        &self.binding.style
    }

    /// Takes the values that are evaluated where the job is wrapped.
    #[inline]
    pub fn carry(self, Details { payload, values, key, .. }: Details<'_>) -> Option<Self> {
        let values = values.map(|values| ColdBox::new(values.clone()));
        Some(Self { payload, values, key, ..self })
    }

    /// The payload, for a closure to capture.
    #[inline]
    pub fn payload(prepared: &Option<Self>) -> &'static Token<Payload> {
        Token::new(prepared.as_ref().and_then(|prepared| prepared.payload))
    }

    /// The value in a slot, for a closure to capture.
    #[inline]
    pub fn slot(prepared: &Option<Self>, slot: usize) -> &'static Token<Carried> {
        let values = prepared.as_ref().and_then(|prepared| prepared.values.as_ref());
        Token::new(values.and_then(|values| Carried::new(values, slot)))
    }

    /// Finishes wrapping a closure.
    #[inline]
    pub fn submit_closure(prepared: Option<Self>) -> &'static Token<Job> {
        #[cold]
        #[inline(never)]
        fn attached(
            binding: &'static Binding,
            call: u32,
            values: Option<ColdBox<Values>>,
        ) -> &'static Token<Job> {
            let Some(links) = Links::get() else { return Token::new(None) };
            let job = submit(links, binding, call, 0);
            if let Some(values) = values {
                tell_long_texts(links, job.id, values);
            }
            Token::new(Some(job))
        }

        // With a constant on this path, a closure that is inlined does not test its token again.
        prepared.map_or(Token::new(None), |it| attached(it.binding, it.call, it.values))
    }

    /// Finishes wrapping a future.
    #[inline]
    pub fn submit_future(prepared: Option<Self>) -> Tracked {
        #[cold]
        #[inline(never)]
        fn attached(Prepared { binding, call, payload, values, key }: Prepared) -> Tracked {
            let (links, style) = (Links::get()?, &binding.style);
            let mut call = binding.call_domain.map(|domain| Call { index: call, domain });
            // No one range lasts as long as the future, so its call has none.
            if style.opens_call() && call.is_some() {
                let own = Call::next(style.domain);
                own.announce(links, call.replace(own), false);
            }
            let job = submit(links, binding, call.map_or(0, |call| call.index), Id::FUTURE);
            if values.as_ref().is_some_and(|values| values.is_incomplete) {
                cold::count_dropped(1);
                links::report_dropped();
            }
            let look = Look { style, payload: job.payload(payload), values, key };
            Some(Tracker::task(links, look, job.id, call.unwrap_or_else(|| job.call())))
        }

        prepared.and_then(attached)
    }
}

/// Gives a job its id in the call with this index, or else in one of its own.
#[inline(always)]
fn submit(links: &Links, binding: &'static Binding, call: u32, flags: u32) -> Job {
    let style = &binding.style;
    let id = match call {
        0 => Id::new(Call::next(style.domain).index, Id::FOUNDER, style.is_shown()),
        _ => links::new_id(call, style.is_shown()),
    };
    let id = id.with(flags | if binding.has_payload { Id::OWN_PAYLOAD } else { 0 });
    links.submit(id);
    Job { binding, id }
}

/// A long text may be gone when the job runs, so a trace is told of it when the job is wrapped.
#[inline(never)]
fn tell_long_texts(links: &Links, id: Id, mut values: ColdBox<Values>) {
    if Carried::may_lose(&values) {
        if let Some(name) = values.name() {
            links.name(id, name);
        }
        Subject::Linked(id).give(&mut values);
    }
}

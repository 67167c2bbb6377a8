//! A job that is being wrapped.

use nvtx_protocol::Payload;
use nvtx_protocol::link::{Id, Link};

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
    links: &'static Links,
    call: Option<Call>,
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
        ) -> Option<Prepared> {
            let call = written_in.and_then(Token::get).or_else(Call::current);
            let binding = site.bind_in(call.map(|call| call.domain), constant)?;
            Some(Prepared {
                binding,
                links: Links::get()?,
                call,
                payload: None,
                values: None,
                key: None,
            })
        }

        if backend::may_be_attached() { attached(self, constant, written_in) } else { None }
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
        fn attached(prepared: Prepared) -> &'static Token<Job> {
            let job = prepared.submit(0);
            // A long text may be gone when the job runs, so a trace is told of it now.
            if let Some(mut values) = prepared.values.filter(|values| Carried::may_lose(values)) {
                if let Some(name) = values.name() {
                    prepared.links.name(job.id, name);
                }
                Subject::Linked(job.id).give(&mut values);
            }
            Token::new(Some(job))
        }

        // With a constant on this path, a closure that is inlined does not test its token again.
        prepared.map_or(Token::new(None), attached)
    }

    /// Finishes wrapping a future.
    #[inline]
    pub fn submit_future(prepared: Option<Self>) -> Tracked {
        #[inline(never)]
        fn attached(mut prepared: Prepared) -> ColdBox<Tracker> {
            let style = prepared.style();
            // No one range lasts as long as the future, so its call has none.
            if style.opens_call() && prepared.call.is_some() {
                let call = Call::next(style.domain);
                call.announce(prepared.links, prepared.call.replace(call), false);
            }
            let job = prepared.submit(Id::FUTURE);
            let Prepared { links, call, payload, values, key, .. } = prepared;
            if values.as_ref().is_some_and(|values| values.is_incomplete) {
                cold::count_dropped(1);
                links::report_dropped();
            }
            let look = Look { style, payload: job.payload(payload), values, key };
            Tracker::task(links, look, job.id, call.unwrap_or_else(|| job.call()))
        }

        prepared.map(attached)
    }

    fn submit(&self, flags: u32) -> Job {
        let style = self.style();
        let id = match self.call {
            Some(call) => links::new_id(call.index, style.is_shown()),
            None => Id::new(Call::next(style.domain).index, Id::FOUNDER, style.is_shown()),
        };
        let id = id.with(flags | if self.binding.has_payload { Id::OWN_PAYLOAD } else { 0 });
        self.links.mark(Link::Submit, id.0);
        Job { binding: self.binding, id }
    }
}

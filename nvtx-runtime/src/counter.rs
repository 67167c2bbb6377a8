//! Counters, which reach the tool through NVTX's counter extension.

use std::num::NonZeroUsize;
use std::ptr;

use nvtx_protocol::Payload;
use nvtx_protocol::ext::counter::{Attributes, CounterSemantics};
use nvtx_protocol::ext::entry::types;
use nvtx_protocol::ext::payload::scope;
use once_cell::race::OnceNonZeroUsize;

use crate::cold::{self, Exclusive};
use crate::registry::{Event, LiveDomain, Message};
use crate::set::Set;
use crate::text::{Text, stable_hash};
use crate::{links, thread};

/// A counter that the tool is told of once, however many sites sample it.
#[derive(Debug)]
pub struct Counter {
    domain: &'static LiveDomain,
    name: Text,
    unit: Text,
    /// One more than the tool's id, for `i64`, `f64` and `u64` in turn. A counter has one type.
    ids: [OnceNonZeroUsize; 3],
}

impl Counter {
    pub(crate) fn named(
        domain: &'static LiveDomain,
        name: &str,
        unit: &str,
    ) -> Option<&'static Self> {
        static COUNTERS: Set<Counter> = Set::new();
        let (name, unit) = (Text::new(name), Text::new(unit));
        let hash = stable_hash(name.as_str().as_bytes());
        let is_it = |other: &Self| {
            ptr::eq(other.domain, domain)
                && (other.name.as_str(), other.unit.as_str()) == (name.as_str(), unit.as_str())
        };
        let create = |only: &Exclusive| {
            let (name, unit) = (name.clone(), unit.clone());
            COUNTERS.insert(only, hash, Self { domain, name, unit, ids: Default::default() })
        };
        cold::once(|| COUNTERS.find(hash, is_it), create)
    }

    /// Takes one sample. A tool without counters gets a mark with the value as its payload.
    pub fn sample(&self, value: Option<Payload>) {
        let Some(value) = value else { return };
        let (tool, handle) = (&self.domain.tool, self.domain.handle);
        let sampled = tool.counters.as_ref().and_then(|counters| {
            thread::introduce(&tool.core);
            // SAFETY: the handle and the ids are the tool's, and each value has its counter's type.
            unsafe {
                match (value.as_i64(), value.as_u64()) {
                    (Some(signed), _) => {
                        (counters.sample_i64)(handle, self.id(0, types::I64)?, signed)
                    }
                    (None, None) => {
                        (counters.sample_f64)(handle, self.id(1, types::DOUBLE)?, value.as_f64());
                    }
                    (None, Some(large)) => {
                        let bytes = (&raw const large).cast();
                        (counters.sample)(handle, self.id(2, types::U64)?, bytes, size_of::<u64>());
                    }
                }
            }
            Some(())
        });
        if sampled.is_none() {
            let (message, payload) = (Message::Inline(&self.name), Some(value));
            self.domain.mark(&Event { message, category: 0, rgb: None, payload, fields: &[] });
        }
    }

    /// `None` if the tool refused the counter.
    #[inline]
    fn id(&self, index: usize, type_id: u64) -> Option<u64> {
        let known = &self.ids[index];
        let id = known.get().or_else(|| self.register(known, type_id))?.get() - 1;
        (id != 0).then_some(id as u64)
    }

    #[cold]
    fn register(&self, known: &OnceNonZeroUsize, type_id: u64) -> Option<NonZeroUsize> {
        let counters = self.domain.tool.counters?;
        let register = || {
            let unit = CounterSemantics::of_unit(self.unit.as_ptr());
            let attributes = Attributes {
                struct_size: size_of::<Attributes>(),
                schema_id: type_id,
                name: self.name.as_ptr(),
                description: ptr::null(),
                scope: scope::NONE,
                semantics: if self.unit.len() == 0 {
                    ptr::null()
                } else {
                    (&raw const unit).cast()
                },
                id: 0,
            };
            // SAFETY: the handle is the tool's, and all that the attributes point to outlives the call.
            let id = unsafe { (counters.register)(self.domain.handle, &raw const attributes) };
            NonZeroUsize::MIN.saturating_add(id as usize)
        };
        let id = cold::once(|| known.get(), |_| known.get_or_init(register));
        links::report_dropped();
        id
    }
}

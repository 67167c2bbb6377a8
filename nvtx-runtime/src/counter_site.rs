//! Where a counter is sampled.

use crate::bindings::Bindings;
use crate::counter::Counter;
use crate::site::{Name, Spec};

/// One `nvtx_counter!` in the source.
#[derive(Debug)]
pub struct CounterSite {
    spec: Spec,
    unit: &'static str,
    /// `None` if the filter hides it.
    counters: Bindings<Option<&'static Counter>>,
}

impl CounterSite {
    /// A site that has not run yet.
    pub const fn new(spec: Spec, unit: &'static str) -> Self {
        Self { spec, unit, counters: Bindings::new() }
    }

    /// The counter, if a tool is attached and the filter lets it through.
    #[inline]
    pub fn bind(&'static self, constant: Option<&'static str>) -> Option<&'static Counter> {
        *self.counters.find(None, constant).or_else(|| self.register(constant))?
    }

    #[cold]
    #[inline(never)]
    fn register(&self, constant: Option<&'static str>) -> Option<&Option<&'static Counter>> {
        let domain = self.spec.domain_in(None)?;
        let name = if let Name::Text(text) = self.spec.name { Some(text) } else { constant };
        let counter = Counter::named(domain, name.unwrap_or_default(), self.unit)?;
        self.counters.add(None, constant, |_| domain.shows(self.spec.level).then_some(counter))
    }
}

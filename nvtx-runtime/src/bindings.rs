//! What one site has become for the tool.

use std::ptr;

use crate::cold::{self, Exclusive};
use crate::links;
use crate::registry::LiveDomain;
use crate::set::Set;

/// Usually one. A task has one for each domain that it is called from, and a generic function one for
/// each constant that names it. That is too few to hash.
#[derive(Debug)]
pub(crate) struct Bindings<T>(Set<Bound<T>>);

#[derive(Debug)]
struct Bound<T> {
    call_domain: Option<&'static LiveDomain>,
    constant: Option<&'static str>,
    binding: T,
}

impl<T> Bindings<T> {
    pub(crate) const fn new() -> Self {
        Self(Set::new())
    }

    #[inline]
    pub(crate) fn find(
        &self,
        call_domain: Option<&LiveDomain>,
        constant: Option<&str>,
    ) -> Option<&T> {
        let is_it = |bound: &Bound<T>| {
            bound.call_domain.map(ptr::from_ref) == call_domain.map(ptr::from_ref)
                && bound.constant == constant
        };
        self.0.find(0, is_it).map(|bound| &bound.binding)
    }

    /// Adds what `create` gives in a cold step, unless another thread has been quicker.
    pub(crate) fn add(
        &self,
        call_domain: Option<&'static LiveDomain>,
        constant: Option<&'static str>,
        create: impl FnOnce(&Exclusive) -> T,
    ) -> Option<&T> {
        let insert = |only: &Exclusive| {
            &self.0.insert(only, 0, Bound { call_domain, constant, binding: create(only) }).binding
        };
        let binding = cold::once(|| self.find(call_domain, constant), insert);
        links::report_dropped();
        binding
    }
}

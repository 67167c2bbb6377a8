//! The plain API: domains, and the guards of their ranges.

use std::fmt;

use crate::attributes::Attributes;
use crate::backend;
use crate::call::Call;
use crate::range::{Label, OpenCall, Style};
use crate::registry::{LiveDomain, Pushed, Started};
use crate::text::stable_hash;

/// A namespace for ranges and marks, which Nsight shows in rows of its own.
///
/// Domains of the same name are the same domain. Its methods emit ranges and marks without the
/// macros, for names that are known only at run time and ranges that do not follow a block.
///
/// ```
/// use nvtx_runtime::{Attributes, Domain, nvtx_range};
///
/// static IO: Domain = Domain::new("io");
///
/// #[nvtx_range(domain = IO)]
/// fn upload(path: &str) {
///     let _open = IO.push(path);
///     let transfer = IO.start(Attributes::new("transfer").payload(4096));
///     std::thread::spawn(move || transfer.end()).join().unwrap();
///     IO.mark("sent");
/// }
/// # upload("a.bin");
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Domain {
    name: &'static str,
    hash: u32,
}

impl Domain {
    /// NVTX's default domain, whose name is empty.
    pub const GLOBAL: Self = Self::new("");

    /// The domain of this name. The tool is told of it when it is first used.
    #[must_use]
    pub const fn new(name: &'static str) -> Self {
        Self { name, hash: stable_hash(name.as_bytes()) }
    }

    /// Opens a range on this thread, until the guard is dropped.
    ///
    /// The pushed ranges of one domain nest, and so do calls of any domain. Drop their guards in
    /// reverse order, and hold none across an `.await`.
    /// [`start`](Self::start) has neither limit.
    #[inline]
    pub fn push<'a>(&self, attributes: impl Into<Attributes<'a>>) -> PushedRange {
        let (range, call) = self
            .with_style(attributes, |style, attributes, label| {
                Some(if style.opens_call() {
                    (None, style.call(attributes.payload, label))
                } else {
                    (style.push(attributes.payload, label), None)
                })
            })
            .unwrap_or_default();
        PushedRange { _range: range, _call: call }
    }

    /// Opens a range that may overlap others and end on any thread.
    #[inline]
    pub fn start<'a>(&self, attributes: impl Into<Attributes<'a>>) -> StartedRange {
        let range = self.with_style(attributes, |style, attributes, label| {
            style.start_in(Call::current(), attributes.payload, label)
        });
        StartedRange { _range: range }
    }

    /// Marks an instant.
    #[inline]
    pub fn mark<'a>(&self, attributes: impl Into<Attributes<'a>>) {
        self.with_style(attributes, |style, attributes, label| {
            style.mark(attributes.payload, label)
        });
    }

    #[inline]
    fn with_style<'a, T>(
        &self,
        attributes: impl Into<Attributes<'a>>,
        emit: impl FnOnce(&Style, &Attributes<'a>, &Label<'_>) -> Option<T>,
    ) -> Option<T> {
        if !backend::may_be_attached() {
            return None;
        }
        let attributes = attributes.into();
        let Attributes { name, level, category, color, .. } = attributes;
        let style = Style::new(self.live()?, level, category, color);
        emit(&style, &attributes, &Label::Format(format_args!("{name}")))
    }

    pub(crate) fn live(self) -> Option<&'static LiveDomain> {
        LiveDomain::with_hash(self.name, self.hash)
    }
}

impl fmt::Debug for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Domain").field(&self.name).finish()
    }
}

/// Closes a range of [`Domain::push`] when it is dropped. It cannot leave its thread.
///
/// ```compile_fail,E0277
/// let range = nvtx_runtime::Domain::GLOBAL.push("read");
/// std::thread::spawn(move || drop(range));
/// ```
#[derive(Debug)]
#[must_use = "the range closes at once unless it is kept: `let _range = …`"]
pub struct PushedRange {
    _range: Option<Pushed>,
    _call: Option<OpenCall>,
}

/// Ends a range of [`Domain::start`] when it is dropped, on whichever thread.
#[derive(Debug)]
#[must_use = "the range ends at once unless it is kept: `let range = …`"]
pub struct StartedRange {
    _range: Option<Started>,
}

impl StartedRange {
    /// Ends the range, as dropping it does.
    #[inline]
    pub fn end(self) {}
}

//! The plain API: domains, and the guards of their ranges.

use std::fmt;

use nvtx_protocol::Payload;

use crate::attributes::Attributes;
use crate::call::Call;
use crate::cold_box::ColdDrop;
use crate::counter::Counter;
use crate::fields::{Shape, Title, Values};
use crate::filter::Level;
use crate::range::{Details, OpenCall, Style};
use crate::registry::{LiveDomain, Message, Started};
use crate::stack::{Hold, Pushed};
use crate::text::{Text, stable_hash};
use crate::{backend, links};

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
    /// Guards may be dropped in any order. Nsight then shows a range that outlives one below it in
    /// two pieces.
    #[inline]
    pub fn push<'a>(&self, attributes: impl Into<Attributes<'a>>) -> PushedRange {
        let (range, call) = self
            .with_style(attributes, |style, details| {
                Some(if style.opens_call() {
                    (None, style.call(details, Hold::Guard))
                } else {
                    (style.push(details, Hold::Guard), None)
                })
            })
            .unwrap_or_default();
        PushedRange { _range: range, _call: call }
    }

    /// Opens a range that may overlap others and end on any thread.
    #[inline]
    pub fn start<'a>(&self, attributes: impl Into<Attributes<'a>>) -> StartedRange {
        let range =
            self.with_style(attributes, |style, details| style.start_in(Call::current(), details));
        StartedRange { _range: range }
    }

    /// Marks an instant.
    #[inline]
    pub fn mark<'a>(&self, attributes: impl Into<Attributes<'a>>) {
        self.with_style(attributes, |style, details| style.mark(details));
    }

    /// Takes one sample of the counter `name`, at level `Info`.
    ///
    /// The tool keeps each name until the program ends, so there should not be millions.
    #[inline]
    pub fn counter(&self, name: &str, value: impl Into<Payload>) {
        if backend::may_be_attached()
            && let Some(domain) = self.live().filter(|domain| domain.shows(Level::Info))
            && let Some(counter) = Counter::named(domain, name, "")
        {
            counter.sample(Some(value.into()));
        }
    }

    #[inline]
    fn with_style<'a, T>(
        &self,
        attributes: impl Into<Attributes<'a>>,
        emit: impl FnOnce(&Style<'_>, Details<'_>) -> Option<T>,
    ) -> Option<T> {
        #[cold]
        #[inline(never)]
        fn attached<T>(
            domain: Domain,
            Attributes { name, payload, fields, level, category, color }: Attributes<'_>,
            emit: impl FnOnce(&Style<'_>, Details<'_>) -> Option<T>,
        ) -> Option<T> {
            let name = Text::new(name);
            let mut style = Style::new(domain.live()?, level, category, color)?;
            links::report_dropped();
            style.name = Message::Inline(&name);
            if fields.is_empty() || !style.is_shown() {
                return emit(&style, Details::plain(payload));
            }
            // What one shape has no room for follows the range.
            let mut all =
                fields.chunks(Shape::MAX_FIELDS).map(|fields| Values::of(Title::None, fields));
            let mut first = all.next()??;
            let mut rest = all.collect::<Option<Vec<_>>>()?;
            let details = Details { payload, values: Some(&mut first), more: &mut rest, key: None };
            emit(&style, details)
        }

        if backend::may_be_attached() { attached(*self, attributes.into(), emit) } else { None }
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
    _call: Option<ColdDrop<OpenCall>>,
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

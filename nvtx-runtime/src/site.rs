//! The static behind each annotation, which registers its name once and caches the answers.

use std::ptr;

use nvtx_protocol::abi::EventAttributes;

use crate::color::{self, Color};
use crate::counter::Counter;
use crate::domain::Domain;
use crate::fields::{Shape, Title};
use crate::filter::Level;
use crate::function_name::function_name;
use crate::range::{Details, Style};
use crate::registry::LiveDomain;
use crate::set::Set;
use crate::stack::{Hold, Pushed, Ticket};
use crate::text::Text;
use crate::{backend, cold, links};

/// Where a site's name comes from.
#[derive(Clone, Copy, Debug)]
pub enum Name {
    /// A literal.
    Text(&'static str),
    /// A format string, whose variables are the first fields.
    Template(&'static str),
    /// The enclosing function, given `type_name` for an item declared in it.
    Function(fn() -> &'static str),
    /// A constant that is given with each use, since it may depend on generics.
    Constant,
}

/// An annotation's constant arguments.
#[derive(Debug)]
#[allow(missing_docs, reason = "each field is the macros' argument of that name")]
pub struct Spec {
    pub name: Name,
    /// `module_path!()`, which begins with the default domain.
    pub module: &'static str,
    /// Its file and line.
    pub place: (&'static str, u32),
    pub domain: Option<Domain>,
    pub category: Option<&'static str>,
    pub color: Option<Color>,
    pub level: Level,
    pub has_payload: bool,
    /// The name of each slot, if the site has more values than a payload.
    pub slots: Option<&'static [&'static str]>,
    /// Whether it has `fields(…)`.
    pub has_fields: bool,
}

impl Spec {
    /// The domain that is written, or else that of the call, or else the crate's.
    pub(crate) fn domain_in(
        &self,
        call: Option<&'static LiveDomain>,
    ) -> Option<&'static LiveDomain> {
        match (self.domain, call) {
            (Some(domain), _) => domain.live(),
            (None, Some(domain)) => Some(domain),
            (None, None) => LiveDomain::named(self.module.split("::").next()?),
        }
    }
}

/// One annotation in the source.
#[derive(Debug)]
pub struct Site {
    spec: Spec,
    /// Usually one. A task has one for each domain that it is called from, and a generic function
    /// one for each constant that names it. That is too few to hash.
    bindings: Set<Binding>,
}

/// A site as the tool knows it.
#[derive(Debug)]
pub struct Binding {
    pub(crate) style: Style<'static>,
    /// The domain of the call that a task was wrapped in.
    pub(crate) call_domain: Option<&'static LiveDomain>,
    pub(crate) has_payload: bool,
    constant: Option<&'static str>,
    /// The style's constant attributes, encoded once.
    attributes: Option<EventAttributes>,
}

impl Site {
    /// A site that has not run yet.
    pub const fn new(spec: Spec) -> Self {
        Self { spec, bindings: Set::new() }
    }

    /// All that the plainest annotation does, in one call.
    #[inline]
    pub fn push(&'static self) -> Option<Pushed> {
        #[cold]
        #[inline(never)]
        fn attached(site: &'static Site) -> Option<Pushed> {
            let Binding { style, attributes, .. } = site.bind_in(None, None)?;
            // SAFETY: they are an encoded event, whose name is static.
            let push = |attributes| unsafe { Ticket::push_encoded(style.domain, attributes) };
            let pushed = attributes.as_ref().and_then(push).map(Pushed::new);
            pushed.or_else(|| style.push(Details::default(), Hold::Tight))
        }

        if backend::may_be_attached() { attached(self) } else { None }
    }

    /// The site's style, if a tool is attached. `constant` is its name, if a constant gives that.
    #[inline]
    pub fn bind(&'static self, constant: Option<&'static str>) -> Option<&'static Style<'static>> {
        #[cold]
        #[inline(never)]
        fn attached(
            site: &'static Site,
            constant: Option<&'static str>,
        ) -> Option<&'static Style<'static>> {
            Some(&site.bind_in(None, constant)?.style)
        }

        if backend::may_be_attached() { attached(self, constant) } else { None }
    }

    #[inline]
    pub(crate) fn bind_in(
        &'static self,
        call_domain: Option<&'static LiveDomain>,
        constant: Option<&'static str>,
    ) -> Option<&'static Binding> {
        self.find(call_domain, constant).or_else(|| self.register(call_domain, constant))
    }

    #[inline]
    fn find(
        &'static self,
        call_domain: Option<&'static LiveDomain>,
        constant: Option<&'static str>,
    ) -> Option<&'static Binding> {
        self.bindings.find(0, |binding| {
            binding.call_domain.map(ptr::from_ref) == call_domain.map(ptr::from_ref)
                && binding.constant == constant
        })
    }

    #[cold]
    #[inline(never)]
    fn register(
        &'static self,
        call_domain: Option<&'static LiveDomain>,
        constant: Option<&'static str>,
    ) -> Option<&'static Binding> {
        let spec = &self.spec;
        let domain = spec.domain_in(call_domain)?;
        let mut style = Style::new(domain, spec.level, spec.category, spec.color)?;
        // Working out a function's name allocates, which only a cold step may do: the allocator
        // could be this very site.
        let name = cold::once(
            || None,
            |_| match spec.name {
                Name::Text(text) | Name::Template(text) => Text::new(text),
                Name::Function(item_path) => Text::new(&function_name(item_path())),
                Name::Constant => Text::new(constant.unwrap_or_default()),
            },
        )?;
        if let Some(slots) = spec.slots.filter(|_| style.is_shown()) {
            let title = Title::Site(name.as_str(), spec.place);
            style.shape = Some(Shape::of(title, slots.iter().copied())?);
            style.keeps_payload = !spec.has_fields;
        }
        let create = |only: &cold::Exclusive| {
            if style.is_shown() && !matches!(spec.name, Name::Template(_)) {
                style.name_rgb = color::of_name(name.as_str().as_bytes());
                style.name = domain.register(name, Some(spec.place));
            }
            let (has_payload, attributes) = (spec.has_payload, style.constant_attributes());
            let binding = Binding { style, call_domain, has_payload, constant, attributes };
            self.bindings.insert(only, 0, binding)
        };
        let binding = cold::once(|| self.find(call_domain, constant), create);
        links::report_dropped();
        binding
    }
}

/// One `nvtx_counter!` in the source.
#[derive(Debug)]
pub struct CounterSite {
    spec: Spec,
    unit: &'static str,
    counters: Set<Named>,
}

/// A constant that names a counter, and the counter unless the filter hides it.
type Named = (&'static str, Option<&'static Counter>);

impl CounterSite {
    /// A site that has not run yet.
    pub const fn new(spec: Spec, unit: &'static str) -> Self {
        Self { spec, unit, counters: Set::new() }
    }

    /// The counter, if a tool is attached and the filter lets it through.
    #[inline]
    pub fn bind(&'static self, constant: Option<&'static str>) -> Option<&'static Counter> {
        #[cold]
        #[inline(never)]
        fn attached(
            site: &'static CounterSite,
            constant: Option<&'static str>,
        ) -> Option<&'static Counter> {
            let name = constant.unwrap_or_default();
            let find = || site.counters.find(0, |known| constant.is_none() || known.0 == name);
            find().or_else(|| site.register(name, find))?.1
        }

        if backend::may_be_attached() { attached(self, constant) } else { None }
    }

    #[cold]
    #[inline(never)]
    fn register(
        &'static self,
        constant: &'static str,
        find: impl Fn() -> Option<&'static Named>,
    ) -> Option<&'static Named> {
        let domain = self.spec.domain_in(None)?;
        let name = if let Name::Text(text) = self.spec.name { text } else { constant };
        let counter = Counter::named(domain, name, self.unit)?;
        let shown = domain.shows(self.spec.level).then_some(counter);
        cold::once(find, |only| self.counters.insert(only, 0, (constant, shown)))
    }
}

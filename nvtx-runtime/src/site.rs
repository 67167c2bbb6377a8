//! The static behind each annotation, which registers its name once and caches the answers.

use nvtx_protocol::abi::EventAttributes;

use crate::backend;
use crate::bindings::Bindings;
use crate::cold::Exclusive;
use crate::color::{self, Color};
use crate::domain::Domain;
use crate::fields::{Shape, Title};
use crate::filter::Level;
use crate::function_name::function_name;
use crate::links::Links;
use crate::range::{Details, Style};
use crate::registry::LiveDomain;
use crate::stack::{Hold, Pushed, Ticket};
use crate::text::Text;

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

    /// Working out a function's name allocates, which only a cold step may do: the allocator could be
    /// this very site.
    fn describe(&self, only: &Exclusive, constant: Option<&str>, style: &mut Style<'static>) {
        let name = match self.name {
            Name::Text(text) | Name::Template(text) => Text::new(text),
            Name::Function(item_path) => Text::new(&function_name(item_path())),
            Name::Constant => Text::new(constant.unwrap_or_default()),
        };
        if let Some(slots) = self.slots {
            let title = Title::Site(name.as_str(), self.place);
            style.shape = Shape::during(Some(only), title, slots.iter().copied());
            style.keeps_payload = self.has_payload && !self.has_fields;
        }
        if !matches!(self.name, Name::Template(_)) {
            style.name_rgb = color::of_name(name.as_str().as_bytes());
            style.name = style.domain.register(name, Some(self.place));
        }
    }
}

/// One annotation in the source.
#[derive(Debug)]
pub struct Site {
    spec: Spec,
    bindings: Bindings<Binding>,
}

/// A site as the tool knows it.
#[derive(Debug)]
pub struct Binding {
    pub(crate) style: Style<'static>,
    /// The domain of the call that a task was wrapped in.
    pub(crate) call_domain: Option<&'static LiveDomain>,
    pub(crate) has_payload: bool,
    /// The style's constant attributes, encoded once.
    attributes: Option<EventAttributes>,
}

impl Site {
    /// A site that has not run yet.
    pub const fn new(spec: Spec) -> Self {
        Self { spec, bindings: Bindings::new() }
    }

    /// All that the plainest annotation does, in one call.
    #[inline]
    pub fn push(&'static self) -> Option<Pushed> {
        #[cold]
        #[inline(never)]
        fn attached(site: &'static Site) -> Option<Pushed> {
            let Binding { style, attributes, .. } = site.bind_range(None)?;
            let push = |attributes| {
                // SAFETY: they are an encoded event, whose name is static.
                Ticket::push_by(style.domain, || unsafe { style.domain.push(attributes) })
            };
            let pushed = attributes.as_ref().and_then(push).map(Pushed::new);
            pushed.or_else(|| style.push(Details::default(), Hold::Tight))
        }

        if backend::may_be_attached() { attached(self) } else { None }
    }

    /// The site's style, if a tool is attached. `constant` is its name, if a constant gives that. The
    /// macros call this out of line.
    #[inline]
    pub fn bind(&'static self, constant: Option<&'static str>) -> Option<&'static Style<'static>> {
        Some(&self.bind_range(constant)?.style)
    }

    #[inline]
    fn bind_range(&'static self, constant: Option<&'static str>) -> Option<&'static Binding> {
        self.bindings.find(None, constant).or_else(|| self.register(None, constant, false))
    }

    #[inline]
    pub(crate) fn bind_task(
        &'static self,
        call_domain: Option<&'static LiveDomain>,
        constant: Option<&'static str>,
    ) -> Option<&'static Binding> {
        self.bindings
            .find(call_domain, constant)
            .or_else(|| self.register(call_domain, constant, true))
    }

    #[cold]
    #[inline(never)]
    fn register(
        &'static self,
        call_domain: Option<&'static LiveDomain>,
        constant: Option<&'static str>,
        is_task: bool,
    ) -> Option<&'static Binding> {
        let spec = &self.spec;
        let domain = spec.domain_in(call_domain)?;
        let mut style = Style::new(domain, spec.level, spec.category, spec.color)?;
        let links = if is_task || style.opens_call() { Some(Links::get()?) } else { None };
        self.bindings.add(call_domain, constant, |only| {
            if style.is_shown() {
                spec.describe(only, constant, &mut style);
                links.into_iter().for_each(|links| style.register_shortcut(only, links));
            }
            let (has_payload, attributes) = (spec.has_payload, style.constant_attributes());
            Binding { style, call_domain, has_payload, attributes }
        })
    }
}

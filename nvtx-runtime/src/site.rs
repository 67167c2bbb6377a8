//! The static behind each annotation, which registers its name once and caches the answers.

use std::ptr;

use nvtx_protocol::abi::EventAttributes;

use crate::color::{self, Color};
use crate::domain::Domain;
use crate::filter::Level;
use crate::function_name::function_name;
use crate::range::{Label, Registered, Style};
use crate::registry::{LiveDomain, Pushed};
use crate::set::Set;
use crate::text::Text;
use crate::{backend, cold};

/// Where a site's name comes from.
#[derive(Clone, Copy, Debug)]
pub enum Name {
    /// A literal.
    Text(&'static str),
    /// The enclosing function, given `type_name` for an item declared in it.
    Function(fn() -> &'static str),
    /// Given with each use: a constant, which may depend on generics, or interpolated.
    Given,
}

/// An annotation's constant arguments.
#[derive(Debug)]
#[allow(missing_docs, reason = "each field is the macros' argument of that name")]
pub struct Spec {
    pub name: Name,
    /// `module_path!()`, which begins with the default domain.
    pub module: &'static str,
    pub domain: Option<Domain>,
    pub category: Option<&'static str>,
    pub color: Option<Color>,
    pub level: Level,
    pub has_payload: bool,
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
    pub(crate) style: Style,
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
            match attributes {
                // SAFETY: they are an encoded event, whose name is registered and so has no text.
                Some(attributes) => Some(unsafe { style.domain.push_encoded(attributes) }),
                None => style.push(None, &Label::Own),
            }
        }

        if backend::may_be_attached() { attached(self) } else { None }
    }

    /// The site's style, if a tool is attached. `constant` is its name, if a constant gives that.
    #[inline]
    pub fn bind(&'static self, constant: Option<&'static str>) -> Option<&'static Style> {
        #[cold]
        #[inline(never)]
        fn attached(site: &'static Site, constant: Option<&'static str>) -> Option<&'static Style> {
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
        let domain = match (spec.domain, call_domain) {
            (Some(domain), _) => domain.live()?,
            (None, Some(domain)) => domain,
            (None, None) => LiveDomain::named(spec.module.split("::").next()?)?,
        };
        let mut style = Style::new(domain, spec.level, spec.category, spec.color);
        cold::once(
            || self.find(call_domain, constant),
            |only| {
                let name = match spec.name {
                    _ if !style.is_shown() => None,
                    Name::Text(text) => Some(Text::new(text)),
                    Name::Function(item_path) => Some(Text::new(&function_name(item_path()))),
                    Name::Given => constant.map(Text::new),
                };
                if let Some(name) = name {
                    let rgb = color::of_name(name.as_bytes());
                    style.name = Registered { handle: domain.register(&name), rgb };
                }
                let (has_payload, attributes) = (spec.has_payload, style.constant_attributes());
                let binding = Binding { style, call_domain, has_payload, constant, attributes };
                self.bindings.insert(only, 0, binding)
            },
        )
    }
}

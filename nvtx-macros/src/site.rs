//! The pieces of generated code that every annotation shares.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use crate::args::Args;
use crate::tokens::local;
use crate::value::{Domain, Name};

/// Whether annotations are compiled away.
pub(crate) const OFF: bool = cfg!(feature = "off");

/// Expressions for what varies between the ranges of one site, where they are not the default.
#[derive(Clone, Default)]
pub(crate) struct Values {
    pub payload: Option<TokenStream>,
    pub label: Option<TokenStream>,
}

impl Values {
    pub(crate) fn is_empty(&self) -> bool {
        self.payload.is_none() && self.label.is_none()
    }
}

/// Generates code for one annotation.
pub(crate) struct Site<'a> {
    pub args: &'a Args,
    /// The path to the runtime's hidden module.
    pub private: TokenStream,
    pub runtime: TokenStream,
}

impl<'a> Site<'a> {
    pub(crate) fn new(args: &'a Args) -> Self {
        let runtime = args.runtime.clone().unwrap_or_else(|| quote!(::nvtx_runtime));
        Self { args, private: quote!(#runtime::__private), runtime }
    }

    pub(crate) fn option(&self, value: Option<TokenStream>) -> TokenStream {
        let private = &self.private;
        value.map_or_else(|| quote!(#private::None), |value| quote!(#private::Some(#value)))
    }

    /// An expression for the runtime's `&'static Site`.
    pub(crate) fn reference(&self) -> TokenStream {
        let Self { args, private, runtime } = self;
        let (marker, name) = match &args.name {
            None => (
                quote!(
                    enum __NvtxHere {}
                ),
                quote!(Function(#private::type_name::<__NvtxHere>)),
            ),
            Some(Name::Text(text)) => (quote!(), quote!(Text(#text))),
            Some(Name::Interpolated(_) | Name::Constant(_)) => (quote!(), quote!(Given)),
        };
        let domain = self.option(args.domain.as_ref().map(|domain| match domain {
            Domain::Named(name) => quote!(#runtime::Domain::new(#name)),
            Domain::Path(path) => {
                // The `let` gives a path of another type a short error.
                let domain = local("domain");
                quote!({ let #domain: #runtime::Domain = #path; #domain })
            }
        }));
        let has_payload = args.payload.is_some();
        let category = self.option(args.category.clone());
        let color = self.option(args.color.map(|color| {
            let variant = color.variant();
            quote!(#runtime::Color::#variant)
        }));
        let level = args.level.as_ref().map_or_else(|| quote!(Info), |level| quote!(#level));
        quote!({
            #marker
            static __NVTX_SITE: #private::Site = #private::Site::new(#private::Spec {
                name: #private::Name::#name,
                module: #private::module_path!(),
                domain: #domain,
                category: #category,
                color: #color,
                level: #runtime::Level::#level,
                has_payload: #has_payload,
            });
            &__NVTX_SITE
        })
    }

    /// An expression for the name, if a constant gives it. A static could not name `Self`.
    pub(crate) fn constant(&self) -> TokenStream {
        self.option(match &self.args.name {
            Some(Name::Constant(constant)) => Some(quote!(const { #constant })),
            _ => None,
        })
    }

    pub(crate) fn values(&self) -> Values {
        let private = &self.private;
        let payload = self.args.payload.as_ref().map(|payload| {
            let span = Span::call_site().located_at(payload.span());
            let converted = quote_spanned!(span=> #private::Number::into_payload(#payload));
            quote!(#private::evaluate(|| #converted))
        });
        let label = match &self.args.name {
            Some(Name::Interpolated(format)) => {
                Some(quote!(#private::Label::Format(#private::format_args!(#format))))
            }
            _ => None,
        };
        Values { payload, label }
    }

    /// Calls `method(payload, &label, rest)` on what the option `subject` holds. The values are
    /// evaluated only if it is shown.
    pub(crate) fn call(
        &self,
        subject: &TokenStream,
        method: &TokenStream,
        values: Values,
        rest: &TokenStream,
    ) -> TokenStream {
        let (private, it) = (&self.private, local("it"));
        let arm = |Values { payload, label }| {
            let payload = payload.unwrap_or_else(|| quote!(#private::None));
            let label = label.unwrap_or_else(|| quote!(#private::Label::Own));
            quote!(#it.#method(#payload, &#label, #rest))
        };
        let shown = (!values.is_empty()).then(|| {
            let call = arm(values);
            quote!(#private::Some(#it) if #it.is_shown() => #call,)
        });
        let plain = arm(Values::default());
        quote!(match #subject {
            #shown
            #private::Some(#it) => #plain,
            #private::None => #private::None,
        })
    }

    /// An expression that calls `method` of the site's style, if a tool is attached.
    pub(crate) fn open(&self, method: &TokenStream, rest: &TokenStream) -> TokenStream {
        let (private, site, constant) = (&self.private, self.reference(), self.constant());
        self.call(&quote!(#private::Site::bind(#site, #constant)), method, self.values(), rest)
    }

    /// An expression for the guard of a pushed range.
    pub(crate) fn guard(&self) -> TokenStream {
        let is_plain =
            self.args.payload.is_none() && matches!(self.args.name, None | Some(Name::Text(_)));
        if self.args.opens_call() {
            self.open(&quote!(call), &quote!())
        } else if is_plain {
            let (private, site) = (&self.private, self.reference());
            quote!(#private::Site::push(#site))
        } else {
            self.open(&quote!(push), &quote!())
        }
    }

    /// A statement that checks the constant arguments and `values`, and compiles to nothing.
    pub(crate) fn check(&self, Values { payload, label }: Values) -> TokenStream {
        let (private, site, constant) = (&self.private, self.reference(), self.constant());
        let values = payload.into_iter().chain(label);
        quote!(if false {
            let _ = (#private::Site::bind(#site, #constant), #(#values,)*);
        })
    }
}

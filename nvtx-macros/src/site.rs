//! The pieces of generated code that every annotation shares.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use crate::args::Args;
use crate::fields::{Field, RESERVED};
use crate::template::Template;
use crate::tokens::{self, local};
use crate::value::{Domain, Name};

/// Whether annotations are compiled away.
pub(crate) const OFF: bool = cfg!(feature = "off");

/// Code for what varies between the ranges of one site, where it is not the default.
#[derive(Clone, Default)]
pub(crate) struct Values {
    /// An expression for an `Option<Payload>`.
    pub payload: Option<TokenStream>,
    /// The statements that build an interpolated name.
    pub name: Option<TokenStream>,
    /// A slot, and the statement that fills it.
    pub fields: Vec<(usize, TokenStream)>,
    /// Whether the range takes late values.
    pub is_keyed: bool,
}

impl Values {
    fn is_payload_at_most(&self) -> bool {
        self.name.is_none() && self.fields.is_empty() && !self.is_keyed
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.payload.is_none() && self.is_payload_at_most()
    }
}

/// The variable through which `nvtx_record!` finds its annotation. Unlike our others, it can be seen
/// from `span`, which is in the user's code. Its name is the message for when there is none.
pub(crate) fn annotation_variable(span: Span) -> Ident {
    Ident::new("__nvtx_record_needs_an_annotation_around_it", span)
}

/// Generates code for one annotation.
#[derive(Clone)]
pub(crate) struct Site<'a> {
    pub args: &'a Args,
    /// The path to the runtime's hidden module.
    pub private: TokenStream,
    pub runtime: TokenStream,
    /// Where the user's code may record late values, if it may.
    pub recorded_at: Option<Span>,
}

impl<'a> Site<'a> {
    pub(crate) fn new(args: &'a Args) -> Self {
        let runtime = args.runtime.clone().unwrap_or_else(|| quote!(::nvtx_runtime));
        Self { args, private: quote!(#runtime::__private), runtime, recorded_at: None }
    }

    /// A site that takes late values if `body` records any, or it declares some.
    pub(crate) fn around(args: &'a Args, body: TokenStream) -> Self {
        let declared = args.fields.as_ref().filter(|fields| fields.list.iter().any(Field::is_late));
        let recorded = tokens::find_word(body, &["nvtx_record"]).map(|word| word.span());
        let recorded_at = recorded.or(declared.map(|fields| fields.span)).filter(|_| !OFF);
        Self { recorded_at, ..Self::new(args) }
    }

    pub(crate) fn option(&self, value: Option<TokenStream>) -> TokenStream {
        let private = &self.private;
        value.map_or_else(|| quote!(#private::None), |value| quote!(#private::Some(#value)))
    }

    /// An expression for the runtime's `&'static Site`.
    pub(crate) fn reference(&self) -> TokenStream {
        self.in_static(&quote!(Site), &quote!())
    }

    /// An expression for a reference to a static of type `kind`, made of the spec and `rest`.
    pub(crate) fn in_static(&self, kind: &TokenStream, rest: &TokenStream) -> TokenStream {
        let Self { args, private, runtime, .. } = self;
        let marker = args.name.is_none().then(|| quote! { enum __NvtxHere {} });
        let name = match &args.name {
            None => quote!(Function(#private::type_name::<__NvtxHere>)),
            Some(Name::Text(text)) => quote!(Text(#text)),
            Some(Name::Interpolated(Template { written, .. })) => {
                // A copy, in which Clippy does not suspect a forgotten `format!`.
                let text = written.value();
                quote!(Template(#text))
            }
            Some(Name::Constant(_)) => quote!(Constant),
        };
        let domain = self.option(args.domain.as_ref().map(|domain| match domain {
            Domain::Named(name) => quote!(#runtime::Domain::new(#name)),
            Domain::Path(path) => {
                // The `let` gives a path of another type a short error.
                let domain = local("domain");
                quote!({ let #domain: #runtime::Domain = #path; #domain })
            }
        }));
        let (has_payload, has_fields) = (args.payload.is_some(), args.fields.is_some());
        let slots = self.slots();
        let slots =
            (!slots.is_empty() || self.recorded_at.is_some()).then(|| quote!(&[#(#slots),*]));
        let (slots, category) = (self.option(slots), self.option(args.category.clone()));
        let color = self.option(args.color.map(|color| {
            let variant = color.variant();
            quote!(#runtime::Color::#variant)
        }));
        let level = args.level.as_ref().map_or_else(|| quote!(Info), |level| quote!(#level));
        quote!({
            #marker
            static __NVTX_SITE: #private::#kind = #private::#kind::new(#private::Spec {
                name: #private::Name::#name,
                module: #private::module_path!(),
                place: (#private::file!(), #private::line!()),
                domain: #domain,
                category: #category,
                color: #color,
                level: #runtime::Level::#level,
                has_payload: #has_payload,
                slots: #slots,
                has_fields: #has_fields,
            }, #rest);
            &__NVTX_SITE
        })
    }

    /// The names of the template's variables, then of the fields. One whose name is taken has none.
    fn slots(&self) -> Vec<&'a str> {
        let fields = self.args.given_fields().map(|field| field.name.as_str());
        let mut slots = Vec::new();
        for part in self.args.template().into_iter().flat_map(|template| &template.parts) {
            let name = part.variable.as_str();
            let is_taken =
                fields.clone().chain(RESERVED).any(|other| other == name) || slots.contains(&name);
            slots.push(if is_taken { "" } else { name });
        }
        slots.extend(fields);
        slots
    }

    /// An expression for the name, if a constant gives it. A static could not name `Self`.
    pub(crate) fn constant(&self) -> TokenStream {
        self.option(match &self.args.name {
            Some(Name::Constant(constant)) => Some(quote!(const { #constant })),
            _ => None,
        })
    }

    pub(crate) fn values(&self) -> Values {
        let (private, values, template) = (&self.private, local("values"), self.args.template());
        let name = template.map(|template| {
            name_statements(
                template,
                |_, placeholder| quote!(#values.variable(#private::format_args!(#placeholder));),
            )
        });
        let slots = template.map_or(0, |template| template.parts.len())..;
        Values {
            payload: self.args.payload.as_ref().map(|payload| self.payload(payload)),
            name,
            fields: slots
                .zip(self.args.given_fields())
                .map(|(slot, field)| (slot, field.fill(slot)))
                .collect(),
            is_keyed: self.recorded_at.is_some(),
        }
    }

    /// An expression for the `Option<Payload>` that the user's expression gives.
    pub(crate) fn payload(&self, payload: &TokenStream) -> TokenStream {
        let (private, span) = (&self.private, Span::call_site().located_at(payload.span()));
        let converted = quote_spanned!(span=> #private::Number::into_payload(#payload));
        quote!(#private::evaluate(|| #converted))
    }

    /// Calls `method(details, rest)` on what the option `subject` holds. The values are evaluated
    /// only if it is shown.
    pub(crate) fn call(
        &self,
        subject: &TokenStream,
        method: &TokenStream,
        values: Values,
        rest: &TokenStream,
    ) -> TokenStream {
        let (private, it) = (&self.private, local("it"));
        let plain = |payload| quote!(#it.#method(#private::Details::plain(#payload), #rest));
        let shown = if values.is_payload_at_most() {
            values.payload.map(plain)
        } else {
            let [gathered, details, key] = ["values", "details", "key"].map(local);
            let payload = values.payload.map(|payload| quote!(#gathered.payload(#payload);));
            let (name, fields) = (values.name, values.fields.into_iter().map(|(_, fill)| fill));
            let keyed = values.is_keyed.then(|| quote!(.keyed(&mut #key)));
            Some(quote!(#it.style().gather(
                |#gathered| { #payload #name #(#fields)* },
                |#details| #it.#method(#details #keyed, #rest),
            )))
        };
        let shown =
            shown.map(|call| quote!(#private::Some(#it) if #it.style().is_shown() => #call,));
        let plain = plain(quote!(#private::None));
        quote!(match #subject {
            #shown
            #private::Some(#it) => #plain,
            #private::None => #private::None,
        })
    }

    /// `open`, a statement that uses the site's values, then what lets `nvtx_record!` find the range.
    pub(crate) fn recordable(&self, open: &TokenStream) -> TokenStream {
        let (declare, publish) = self.key_statements();
        quote!(#declare #open #publish)
    }

    /// What [`Self::recordable`] puts before and after.
    pub(crate) fn key_statements(&self) -> (TokenStream, TokenStream) {
        let Some(span) = self.recorded_at else { return Default::default() };
        let (private, key, annotation) = (&self.private, local("key"), annotation_variable(span));
        (
            quote!(let mut #key = #private::None;),
            quote!(let #annotation = #private::Key::token(#key);),
        )
    }

    /// An expression that calls `method` of the site's style, if a tool is attached. `rest` is constant.
    pub(crate) fn open(&self, method: &TokenStream, rest: &TokenStream) -> TokenStream {
        self.values_if_attached(&self.call_bound(method, rest))
    }

    /// The same without the test for a tool, and with any `rest`.
    pub(crate) fn call_bound(&self, method: &TokenStream, rest: &TokenStream) -> TokenStream {
        self.call(&self.bind(), method, self.values(), rest)
    }

    /// The expression `option`, out of line, and evaluated only if a tool may be attached.
    pub(crate) fn if_attached(&self, option: &TokenStream) -> TokenStream {
        let private = &self.private;
        quote!(#private::if_attached(|| #option))
    }

    /// The same for an expression that uses nothing but the site's values. If that is one variable, it is
    /// a number and is copied. A borrow would have it stored on the stack, also with no tool.
    pub(crate) fn values_if_attached(&self, option: &TokenStream) -> TokenStream {
        let payload = self.args.payload.clone().map(tokens::split).unwrap_or_default();
        let is_variable = matches!(payload[..], [TokenTree::Ident(_)]);
        let (private, copy) = (
            &self.private,
            (is_variable && self.values().is_payload_at_most()).then(|| quote!(move)),
        );
        quote!(#private::if_attached(#copy || #option))
    }

    fn bind(&self) -> TokenStream {
        let (private, site, constant) = (&self.private, self.reference(), self.constant());
        quote!(#private::Site::bind(#site, #constant))
    }

    /// An expression for the guard of a pushed range. `is_tight` says that nothing can suspend it.
    pub(crate) fn guard(&self, is_tight: bool) -> TokenStream {
        let private = &self.private;
        let hold =
            if is_tight { quote!(#private::Hold::Tight) } else { quote!(#private::Hold::Scope) };
        let is_plain =
            self.values().is_empty() && !matches!(self.args.name, Some(Name::Constant(_)));
        if self.args.opens_call() {
            self.open(&quote!(call), &hold)
        } else if is_plain && is_tight {
            let site = self.reference();
            quote!(#private::Site::push(#site))
        } else {
            self.open(&quote!(push), &hold)
        }
    }

    /// An expression for the tracker of an async range.
    pub(crate) fn track(&self) -> TokenStream {
        let polls = self.args.polls.is_some();
        self.open(&quote!(track), &quote!(#polls))
    }

    /// An expression for what a wrapped future does with its result.
    pub(crate) fn result_check(&self, checks_result: bool) -> TokenStream {
        let private = &self.private;
        if checks_result { quote!(#private::Checked) } else { quote!(#private::Unchecked) }
    }

    /// `code`, with its errors at the flag `err`.
    pub(crate) fn located_at_err(&self, code: TokenStream) -> TokenStream {
        tokens::located_at(code, self.args.err.unwrap_or_else(Span::call_site))
    }

    /// A statement that checks the constant arguments and `values`, and compiles to nothing.
    pub(crate) fn check(&self, values: Values) -> TokenStream {
        let mark = self.if_attached(&self.call(&self.bind(), &quote!(mark), values, &quote!()));
        quote!(if false { let _ = #mark; })
    }
}

/// The statements that build a name, with `variable` for each slot and placeholder.
pub(crate) fn name_statements(
    template: &Template,
    mut variable: impl FnMut(usize, &syn::LitStr) -> TokenStream,
) -> TokenStream {
    let values = local("values");
    let literal = |text: &str| (!text.is_empty()).then(|| quote!(#values.literal(#text);));
    let parts = template.parts.iter().enumerate().map(|(slot, part)| {
        let (literal, variable) = (literal(&part.literal), variable(slot, &part.placeholder));
        quote!(#literal #variable)
    });
    let end = literal(&template.end);
    quote!(#(#parts)* #end)
}

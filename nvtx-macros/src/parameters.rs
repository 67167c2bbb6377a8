//! Moves the parameters of a function or closure into an inner block or closure.
//!
//! Each is bound again in there, in order, as the compiler does, so that they drop when and as they
//! did. No lint is allowed on the way, since the user may have forbidden it.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Attribute, FnArg, Pat, PatIdent, PatType, Result, Token, Type};

use crate::fragment;
use crate::lints;
use crate::signature::Function;
use crate::site::Site;
use crate::tokens::{self, before, is_punct, is_word, local};

pub(crate) struct Rebinding<'a> {
    site: &'a Site<'a>,
    /// The statements before `track`, in a block that ends before the `.await`. A parameter that
    /// `track` borrows moves into that block, or the future would keep room for it.
    pub outside: TokenStream,
    /// The expression for the tracker, which may read the parameters.
    pub track: TokenStream,
    /// The statements that the inner block begins with.
    pub inside: TokenStream,
    /// Whether the signature has lost a pattern.
    renamed: bool,
}

impl<'a> Rebinding<'a> {
    pub(crate) fn new(site: &'a Site<'a>, track: TokenStream) -> Self {
        Self { site, outside: quote!(), track, inside: quote!(), renamed: false }
    }

    /// Moves every parameter of `function`, and declares them to suit.
    pub(crate) fn of(
        site: &'a Site<'a>,
        track: TokenStream,
        function: &mut Function,
    ) -> Result<Self> {
        let mut rebinding = Self::new(site, track);
        if let Some(parameters) = function.parameters() {
            *parameters = rebinding.parameters(parameters)?;
        }
        function.is_renamed = rebinding.renamed;
        Ok(rebinding)
    }

    fn parameters(&mut self, list: &Group) -> Result<Group> {
        let parse = |input: ParseStream<'_>| {
            let mut declared = Vec::new();
            while !input.is_empty() {
                let (parameter, written) = tokens::with_tokens(input, FnArg::parse)?;
                declared.push(match parameter {
                    FnArg::Typed(PatType { attrs, pat, ty, .. }) => {
                        self.parameter(declared.len(), &attrs, &pat, Some(&ty))
                    }
                    FnArg::Receiver(receiver) => {
                        // It cannot be bound again, but captured whole it drops last, as it should.
                        let (this, attributes) =
                            (receiver.self_token, for_statements(&receiver.attrs));
                        self.inside.extend(quote!(#attributes let _ = &#this;));
                        fragment::join(&written)
                    }
                });
                input.parse::<Option<Token![,]>>()?;
            }
            Ok(tokens::group(Delimiter::Parenthesis, quote!(#(#declared),*), list.span()))
        };
        parse.parse2(list.stream())
    }

    /// Moves one parameter, and returns how to declare it.
    pub(crate) fn parameter(
        &mut self,
        index: usize,
        attrs: &[Attribute],
        pat: &Pat,
        ty: Option<&Type>,
    ) -> TokenStream {
        let attributes = for_statements(attrs);
        let mut read = Vec::new();
        bindings(pat, &mut read);
        read.retain(|variable| self.site.args.reads(variable));

        let (name, value) = match plain_variable(pat) {
            Some(name) if read.is_empty() && name.to_string().starts_with('_') => {
                // Clippy must see neither a use of the user's `_name`, nor a `let` without effect.
                let (private, mut name) = (&self.site.private, name.clone());
                name.set_span(name.span().resolved_at(Span::mixed_site()));
                (name.clone(), quote!(#private::identity(#name)))
            }
            Some(name) => (name.clone(), quote!(#name)),
            None => {
                // The name that the compiler gives it.
                let whole = Ident::new(&format!("__arg{index}"), Span::mixed_site());
                self.inside.extend(quote!(#attributes let mut #whole = #whole;));
                if !read.is_empty() {
                    self.read_through(pat, &whole, &attributes);
                }
                self.renamed = true;
                (whole.clone(), quote!(#whole))
            }
        };
        if !read.is_empty() {
            self.outside.extend(quote!(#attributes let #name = #name;));
        }
        // One that only the annotation reads is not unused.
        self.inside.extend(quote!(#attributes let #pat = #value; #(#attributes let _ = #read;)*));

        let attrs = attrs.iter().map(expect_as_allow);
        let ty = ty.map(|ty| fragment::join(&tokens::split(quote!(: #ty))));
        quote!(#(#attrs)* #name #ty)
    }

    /// Lets the annotation read the bindings of `pattern` without moving them: a guard sees them
    /// before they move, and this one never lets them.
    fn read_through(&mut self, mut pattern: &Pat, whole: &Ident, attributes: &TokenStream) {
        let (private, track, found) = (&self.site.private, &self.track, local("found"));
        while let Pat::Paren(inner) = pattern {
            pattern = &inner.pat;
        }
        let mut all = Vec::new();
        bindings(pattern, &mut all);
        let pattern = without_mut(pattern.to_token_stream());
        self.track = quote!({
            let mut #found = #private::None;
            match #whole {
                #attributes
                #pattern if { #(let _ = #all;)* #found = #track; false } => #private::unreachable!(),
                _ => {}
            }
            #found
        });
    }
}

/// The variable, if that is all of the pattern. A word with a capital may be a unit struct.
fn plain_variable(pattern: &Pat) -> Option<&Ident> {
    let Pat::Ident(PatIdent { ident, by_ref: None, subpat: None, .. }) = pattern else {
        return None;
    };
    (!ident.to_string().starts_with(char::is_uppercase)).then_some(ident)
}

/// Those of a parameter's attributes that must also hold where it is bound again.
fn for_statements(attributes: &[Attribute]) -> TokenStream {
    let names = ["cfg", "cfg_attr", "allow", "expect", "warn", "deny"];
    let wanted = |attribute: &&Attribute| names.iter().any(|name| attribute.path().is_ident(name));
    attributes.iter().filter(wanted).map(expect_as_allow).collect()
}

fn expect_as_allow(attribute: &Attribute) -> TokenStream {
    let mut attribute = tokens::split(attribute.to_token_stream());
    lints::allow_all_expected(&mut attribute);
    fragment::join(&attribute)
}

/// The variables that `pattern` binds.
pub(crate) fn bindings(pattern: &Pat, found: &mut Vec<Ident>) {
    let inner: Vec<&Pat> = match pattern {
        Pat::Ident(binding) => {
            found.push(binding.ident.clone());
            binding.subpat.iter().map(|(_, inner)| &**inner).collect()
        }
        Pat::Or(cases) => cases.cases.first().into_iter().collect(),
        Pat::Paren(inner) => vec![&inner.pat],
        Pat::Reference(inner) => vec![&inner.pat],
        Pat::Slice(slice) => slice.elems.iter().collect(),
        Pat::Struct(fields) => fields.fields.iter().map(|field| &*field.pat).collect(),
        Pat::Tuple(tuple) => tuple.elems.iter().collect(),
        Pat::TupleStruct(tuple) => tuple.elems.iter().collect(),
        _ => Vec::new(),
    };
    inner.into_iter().for_each(|pattern| bindings(pattern, found));
}

/// The pattern with no mutable bindings. The `mut` of `&mut x` is part of its type, and stays.
fn without_mut(pattern: TokenStream) -> TokenStream {
    let all = tokens::split(pattern);
    let keep = |(at, token): (usize, &TokenTree)| match token {
        TokenTree::Group(group) => {
            Some(tokens::group(group.delimiter(), without_mut(group.stream()), group.span()).into())
        }
        _ if is_word(Some(token), "mut") && !is_punct(before(&all, at, 1), "&") => None,
        _ => Some(token.clone()),
    };
    all.iter().enumerate().filter_map(keep).collect()
}

//! `#[nvtx_range]` on an `async fn`.
//!
//! To see its polls, the body moves into an inner block under a wrapper. Each parameter is bound
//! again in there, in order, as the compiler does, so that they drop when and as they did.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Attribute, FnArg, Pat, PatType, Result, Token};

use crate::body::{Flow, Walker};
use crate::function::{Function, after};
use crate::site::Site;
use crate::tokens::{self, as_group, before, is_punct, is_word, local};

/// An expression for the tracker of an async range.
pub(crate) fn track(site: &Site<'_>) -> TokenStream {
    site.open(&quote!(track), &site.args.polls.is_some().into_token_stream())
}

/// An async block, given as its keywords and braces, that is about to be wrapped.
pub(crate) fn walk_block(walker: &mut Walker, block: &[TokenTree]) -> TokenStream {
    let walk = |token: &TokenTree| match token {
        TokenTree::Group(body) => walker.group(body, Flow::Tracked).into(),
        keyword => keyword.clone(),
    };
    block.iter().map(walk).collect()
}

/// The function's new statements. Its head is changed to suit them.
pub(crate) fn expand(site: &Site<'_>, function: &mut Function) -> Result<TokenStream> {
    let (private, tracker, witness) = (&site.private, local("tracker"), local("witness"));
    let mut rebinding = Rebinding { site, statements: quote!(), track: track(site) };
    let list = parameter_list(function);
    if let Some(TokenTree::Group(group)) = function.head.get_mut(list) {
        let parameters = Punctuated::<FnArg, Token![,]>::parse_terminated.parse2(group.stream())?;
        let parameters = parameters
            .into_iter()
            .enumerate()
            .map(|(index, parameter)| rebinding.parameter(index, parameter));
        *group = tokens::group(Delimiter::Parenthesis, quote!(#(#parameters),*), group.span());
    }
    let Rebinding { statements, track, .. } = rebinding;

    let mut walker = Walker::new();
    let body = walker.group(&function.body, Flow::Tracked);
    let call = walker.binding(&quote!(#private::CallToken::current()));
    let never_returns = is_punct(function.head.get(list + 3), "!");
    let allowance = never_returns.then(|| quote!(#[allow(unreachable_code)]));
    let give_type = quote!(#allowance if false { return #witness.get(); });
    let inner = after(&quote!(#give_type #statements #call), &body);
    Ok(quote! {
        let #witness = #private::Witness::NEW;
        #give_type
        let #tracker = #track;
        #private::Instrumented::new(#tracker, async move { #inner }).await
    })
}

/// Where in the head the parameters are: in the first parentheses outside the generics.
fn parameter_list(Function { head, keyword, .. }: &Function) -> usize {
    let mut depth = 0;
    let is_list = |&at: &usize| {
        depth += i32::from(is_punct(head.get(at), "<"));
        depth -= i32::from(is_punct(head.get(at), ">") && !is_punct(before(head, at, 1), "-"));
        depth == 0 && as_group(head.get(at), Delimiter::Parenthesis).is_some()
    };
    (*keyword..head.len()).find(is_list).unwrap_or(head.len())
}

struct Rebinding<'a> {
    site: &'a Site<'a>,
    /// What the inner block begins with.
    statements: TokenStream,
    /// The expression for the tracker, which may read the parameters.
    track: TokenStream,
}

impl Rebinding<'_> {
    /// Moves a parameter into the inner block, and returns how the signature declares it.
    fn parameter(&mut self, index: usize, parameter: FnArg) -> TokenStream {
        let PatType { attrs, pat, ty, .. } = match parameter {
            FnArg::Typed(typed) => typed,
            FnArg::Receiver(receiver) => {
                // It cannot be bound again, but captured whole it drops last, as it should.
                let (this, conditions) = (&receiver.self_token, only(&receiver.attrs, &["cfg"]));
                self.statements.extend(quote!(#conditions let _ = &#this;));
                return receiver.into_token_stream();
            }
        };
        let conditions = only(&attrs, &["cfg"]);
        let lints = only(&attrs, &["allow", "expect", "warn", "deny", "cfg_attr"]);
        let kept = attrs.iter().filter(|attribute| !attribute.path().is_ident("expect"));
        let mut read = Vec::new();
        bindings(&pat, &mut read);
        read.retain(|variable| self.site.args.reads(variable));

        let name = match &*pat {
            Pat::Ident(plain) if plain.by_ref.is_none() && plain.subpat.is_none() => {
                let name = &plain.ident;
                self.statements.extend(quote! {
                    #conditions #lints #[allow(clippy::used_underscore_binding)] let #pat = #name;
                });
                name.clone()
            }
            _ => {
                let whole = local(&format!("argument{index}"));
                self.statements.extend(quote! {
                    #conditions let mut #whole = #whole;
                    #conditions #lints let #pat = #whole;
                });
                if !read.is_empty() {
                    self.read_through(&pat, &whole);
                }
                whole
            }
        };
        // One that only the annotation reads is not unused.
        self.statements.extend(quote!(#(#conditions let _ = &#read;)*));
        quote!(#(#kept)* #name: #ty)
    }

    /// Lets the annotation read the bindings of `pattern` without moving them: a guard sees them
    /// before they move, and this one never lets them.
    fn read_through(&mut self, pattern: &Pat, whole: &Ident) {
        let (private, track, found) = (&self.site.private, &self.track, local("found"));
        let pattern = without_mut(pattern.to_token_stream());
        self.track = quote!({
            let mut #found = #private::None;
            match #whole {
                #[allow(unused_variables)]
                #pattern if { #found = #track; false } => #private::unreachable!(),
                _ => {}
            }
            #found
        });
    }
}

fn only(attributes: &[Attribute], names: &[&str]) -> TokenStream {
    let wanted = |attribute: &&Attribute| names.iter().any(|name| attribute.path().is_ident(name));
    attributes.iter().filter(wanted).map(ToTokens::to_token_stream).collect()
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

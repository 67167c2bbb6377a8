//! `#[nvtx_range]` on an `async fn`.
//!
//! To see its polls, the body moves into an inner block under a wrapper, and its parameters with it.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::Result;

use crate::body::{Flow, Walker};
use crate::function::{Function, after};
use crate::parameters::Rebinding;
use crate::site::Site;
use crate::syntax::{begins_closure, starts_of_last_statement};
use crate::tokens::{self, as_group, before, is_any_word, is_punct, is_word, local};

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

/// The function's new statements, and whether a parameter had to be renamed to suit them.
pub(crate) fn expand(site: &Site<'_>, function: &mut Function) -> Result<(TokenStream, bool)> {
    let (private, tracker) = (&site.private, local("tracker"));
    let list = parameter_list(function);
    let output = return_type(&function.head, list);
    if returns_opaque_closure(&output, &function.body) {
        return Ok((in_place(site, function), false));
    }

    let mut rebinding = Rebinding::new(site, track(site));
    if let Some(TokenTree::Group(parameters)) = function.head.get_mut(list) {
        *parameters = rebinding.parameters(parameters)?;
    }
    let Rebinding { outside, track, inside, renamed, .. } = rebinding;

    let mut walker = Walker::new();
    let body = walker.group(&function.body, Flow::Tracked);
    let call = walker.binding(&quote!(#private::CallToken::current()));
    // Nothing coerces to `!`, and returning one would be unreachable code.
    let (declare_type, inner) = if is_punct(output.first(), "!") {
        (quote!(), after(&quote!(#inside #call), &body))
    } else {
        with_outer_type(site, &quote!(#inside #call), &body)
    };
    let statements = quote! {
        #declare_type
        {
            #outside
            let #tracker = #track;
            #private::Instrumented::new(#tracker, async move { #inner })
        }
        .await
    };
    Ok((statements, renamed))
}

/// Gives an inner async block the return type of the function or closure around it. Returns the
/// statements to begin that with, and the block's: `statements`, then `body` as its value.
pub(crate) fn with_outer_type(
    site: &Site<'_>,
    statements: &TokenStream,
    body: &impl ToTokens,
) -> (TokenStream, TokenStream) {
    let (private, witness) = (&site.private, local("witness"));
    let give_type = quote!(if false { return *#witness.get(); });
    let body = after(&quote!(), body);
    // Clippy denies a block whose tail can be awaited, which a function's may be. The `if` keeps the
    // `return` reachable when the body diverges.
    let inner = quote!(#give_type #statements return if true #body else { *#witness.get() };);
    (quote!(let #witness = #private::Witness::NEW; #give_type), inner)
}

/// A range around the body where it stands. It has the right extent, but does not see the polls.
fn in_place(site: &Site<'_>, function: &Function) -> TokenStream {
    let (private, guard, mut walker) = (&site.private, local("guard"), Walker::new());
    let open = site.open(&quote!(async_scope), &quote!(false));
    let body = walker.group(&function.body, Flow::Untracked);
    let call = walker.binding(&quote!(#private::AsyncScope::token(&#guard)));
    after(&quote!(let #guard = #open; #call), &body)
}

/// A closure learns its signature from an `impl` type only in the function's own body.
fn returns_opaque_closure(output: &[TokenTree], body: &Group) -> bool {
    // Any trait may have `Fn` as a supertrait.
    let ends_in_closure = || {
        let statements = tokens::split(body.stream());
        starts_of_last_statement(&statements).any(|at| begins_closure(&statements[at..]))
    };
    names_opaque_closure(output) || is_word(output.first(), "impl") && ends_in_closure()
}

/// Whether `output` is `impl Fn(…)`, or a tuple with one.
fn names_opaque_closure(output: &[TokenTree]) -> bool {
    const TRAITS: [&str; 6] = ["Fn", "FnMut", "FnOnce", "AsyncFn", "AsyncFnMut", "AsyncFnOnce"];
    if let Some(tuple) = as_group(output.first(), Delimiter::Parenthesis) {
        let elements = tokens::split(tuple.stream());
        return elements.split(|token| is_punct(Some(token), ",")).any(names_opaque_closure);
    }
    is_word(output.first(), "impl")
        && outside_generics(output).any(|at| is_any_word(output.get(at), &TRAITS))
}

/// Where in the head the parameters are: in the first parentheses outside the generics.
fn parameter_list(Function { head, keyword, .. }: &Function) -> usize {
    let is_list = |&at: &usize| as_group(head.get(at), Delimiter::Parenthesis).is_some();
    outside_generics(head).filter(|at| at > keyword).find(is_list).unwrap_or(head.len())
}

fn return_type(head: &[TokenTree], parameter_list: usize) -> Vec<TokenTree> {
    let rest = head.iter().skip(parameter_list + 1);
    let written = rest.take_while(|token| !is_word(Some(token), "where")).skip("->".len());
    tokens::unwrap_fragment(written.cloned().collect())
}

/// The positions that are in no angle brackets.
fn outside_generics(tokens: &[TokenTree]) -> impl Iterator<Item = usize> {
    let mut depth = 0;
    (0..tokens.len()).filter(move |&at| {
        depth += i32::from(is_punct(tokens.get(at), "<"));
        depth -= i32::from(is_punct(tokens.get(at), ">") && !is_punct(before(tokens, at, 1), "-"));
        depth == 0
    })
}

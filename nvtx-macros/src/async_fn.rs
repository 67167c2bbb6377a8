//! `#[nvtx_range]` on an `async fn`.
//!
//! The body stays where it is if its `.await`s can be wrapped. Otherwise it moves into an inner
//! block, and its parameters with it, and that block is the one thing awaited.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;
use syn::{Error, Result};

use crate::block::{after, with_outer_type};
use crate::body::{Flow, Walker};
use crate::parameters::Rebinding;
use crate::signature::{Function, outside_generics};
use crate::site::Site;
use crate::syntax::{begins_closure, starts_of_last_statement};
use crate::tokens::{self, as_group, is_any_word, is_punct, is_word, local};
use crate::{awaits, fragment};

/// The function's new statements. `checks_result` says that `err` applies.
pub(crate) fn expand(
    site: &Site<'_>,
    function: &mut Function,
    checks_result: bool,
) -> Result<TokenStream> {
    let (private, mut walker) = (&site.private, Walker::new(site));
    let body = walker.group(&function.body, Flow::Tracked);
    let call = walker.binding(&quote!(#private::CallToken::current()));
    // A result is seen only from outside, since `?` returns it too.
    if !checks_result && let Some(wrapped) = awaits::wrap(private, &tokens::split(body.stream())) {
        let begin = site.recordable(&begin(site, &site.track()));
        return Ok(after(&quote!(#begin #call), &fragment::refill(&body, &wrapped)));
    }

    let output = function.output();
    if returns_opaque_closure(&output, &function.body) {
        let message = "`#[nvtx_range]` must move this body into an inner block, since a macro in it may \
                       hide an `.await`, and a closure in there cannot learn its signature from this \
                       type; put the macro in `async { … }.await`, or return a `Box<dyn Fn(…)>`";
        return Err(Error::new_spanned(fragment::join(&output), message));
    }
    let Rebinding { outside, track, inside, .. } = Rebinding::of(site, site.track(), function)?;
    let statements = quote!(#inside #call);
    // Nothing coerces to `!`, and returning one would be unreachable code.
    let (declare_type, inner) = if is_punct(output.first(), "!") {
        (quote!(), after(&statements, &body))
    } else {
        with_outer_type(private, &statements, &body)
    };
    let awaited =
        await_inner(site, &outside, &track, &quote!(async move { #inner }), checks_result);
    Ok(quote!(#declare_type #awaited))
}

/// The statement that begins the first poll of a body, given an expression for its tracker.
pub(crate) fn begin(site: &Site<'_>, track: &TokenStream) -> TokenStream {
    let (private, tracker) = (&site.private, local("tracker"));
    quote!(let mut #tracker = #private::Tracker::begun(#track);)
}

/// Statements that await `block` under the tracker that `track` gives after `outside`. The block is
/// made where it stays, since even unoptimised code then takes no room for it on the stack.
pub(crate) fn await_inner(
    site: &Site<'_>,
    outside: &TokenStream,
    track: &TokenStream,
    block: &TokenStream,
    checks_result: bool,
) -> TokenStream {
    let (private, (declare_key, publish_key)) = (&site.private, site.key_statements());
    let [tracker, future, result] = ["tracker", "future", "result"].map(local);
    let mut awaited = quote!(#private::awaited!(#future, #tracker).await);
    if checks_result {
        let check =
            site.located_at_err(quote!(#private::Tracker::check_result(&#tracker, &#result)));
        awaited = quote!(let #result = #awaited; #check; #result);
    }
    quote! {
        let mut #tracker;
        let mut #future = {
            #outside
            #declare_key
            #tracker = #track;
            #publish_key
            #block
        };
        #awaited
    }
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

/// Whether `output` is `impl Fn(…)` with parameters, or a tuple with one.
fn names_opaque_closure(output: &[TokenTree]) -> bool {
    const TRAITS: [&str; 6] = ["Fn", "FnMut", "FnOnce", "AsyncFn", "AsyncFnMut", "AsyncFnOnce"];
    if let Some(tuple) = as_group(output.first(), Delimiter::Parenthesis) {
        let elements = tokens::split(tuple.stream());
        return elements.split(|token| is_punct(Some(token), ",")).any(names_opaque_closure);
    }
    let has_parameters = |at| {
        as_group(output.get(at), Delimiter::Parenthesis)
            .is_some_and(|list| !list.stream().is_empty())
    };
    is_word(output.first(), "impl")
        && outside_generics(output)
            .any(|at| is_any_word(output.get(at), &TRAITS) && has_parameters(at + 1))
}

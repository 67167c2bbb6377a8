//! `#[nvtx_range]` on a function: chooses the form that suits it, and holds those of a plain one.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::spanned::Spanned;
use syn::{Error, Result};

use crate::args::Args;
use crate::block::{after, with_outer_type};
use crate::body::{Flow, Walker};
use crate::future_tail::{self, Tail};
use crate::parameters::Rebinding;
use crate::returned::{self, Returned};
use crate::signature::Function;
use crate::site::{OFF, Site};
use crate::tokens::local;
use crate::{async_fn, fragment};

/// `inherited` says that the arguments are those of its `impl` block, which apply where they can.
pub(crate) fn expand(mut function: Function, args: &Args, inherited: bool) -> Result<TokenStream> {
    let site = Site::around(args, function.body.stream());
    let written = function.with_statements(&function.body.stream());
    let output = function.output();
    let checks_result = args.err.is_some() && (!inherited || returned::names_result(&output));
    let returned =
        (!function.is_async && args.sync.is_none()).then(|| Returned::of(&function, args));
    let returned = returned.flatten();
    if !inherited {
        check_flags(args, &function, returned.is_some())?;
    }
    let statements = match returned {
        _ if OFF => after(&site.check(site.values()), &function.body),
        _ if function.is_async => async_fn::expand(&site, &mut function, checks_result)?,
        Some(Returned::Written(tail)) => written_future(&site, tail, checks_result),
        Some(Returned::Opaque) => other_future(&site, &mut function, false, checks_result)?,
        Some(Returned::Boxed) => other_future(&site, &mut function, true, checks_result)?,
        None if checks_result => checked(&site, &mut function)?,
        None => guarded(&site, &function, &output),
    };
    let annotated = function.with_statements(&statements);
    // Rustdoc is shown the signature as it was written.
    Ok(if function.is_renamed {
        quote!(#[cfg(doc)] #written #[cfg(not(doc))] #annotated)
    } else {
        annotated
    })
}

fn check_flags(args: &Args, function: &Function, returns_future: bool) -> Result<()> {
    let (span, message) = match (args.polls, args.sync, args.err) {
        (Some(polls), ..) if !function.is_async && !returns_future => (
            polls,
            "`polls` is for an `async fn`, or a function that returns a future; put `#[nvtx_range]` \
             above any attribute that makes an `async fn` a plain one",
        ),
        (_, Some(sync), _) if function.is_async => {
            (sync, "`sync` is for a plain function that returns a future; leave it out")
        }
        (.., Some(err)) if function.output().is_empty() => {
            (err, "`err` is for a function that returns a `Result`; leave it out")
        }
        _ => return Ok(()),
    };
    Err(Error::new(span, message))
}

fn guarded(site: &Site<'_>, function: &Function, output: &[TokenTree]) -> TokenStream {
    let (private, guard, open) = (&site.private, local("guard"), site.guard(true));
    let mut walker = Walker::new(site);
    let body = walker.group(&function.body, Flow::Sync);
    let call = walker.binding(&quote!(#private::CallToken::current()));
    let open = site.recordable(&quote!(let #guard = #open;));
    let refusal = returned::refuse_future(private, output).filter(|_| site.args.sync.is_none());
    after(&quote!(#refusal #open #call), &body)
}

fn written_future(site: &Site<'_>, tail: Tail, checks_result: bool) -> TokenStream {
    future_tail::expand(site, &site.track(), tail, &site.result_check(checks_result))
}

/// A body that has moved into a closure, so that every way out of it leads past our code.
struct Moved {
    /// The statements that come first.
    before: TokenStream,
    /// The expression for the guard or tracker.
    open: TokenStream,
    walker: Walker,
    /// The expression that runs the body.
    run: TokenStream,
}

impl Moved {
    /// `keeps_type` says that the closure returns what the function does.
    fn new(
        site: &Site<'_>,
        function: &mut Function,
        open: TokenStream,
        keeps_type: bool,
    ) -> Result<Self> {
        if let Some(attribute) = function.track_caller() {
            let message = if site.args.err.is_some() {
                "`err` moves this body into a closure, which `#[track_caller]` does not reach; leave out `err`"
            } else {
                "to cover the future that this returns, its body moves into a closure, which \
                 `#[track_caller]` does not reach; end in an async block, or add the flag `sync`"
            };
            return Err(Error::new(attribute.span(), message));
        }
        let (private, mut walker) = (&site.private, Walker::new(site));
        let body = walker.group(&function.body, Flow::Sync);
        let Rebinding { track: open, inside, .. } = Rebinding::of(site, open, function)?;
        let (before, inner) = if keeps_type {
            with_outer_type(private, &inside, &body)
        } else {
            (quote!(), after(&inside, &body))
        };
        Ok(Self { before, open, walker, run: quote!(#private::run_once(move || { #inner })) })
    }
}

/// A function with `err`.
fn checked(site: &Site<'_>, function: &mut Function) -> Result<TokenStream> {
    let Moved { before, open, walker, run } = Moved::new(site, function, site.guard(true), true)?;
    let (private, [guard, result]) = (&site.private, ["guard", "result"].map(local));
    let open = site.recordable(&quote!(let #guard = #open;));
    let call = walker.binding(&quote!(#private::CallToken::current()));
    let check = site.located_at_err(quote!(#private::check_result(&#guard, &#result)));
    Ok(quote!(#before #open #call let #result = #run; #check; #result))
}

/// A function whose future is not, or not always, the async block that it ends in.
fn other_future(
    site: &Site<'_>,
    function: &mut Function,
    is_boxed: bool,
    checks_result: bool,
) -> Result<TokenStream> {
    let Moved { before, open, walker, run } = Moved::new(site, function, site.track(), is_boxed)?;
    let boxed_at = is_boxed.then(|| fragment::join(&function.output()).span());
    let wrap = returned::wrap(site, &open, &walker, &run, boxed_at, checks_result);
    Ok(quote!(#before #wrap))
}

//! `nvtx_scope!` and `nvtx_mark!`.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::{Error, Result};

use crate::args::{Args, Target};
use crate::body::{Context, Flow};
use crate::site::{OFF, Site};
use crate::tokens::local;

fn parse(input: TokenStream, target: Target) -> Result<(Context, Args)> {
    let parse = |input: ParseStream<'_>| Ok((input.parse()?, Args::parse(input, target)?));
    let (context, args) = parse.parse2(input)?;
    if args.name.is_none() {
        return Err(Error::new(Span::call_site(), "expected a name first, such as \"step\""));
    }
    Ok((context, args))
}

pub(crate) fn scope(input: TokenStream) -> Result<TokenStream> {
    let (context, args) = parse(input, Target::Scope)?;
    let site = Site::new(&args);
    if OFF {
        // A `let` here too, so that it is refused in the same places.
        let check = site.check(site.values());
        return Ok(quote!(let () = #check;));
    }
    let (private, guard) = (&site.private, local("guard"));
    let (open, token) = match context.flow {
        Flow::Sync => (site.guard(), quote!(#private::CallToken::current())),
        flow => {
            let tracked = (flow == Flow::Tracked).into_token_stream();
            (
                site.open(&quote!(async_scope), &tracked),
                quote!(#private::AsyncScope::token(&#guard)),
            )
        }
    };
    // The tasks written after it belong to its call rather than the function's.
    let call = context.call.filter(|_| args.opens_call()).map(|call| quote!(let #call = #token;));
    Ok(quote!(let #guard = #open; #call))
}

pub(crate) fn mark(input: TokenStream) -> Result<TokenStream> {
    let (_, args) = parse(input, Target::Mark)?;
    let site = Site::new(&args);
    if OFF {
        return Ok(site.check(site.values()));
    }
    let emit = site.open(&quote!(mark), &quote!());
    Ok(quote!({ let _ = #emit; }))
}

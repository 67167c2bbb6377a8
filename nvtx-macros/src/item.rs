//! `#[nvtx_range]`: finds out what it is on.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{Error, Result, Token};

use crate::args::{Args, Target};
use crate::fragment;
use crate::signature::Function;
use crate::site::Site;
use crate::syntax::{final_async_block, is_qualifier};
use crate::tokens::{self, as_group, is_word};
use crate::{function, impl_block, lints};

/// An error comes with the item as it was, so that it is the only one.
pub(crate) fn expand(args: TokenStream, item: TokenStream) -> TokenStream {
    try_expand(args, item.clone()).unwrap_or_else(|error| {
        let error = error.into_compile_error();
        quote!(#error #item)
    })
}

fn try_expand(args: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let mut tokens = tokens::unwrap_fragment(tokens::split(item));
    impl_block::remove_inherited_attribute(&mut tokens);
    let first = tokens::end_of_attributes(&tokens);
    let keyword = first + tokens[first..].iter().take_while(|token| is_qualifier(token)).count();

    if is_word(tokens.get(keyword), "impl") {
        let parse = |input: ParseStream<'_>| Args::parse(input, Target::ImplBlock);
        lints::allow_silenced(&mut tokens[..first]);
        return Ok(impl_block::expand(&parse.parse2(args.clone())?, &args, tokens));
    }
    if !is_word(tokens.get(keyword), "fn") {
        let message = "`#[nvtx_range]` goes on a function, a method or an `impl` block";
        return Err(Error::new(Span::call_site(), message));
    }

    let written = args.clone();
    let parse = |input: ParseStream<'_>| {
        let has_waited = input.parse::<Option<Token![^]>>()?.is_some();
        let inherited = input.parse::<Option<Token![@]>>()?.is_some();
        Ok((has_waited, inherited, Args::parse(input, Target::Function)?))
    };
    let (has_waited, inherited, args) = parse.parse2(args)?;
    if args.skip {
        return Ok(fragment::join(&tokens));
    }
    let qualifier = |word| tokens[first..keyword].iter().find(|token| is_word(Some(token), word));
    if let Some(token) = qualifier("const") {
        let message = "`#[nvtx_range]` cannot go on a `const fn`, which may run at compile time";
        return Err(Error::new(token.span(), message));
    }
    let is_async = qualifier("async").is_some();
    let is_instrumented = !has_waited && tokens[..first].iter().any(is_instrument);
    if is_instrumented && (is_async || ends_in_future_for_instrument(&tokens)) {
        // It reads the parameters' patterns and the final async block, which ours replaces, so it
        // goes first. Only once: if it is not in scope, it never expands.
        let runtime = Site::new(&args).runtime;
        tokens.splice(first..first, quote!(#[#runtime::nvtx_range(^ #written)]));
        return Ok(fragment::join(&tokens));
    }
    function::expand(Function::new(tokens, keyword, is_async)?, &args, inherited)
}

/// Whether `token` is the brackets of `tracing`'s attribute.
fn is_instrument(token: &TokenTree) -> bool {
    as_group(Some(token), Delimiter::Bracket).is_some_and(|attribute| {
        tokens::split(attribute.stream()).iter().any(|token| is_word(Some(token), "instrument"))
    })
}

/// Whether the function ends in one of the two forms whose future `#[instrument]` enters its span in:
/// an async block, bare or in `Box::pin(…)`. It would hide any other form from us.
fn ends_in_future_for_instrument(function: &[TokenTree]) -> bool {
    let body = tokens::unwrap_fragment(function[function.len() - 1..].to_vec());
    let Some(body) = as_group(body.first(), Delimiter::Brace) else { return false };
    let statements = tokens::split(body.stream());
    match as_group(statements.last(), Delimiter::Parenthesis) {
        Some(arguments) => {
            is_word(tokens::before(&statements, statements.len(), 2), "pin")
                && final_async_block(&tokens::split(arguments.stream())).is_some()
        }
        None => final_async_block(&statements).is_some(),
    }
}

//! A function or closure that ends in an async block: bare, in `Box::pin(…)` or before `.boxed()`. Its range
//! covers that future, and not its making.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;

use crate::async_fn;
use crate::body::{Flow, Walker};
use crate::function::after;
use crate::site::Site;
use crate::syntax::{is_async_block, starts_of_last_statement};
use crate::tokens::{self, as_group, before, is_any_word, is_punct, is_word, local};

/// The new statements; `None` if `body` ends in something else. `track` gives the tracker.
pub(crate) fn expand(site: &Site<'_>, track: &TokenStream, body: &Group) -> Option<TokenStream> {
    let (private, tracker, mut walker) = (&site.private, local("tracker"), Walker::new());
    let mut wrap = |block: &[TokenTree]| {
        let future = async_fn::walk_block(&mut walker, block);
        quote!(#private::Instrumented::new(#tracker, #future))
    };
    let mut statements = tokens::split(body.stream());
    let (start, tail) = starts_of_last_statement(&statements)
        .find_map(|start| Some((start, wrap_statement(&statements[start..], &mut wrap)?)))?;
    statements.truncate(start);
    walker.tokens(&mut statements, Flow::Sync);
    statements.extend(tail);

    let call = walker.binding(&quote!(#private::Tracker::token(&#tracker)));
    Some(after(&quote!(let #tracker = #track; #call), &tokens::refill(body, &statements)))
}

type Wrap<'a> = dyn FnMut(&[TokenTree]) -> TokenStream + 'a;

fn wrap_statement(tokens: &[TokenTree], wrap: &mut Wrap<'_>) -> Option<Vec<TokenTree>> {
    if !is_word(tokens.first(), "return") {
        return wrap_expression(tokens, wrap);
    }
    let end = tokens.len() - usize::from(is_punct(tokens.last(), ";"));
    Some([&tokens[..1], &wrap_expression(&tokens[1..end], wrap)?, &tokens[end..]].concat())
}

fn wrap_expression(tokens: &[TokenTree], wrap: &mut Wrap<'_>) -> Option<Vec<TokenTree>> {
    let tokens = tokens::unwrap_fragment(tokens.to_vec());
    let at = tokens.iter().position(|token| matches!(token, TokenTree::Group(_)))?;
    let (head, rest) = (&tokens[..=at], &tokens[at + 1..]);
    let is_boxed = is_any_word(rest.get(1), &["boxed", "boxed_local"]) && rest.len() == 3;
    let is_cast = is_word(rest.first(), "as") && !is_punct(rest.last(), ";");
    if !(rest.is_empty() || is_boxed || is_cast) {
        return None;
    }
    if is_async_block(head) {
        return Some([&tokens::split(wrap(head)), rest].concat());
    }

    let (path, arguments) = (&tokens[..at], as_group(tokens.get(at), Delimiter::Parenthesis)?);
    let is_path =
        path.iter().all(|token| matches!(token, TokenTree::Ident(_)) || is_punct(Some(token), ":"));
    if !(is_path && is_word(before(path, at, 1), "pin") && is_word(before(path, at, 4), "Box")) {
        return None;
    }
    let inner = tokens::split(arguments.stream());
    let end = inner.len() - usize::from(is_punct(inner.last(), ","));
    let arguments = tokens::refill(arguments, &wrap_expression(&inner[..end], wrap)?);
    Some([path, &[arguments.into()], rest].concat())
}

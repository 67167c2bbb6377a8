//! A function or closure whose future is an async block that is written in it. Its range covers that
//! future, and not its making.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;

use crate::block::after;
use crate::body::{Flow, Walker};
use crate::fragment;
use crate::site::Site;
use crate::syntax::{is_async_block, starts_of_last_statement};
use crate::tokens::{self, as_group, before, is_any_word, is_punct, is_word, local};

/// A body, and the statement in it that holds the block.
pub(crate) struct Tail {
    body: Group,
    pub before: Vec<TokenTree>,
    /// The block: bare, in `Box::pin(…)` or before `.boxed()`.
    future: Vec<TokenTree>,
    after: Vec<TokenTree>,
}

impl Tail {
    /// `None` if `body` ends in something else.
    pub(crate) fn of(body: &Group) -> Option<Self> {
        let all = tokens::split(body.stream());
        starts_of_last_statement(&all).find_map(|start| {
            let is_returned = is_word(all.get(start), "return");
            let end = all.len() - usize::from(is_returned && is_punct(all.last(), ";"));
            Self::at(body, &all, start + usize::from(is_returned), end)
        })
    }

    /// For a body that begins with `let … = async {…};` and blocks on that, as `#[tokio::main]` makes it.
    pub(crate) fn blocked_on(body: &Group) -> Option<Self> {
        let all = tokens::split(body.stream());
        let end = all.iter().position(|token| is_punct(Some(token), ";"))?;
        tokens::find_word(all[end..].iter().cloned().collect(), &["block_on"])?;
        Self::at(body, &all, 3, end).filter(|_| is_word(all.first(), "let"))
    }

    fn at(body: &Group, all: &[TokenTree], start: usize, end: usize) -> Option<Self> {
        let future = all.get(start..end)?.to_vec();
        wrap(&future, &mut |_| quote!())?;
        Some(Self {
            body: body.clone(),
            before: all[..start].to_vec(),
            future,
            after: all[end..].to_vec(),
        })
    }

    /// Whether the body can also end before the block, with a `return`.
    pub(crate) fn returns_early(&self) -> bool {
        let others = self.before.iter().rev().skip_while(|token| is_word(Some(token), "return"));
        tokens::find_word(others.cloned().collect(), &["return"]).is_some()
    }

    pub(crate) fn is_bare(&self) -> bool {
        is_async_block(&tokens::unwrap_fragment(self.future.clone()))
    }
}

/// The new statements. `track` gives the tracker, and `check` says what it does with the result.
pub(crate) fn expand(
    site: &Site<'_>,
    track: &TokenStream,
    mut tail: Tail,
    check: &TokenStream,
) -> TokenStream {
    let (private, tracker, mut walker) = (&site.private, local("tracker"), Walker::new(site));
    let future = wrap(&tail.future, &mut |block| {
        let future = walker.wrapped_block(block);
        quote!(#private::Instrumented::new(#tracker, #check, #future))
    });
    walker.tokens(&mut tail.before, Flow::Sync);
    let making = local("making");
    let making = (!tail.before.is_empty())
        .then(|| quote!(let #making = #private::Tracker::while_making(&#tracker);));
    let statements = [tail.before, future.unwrap_or(tail.future), tail.after].concat();

    let call = walker.binding(&quote!(#private::Tracker::token(&#tracker)));
    let track = site.recordable(&quote!(let #tracker = #track;));
    after(&quote!(#track #call #making), &fragment::refill(&tail.body, &statements))
}

fn wrap(
    tokens: &[TokenTree],
    wrap_block: &mut dyn FnMut(&[TokenTree]) -> TokenStream,
) -> Option<Vec<TokenTree>> {
    let tokens = tokens::unwrap_fragment(tokens.to_vec());
    let at = tokens.iter().position(|token| matches!(token, TokenTree::Group(_)))?;
    let (head, rest) = (&tokens[..=at], &tokens[at + 1..]);
    let is_boxed = is_any_word(rest.get(1), &["boxed", "boxed_local"]) && rest.len() == 3;
    let is_cast = is_word(rest.first(), "as") && !is_punct(rest.last(), ";");
    if !(rest.is_empty() || is_boxed || is_cast) {
        return None;
    }
    if is_async_block(head) {
        return Some([&tokens::split(wrap_block(head)), rest].concat());
    }

    let (path, arguments) = (&tokens[..at], as_group(tokens.get(at), Delimiter::Parenthesis)?);
    let is_path =
        path.iter().all(|token| matches!(token, TokenTree::Ident(_)) || is_punct(Some(token), ":"));
    if !(is_path && is_word(before(path, at, 1), "pin") && is_word(before(path, at, 4), "Box")) {
        return None;
    }
    let inner = tokens::split(arguments.stream());
    let end = inner.len() - usize::from(is_punct(inner.last(), ","));
    let arguments = fragment::refill(arguments, &wrap(&inner[..end], wrap_block)?);
    Some([path, &[arguments.into()], rest].concat())
}

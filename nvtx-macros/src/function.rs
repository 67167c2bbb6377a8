//! `#[nvtx_range]` on a function.

use std::ops::Range;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Error, Result};

use crate::args::Args;
use crate::async_fn;
use crate::body::{self, Flow, Walker};
use crate::site::{OFF, Site};
use crate::tokens::{self, as_group, before, is_any_word, is_punct, is_word, local};

pub(crate) struct Function {
    /// All before the body.
    pub head: Vec<TokenTree>,
    /// Where `fn` is in the head.
    pub keyword: usize,
    /// Without its inner attributes.
    pub body: Group,
    inner_attributes: TokenStream,
    is_async: bool,
}

impl Function {
    pub(crate) fn new(mut head: Vec<TokenTree>, keyword: usize, is_async: bool) -> Result<Self> {
        let last = tokens::unwrap_fragment(head.split_off(head.len() - 1));
        let Some(mut body) = as_group(last.first(), Delimiter::Brace).cloned() else {
            let message =
                "`#[nvtx_range]` needs a function with a body; put it on the implementation";
            return Err(Error::new_spanned(tokens::join(&last), message));
        };
        let statements = tokens::split(body.stream());
        let is_inner =
            |three: &&[TokenTree]| is_punct(three.first(), "#") && is_punct(three.get(1), "!");
        let (attributes, rest) =
            statements.split_at(3 * statements.chunks_exact(3).take_while(is_inner).count());
        if !attributes.is_empty() {
            body = tokens::refill(&body, rest);
        }
        Ok(Self { head, keyword, body, inner_attributes: tokens::join(attributes), is_async })
    }

    /// `inherited` says that the arguments are those of its `impl` block.
    pub(crate) fn expand(mut self, args: &Args, inherited: bool) -> Result<TokenStream> {
        let site = Site::new(args);
        let future = FutureTail::find(&self.body).filter(|_| !self.is_async);
        if let Some(polls) = args.polls.filter(|_| !inherited && !self.is_async && future.is_none())
        {
            let message = "`polls` is for an `async fn`, or a function that ends in an async block";
            return Err(Error::new(polls, message));
        }
        let statements = if OFF {
            after(&site.check(site.values()), &self.body)
        } else if self.is_async {
            async_fn::expand(&site, &mut self)?
        } else if let Some(future) = future {
            future.expand(&site, &self.body)
        } else {
            self.guarded(&site)
        };
        let (head, inner_attributes) = (tokens::join(&self.head), &self.inner_attributes);
        // With the user's span, lints and rustdoc still take the function for the user's.
        let body = tokens::group(
            Delimiter::Brace,
            quote!(#inner_attributes #statements),
            self.body.span(),
        );
        Ok(quote!(#head #body))
    }

    fn guarded(&self, site: &Site<'_>) -> TokenStream {
        let (private, guard, open) = (&site.private, local("guard"), site.guard());
        let mut walker = Walker::new();
        let body = walker.group(&self.body, Flow::Sync);
        let call = walker.binding(&quote!(#private::CallToken::current()));
        after(&quote!(let #guard = #open; #call), &body)
    }
}

/// `statements`, then `body` as the value.
///
/// As a match arm, the body keeps its own braces and edition without tripping `unused_braces`, its
/// items still come before any statement, and its temporaries drop before what `statements` declare.
pub(crate) fn after(statements: &TokenStream, body: &impl ToTokens) -> TokenStream {
    quote!(#statements match () { () => #body })
}

/// The async block that a function ends in: bare, in `Box::pin(…)` or before `.boxed()`.
struct FutureTail {
    statements: Vec<TokenTree>,
    /// The block's tokens; in the last statement's parentheses if `pinned`.
    block: Range<usize>,
    pinned: bool,
}

impl FutureTail {
    fn find(body: &Group) -> Option<Self> {
        let statements = tokens::split(body.stream());
        let len = statements.len();
        let last_but = |distance| before(&statements, len, distance);
        let arguments = as_group(last_but(1), Delimiter::Parenthesis);
        if let Some(arguments) =
            arguments.filter(|_| is_word(last_but(2), "pin") && is_word(last_but(5), "Box"))
        {
            let inner = tokens::split(arguments.stream());
            let end = inner.len() - usize::from(is_punct(inner.last(), ","));
            let block = async_block_ending_at(&inner, end).filter(|block| block.start == 0)?;
            return Some(Self { statements, block, pinned: true });
        }
        let is_boxed = arguments.is_some() && is_any_word(last_but(2), &["boxed", "boxed_local"]);
        let block =
            async_block_ending_at(&statements, len.checked_sub(if is_boxed { 3 } else { 0 })?)?;
        let previous = before(&statements, block.start, 1);
        let begins_statement = previous.is_none()
            || is_punct(previous, ";")
            || as_group(previous, Delimiter::Brace).is_some();
        begins_statement.then_some(Self { statements, block, pinned: false })
    }

    fn expand(mut self, site: &Site<'_>, body: &Group) -> TokenStream {
        let (private, tracker, mut walker) = (&site.private, local("tracker"), Walker::new());
        let leading = if self.pinned { self.statements.len() - 1 } else { self.block.start };
        walker.tokens(&mut self.statements[..leading], Flow::Sync);

        let mut wrap = |tokens: &mut Vec<TokenTree>| {
            let future = async_fn::walk_block(&mut walker, &tokens[self.block.clone()]);
            let wrapped = quote!(#private::Instrumented::new(#tracker, #future));
            tokens.splice(self.block.clone(), wrapped);
        };
        match self.statements.last_mut() {
            Some(TokenTree::Group(arguments)) if self.pinned => {
                let mut inner = tokens::split(arguments.stream());
                wrap(&mut inner);
                *arguments = tokens::refill(arguments, &inner);
            }
            _ => wrap(&mut self.statements),
        }

        let track = async_fn::track(site);
        let call = walker.binding(&quote!(#private::Tracker::token(&#tracker)));
        after(&quote!(let #tracker = #track; #call), &tokens::refill(body, &self.statements))
    }
}

pub(crate) fn async_block_ending_at(tokens: &[TokenTree], end: usize) -> Option<Range<usize>> {
    as_group(before(tokens, end, 1), Delimiter::Brace)?;
    Some(end - 1 - body::async_keywords_before(tokens, end - 1)?..end)
}

//! `#[nvtx_range]` on a function.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Error, Lifetime, Result};

use crate::args::Args;
use crate::body::{Flow, Walker};
use crate::site::{OFF, Site};
use crate::tokens::{self, as_group, is_punct, local};
use crate::{async_fn, future_tail, lints};

pub(crate) struct Function {
    /// All before the body.
    pub head: Vec<TokenTree>,
    /// Where `fn` is in the head.
    pub keyword: usize,
    /// Without its inner attributes.
    pub body: Group,
    inner_attributes: Vec<TokenTree>,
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
        Ok(Self { head, keyword, body, inner_attributes: attributes.to_vec(), is_async })
    }

    /// `inherited` says that the arguments are those of its `impl` block.
    pub(crate) fn expand(mut self, args: &Args, inherited: bool) -> Result<TokenStream> {
        let site = Site::new(args);
        let tail = || future_tail::expand(&site, &async_fn::track(&site), &self.body);
        let future = if self.is_async { None } else { tail() };
        if let Some(polls) = args.polls.filter(|_| !inherited && !self.is_async && future.is_none())
        {
            let message = "`polls` is for an `async fn`, or a function that ends in an async block";
            return Err(Error::new(polls, message));
        }
        let end = tokens::end_of_attributes(&self.head);
        lints::allow_silenced(&mut self.head[..end]);
        lints::allow_silenced(&mut self.inner_attributes);
        let written = self.with_statements(&self.body.stream());
        let mut renamed = false;
        let statements = if OFF {
            after(&site.check(site.values()), &self.body)
        } else if self.is_async {
            let statements;
            (statements, renamed) = async_fn::expand(&site, &mut self)?;
            statements
        } else {
            future.unwrap_or_else(|| self.guarded(&site))
        };
        let annotated = self.with_statements(&statements);
        // Rustdoc is shown the signature as it was written.
        Ok(if renamed {
            quote!(#[cfg(doc)] #written #[cfg(not(doc))] #annotated)
        } else {
            annotated
        })
    }

    fn with_statements(&self, statements: &TokenStream) -> TokenStream {
        let (head, inner_attributes) =
            (tokens::join(&self.head), tokens::join(&self.inner_attributes));
        // With the user's span, lints and rustdoc still take the function for the user's.
        let body = tokens::group(
            Delimiter::Brace,
            quote!(#inner_attributes #statements),
            self.body.span(),
        );
        quote!(#head #body)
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
/// The body keeps its own braces, and so its edition, and its items still come before any statement.
/// A label keeps `unused_braces` off them. The block around it has our edition, in which the body's
/// temporaries drop before what `statements` declare. A match arm would do all that too, but hides
/// an `impl Fn(…)` return type from the closure that is returned.
pub(crate) fn after(statements: &TokenStream, body: &impl ToTokens) -> TokenStream {
    let body = tokens::split(body.to_token_stream());
    let block = as_group(body.first(), Delimiter::Brace).filter(|_| body.len() == 1);
    let label = block.map(|block| {
        // Under two attributes, one label must not shadow the other.
        let depth = std::iter::successors(Some(block.clone()), block_at_end).count();
        let label = Lifetime::new(&format!("'__nvtx_body{depth}"), block.span());
        quote!(#label:)
    });
    quote!(#statements { #label #(#body)* })
}

fn block_at_end(block: &Group) -> Option<Group> {
    as_group(block.stream().into_iter().last().as_ref(), Delimiter::Brace).cloned()
}

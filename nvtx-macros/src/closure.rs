//! A closure that is written in place.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, BoundLifetimes, Pat, Result, ReturnType, Token, Type};

use crate::parameters::bindings;
use crate::tokens::{self, as_group, is_any_word, is_punct};

pub(crate) struct Closure {
    /// All before the body.
    head: Vec<TokenTree>,
    pub body: Vec<TokenTree>,
    pub parameters: Vec<Ident>,
    pub is_async: bool,
    /// The span for a new body. Being the user's, it gives the closure the user's edition, and so its
    /// rules for captures. If it had several lines, Clippy would ask for a semicolon in our code.
    end: Span,
}

impl Closure {
    /// `None` if `job` is some other expression.
    pub(crate) fn recognize(job: &[TokenTree]) -> Option<Self> {
        let end = match job.last()? {
            TokenTree::Group(group) => group.span_close(),
            last => last.span(),
        };
        let parse = |input: ParseStream<'_>| {
            let ((parameters, is_async), head) = tokens::with_tokens(input, parse_head)?;
            input.parse::<TokenStream>()?;
            Ok(Self { body: job[head.len()..].to_vec(), head, parameters, is_async, end })
        };
        parse.parse2(job.iter().cloned().collect()).ok().filter(|closure| !closure.body.is_empty())
    }

    /// The body, fit to end a block, where `{ a } + b` would end at the brace.
    pub(crate) fn body_as_tail(&self) -> TokenStream {
        let (first, body) = (self.body.first(), tokens::join(&self.body));
        let begins_with_block = as_group(first, Delimiter::Brace).is_some()
            || is_punct(first, "'")
            || is_any_word(first, &["if", "match", "unsafe", "loop", "while", "for", "const"]);
        if begins_with_block && self.body.len() > 1 {
            return tokens::parenthesize(body, self.body[0].span()).into();
        }
        body
    }

    /// The body, in braces of its own if it has none.
    pub(crate) fn body_as_block(&self) -> Group {
        let body = tokens::unwrap_fragment(self.body.clone());
        let own = as_group(body.first(), Delimiter::Brace).filter(|_| body.len() == 1).cloned();
        own.unwrap_or_else(|| tokens::group(Delimiter::Brace, self.body_as_tail(), self.end))
    }

    /// The closure with `statements` as its body.
    pub(crate) fn with_body(&self, statements: TokenStream) -> TokenStream {
        let mut closure = tokens::join(&self.head);
        closure.extend([TokenTree::from(tokens::group(Delimiter::Brace, statements, self.end))]);
        closure
    }
}

/// The parameters' variables, and whether the closure is async.
fn parse_head(input: ParseStream<'_>) -> Result<(Vec<Ident>, bool)> {
    input.call(Attribute::parse_outer)?;
    input.parse::<Option<BoundLifetimes>>()?;
    let is_async = input.parse::<Option<Token![async]>>()?.is_some();
    input.parse::<Option<Token![move]>>()?;
    input.parse::<Token![|]>()?;
    let mut parameters = Vec::new();
    while !input.peek(Token![|]) {
        input.call(Attribute::parse_outer)?;
        bindings(&Pat::parse_single(input)?, &mut parameters);
        if input.parse::<Option<Token![:]>>()?.is_some() {
            input.parse::<Type>()?;
        }
        if !input.peek(Token![|]) {
            input.parse::<Token![,]>()?;
        }
    }
    input.parse::<Token![|]>()?;
    input.parse::<ReturnType>()?;
    Ok((parameters, is_async))
}

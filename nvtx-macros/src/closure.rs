//! A closure that is written in place.

use std::ops::Range;

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, BoundLifetimes, Pat, Result, ReturnType, Token, Type};

use crate::fragment;
use crate::parameters::{Rebinding, bindings};
use crate::tokens::{self, as_group, is_any_word, is_punct};

pub(crate) struct Closure {
    /// All before the body.
    head: Vec<TokenTree>,
    /// Which tokens of the head are between the bars.
    list: Range<usize>,
    parameters: Vec<Parameter>,
    pub body: Vec<TokenTree>,
    pub is_async: bool,
    /// The span for a new body. Being the user's, it gives the closure the user's edition, and so its
    /// rules for captures. If it had several lines, Clippy would ask for a semicolon in our code.
    end: Span,
}

struct Parameter {
    attributes: Vec<Attribute>,
    pattern: Pat,
    ty: Option<Type>,
}

impl Closure {
    /// `None` if `job` is some other expression.
    pub(crate) fn recognize(job: &[TokenTree]) -> Option<Self> {
        let end = match job.last()? {
            TokenTree::Group(group) => group.span_close(),
            last => last.span(),
        };
        let parse = |input: ParseStream<'_>| {
            let (is_async, opening) = tokens::with_tokens(input, parse_opening)?;
            let (parameters, list) = tokens::with_tokens(input, parse_parameters)?;
            let (_, closing) = tokens::with_tokens(input, |input| {
                input.parse::<Token![|]>()?;
                input.parse::<ReturnType>()
            })?;
            input.parse::<TokenStream>()?;
            let list = opening.len()..opening.len() + list.len();
            let (head, body) = job.split_at(list.end + closing.len());
            Ok(Self {
                head: head.to_vec(),
                list,
                parameters,
                body: tokens::unwrap_fragment(body.to_vec()),
                is_async,
                end,
            })
        };
        parse.parse2(job.iter().cloned().collect()).ok().filter(|closure| !closure.body.is_empty())
    }

    /// The variables that its parameters bind.
    pub(crate) fn variables(&self) -> Vec<Ident> {
        let mut found = Vec::new();
        self.parameters.iter().for_each(|parameter| bindings(&parameter.pattern, &mut found));
        found
    }

    /// Hands its parameters to `rebinding`, and declares them as that says.
    pub(crate) fn move_parameters(&mut self, rebinding: &mut Rebinding<'_>) {
        let declared = self.parameters.iter().enumerate().map(|(index, parameter)| {
            let Parameter { attributes, pattern, ty } = parameter;
            rebinding.parameter(index, attributes, pattern, ty.as_ref())
        });
        self.head.splice(self.list.clone(), quote!(#(#declared),*));
    }

    /// The body, fit to end a block, where `{ a } + b` would end at the brace.
    pub(crate) fn body_as_tail(&self) -> TokenStream {
        let mut first = self.body.first().cloned();
        while let Some(fragment) = as_group(first.as_ref(), Delimiter::None) {
            first = fragment.stream().into_iter().next();
        }
        let (first, body) = (first.as_ref(), fragment::join(&self.body));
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
        let own =
            as_group(self.body.first(), Delimiter::Brace).filter(|_| self.body.len() == 1).cloned();
        own.unwrap_or_else(|| tokens::group(Delimiter::Brace, self.body_as_tail(), self.end))
    }

    /// The closure with `statements` as its body.
    pub(crate) fn with_body(&self, statements: TokenStream) -> TokenStream {
        let mut closure = fragment::join(&self.head);
        closure.extend([TokenTree::from(tokens::group(Delimiter::Brace, statements, self.end))]);
        closure
    }
}

/// All up to the first bar, and whether the closure is async.
fn parse_opening(input: ParseStream<'_>) -> Result<bool> {
    input.call(Attribute::parse_outer)?;
    input.parse::<Option<BoundLifetimes>>()?;
    let is_async = input.parse::<Option<Token![async]>>()?.is_some();
    input.parse::<Option<Token![move]>>()?;
    input.parse::<Token![|]>()?;
    Ok(is_async)
}

fn parse_parameters(input: ParseStream<'_>) -> Result<Vec<Parameter>> {
    let mut parameters = Vec::new();
    while !input.peek(Token![|]) {
        let (attributes, pattern) = (Attribute::parse_outer(input)?, Pat::parse_single(input)?);
        let ty = input.parse::<Option<Token![:]>>()?.map(|_| input.parse()).transpose()?;
        parameters.push(Parameter { attributes, pattern, ty });
        if !input.peek(Token![|]) {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(parameters)
}

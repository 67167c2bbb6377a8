//! A function, taken apart as far as an annotation needs.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::quote;
use syn::{Error, Result};

use crate::tokens::{self, angle_step, as_group, is_punct, is_word};
use crate::{fragment, lints};

pub(crate) struct Function {
    /// All before the body.
    head: Vec<TokenTree>,
    /// Where in the head the parameters are.
    list: usize,
    /// Without its inner attributes.
    pub body: Group,
    inner_attributes: Vec<TokenTree>,
    pub is_async: bool,
    /// Whether the head has lost a parameter's pattern.
    pub is_renamed: bool,
}

impl Function {
    /// `keyword` is where `fn` is.
    pub(crate) fn new(mut head: Vec<TokenTree>, keyword: usize, is_async: bool) -> Result<Self> {
        let last = tokens::unwrap_fragment(head.split_off(head.len() - 1));
        let Some(mut body) = as_group(last.first(), Delimiter::Brace).cloned() else {
            let message =
                "`#[nvtx_range]` needs a function with a body; put it on the implementation";
            return Err(Error::new_spanned(fragment::join(&last), message));
        };
        let statements = tokens::split(body.stream());
        let is_inner =
            |three: &&[TokenTree]| is_punct(three.first(), "#") && is_punct(three.get(1), "!");
        let (attributes, rest) =
            statements.split_at(3 * statements.chunks_exact(3).take_while(is_inner).count());
        if !attributes.is_empty() {
            body = fragment::refill(&body, rest);
        }
        let mut inner_attributes = attributes.to_vec();
        let end = tokens::end_of_attributes(&head);
        lints::allow_silenced(&mut head[..end]);
        lints::allow_silenced(&mut inner_attributes);
        let is_list =
            |&at: &usize| at > keyword && as_group(head.get(at), Delimiter::Parenthesis).is_some();
        let list = outside_generics(&head).find(is_list).unwrap_or(head.len());
        Ok(Self { head, list, body, inner_attributes, is_async, is_renamed: false })
    }

    pub(crate) fn parameters(&mut self) -> Option<&mut Group> {
        if let Some(TokenTree::Group(list)) = self.head.get_mut(self.list) {
            Some(list)
        } else {
            None
        }
    }

    /// The return type, which is empty if none is written.
    pub(crate) fn output(&self) -> Vec<TokenTree> {
        let rest = self.head.iter().skip(self.list + 1);
        let written = rest.take_while(|token| !is_word(Some(token), "where")).skip("->".len());
        tokens::unwrap_fragment(written.cloned().collect())
    }

    pub(crate) fn track_caller(&self) -> Option<Ident> {
        let attributes = &self.head[..tokens::end_of_attributes(&self.head)];
        tokens::find_word(attributes.iter().cloned().collect(), &["track_caller"])
    }

    pub(crate) fn with_statements(&self, statements: &TokenStream) -> TokenStream {
        let (head, inner_attributes) =
            (fragment::join(&self.head), fragment::join(&self.inner_attributes));
        // With the user's span, lints and rustdoc still take the function for the user's.
        let body = tokens::group(
            Delimiter::Brace,
            quote!(#inner_attributes #statements),
            self.body.span(),
        );
        quote!(#head #body)
    }
}

/// The positions that are in no angle brackets.
pub(crate) fn outside_generics(tokens: &[TokenTree]) -> impl Iterator<Item = usize> {
    let mut depth = 0;
    (0..tokens.len()).filter(move |&at| {
        depth += angle_step(tokens, at);
        depth == 0
    })
}

//! `#[nvtx_range]` on an `impl` block.
//!
//! Each method gets the block's arguments in an attribute, marked with `@`, after those it has. An
//! attribute of its own then expands first and removes that one, under whatever name or `cfg_attr`.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;

use crate::args::Args;
use crate::fragment;
use crate::site::Site;
use crate::syntax::is_qualifier;
use crate::tokens::{self, as_group, before, is_punct, is_word};

pub(crate) fn expand(
    args: &Args,
    written: &TokenStream,
    mut tokens: Vec<TokenTree>,
) -> TokenStream {
    let runtime = Site::new(args).runtime;
    let attribute = tokens::split(quote!(#[#runtime::nvtx_range(@ #written)]));
    if let Some(TokenTree::Group(items)) = tokens.last_mut() {
        *items = annotate_methods(items, &attribute).unwrap_or_else(|| items.clone());
    }
    fragment::join(&tokens)
}

/// `None` if there are none.
fn annotate_methods(items: &Group, attribute: &[TokenTree]) -> Option<Group> {
    let original = tokens::split(items.stream());
    let (mut annotated, mut changed) = (Vec::new(), false);
    for (at, token) in original.iter().enumerate() {
        let is_named = matches!(original.get(at + 1), Some(TokenTree::Ident(_)));
        if is_word(Some(token), "fn") && is_named {
            let qualifiers = original[..at].iter().rev().take_while(|token| is_qualifier(token));
            let start = annotated.len() - qualifiers.clone().count();
            if !qualifiers.into_iter().any(|token| is_word(Some(token), "const")) {
                annotated.splice(start..start, attribute.iter().cloned());
                changed = true;
            }
        }
        let fragment = as_group(Some(token), Delimiter::None);
        let fragment = fragment.filter(|fragment| is_item(fragment));
        let fragment = fragment.and_then(|fragment| annotate_methods(fragment, attribute));
        changed |= fragment.is_some();
        annotated.push(fragment.map_or_else(|| token.clone(), TokenTree::from));
    }
    changed.then(|| fragment::refill(items, &annotated))
}

fn is_item(fragment: &Group) -> bool {
    tokens::split(fragment.stream()).iter().any(|token| is_word(Some(token), "fn"))
}

pub(crate) fn remove_inherited_attribute(item: &mut Vec<TokenTree>) {
    let is_inherited = |pair: &[TokenTree]| {
        let Some(attribute) = as_group(pair.get(1), Delimiter::Bracket) else { return false };
        let inner = tokens::split(attribute.stream());
        let arguments = as_group(inner.last(), Delimiter::Parenthesis);
        is_word(before(&inner, inner.len(), 2), "nvtx_range")
            && arguments.is_some_and(|group| is_punct(tokens::split(group.stream()).first(), "@"))
    };
    let mut attributes = item[..tokens::end_of_attributes(item)].chunks(2);
    if let Some(index) = attributes.position(is_inherited) {
        item.drain(2 * index..2 * index + 2);
    }
}

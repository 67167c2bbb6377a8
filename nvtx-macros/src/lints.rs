//! Expectations of lints that an annotation keeps from being met.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenTree};

use crate::fragment;
use crate::tokens::{self, as_group, is_any_word, is_word};

/// Clippy looks for these in the shape of a body, which an annotation may change.
const SILENCED: [&str; 7] = [
    "derivable_impls",
    "manual_async_fn",
    "misnamed_getters",
    "needless_question_mark",
    "needless_return",
    "toplevel_ref_arg",
    "unused_async",
];

/// For an attribute that is copied to several places, and would be met in only one.
pub(crate) fn allow_all_expected(attribute: &mut [TokenTree]) {
    allow_expected(attribute, &|_| true);
}

/// For the attributes of a function, or of its `impl` block.
pub(crate) fn allow_silenced(attributes: &mut [TokenTree]) {
    allow_expected(attributes, &|lints| {
        lints.stream().into_iter().any(|token| is_any_word(Some(&token), &SILENCED))
    });
}

/// Turns `expect(…)` into `allow(…)`, also under `cfg_attr`.
fn allow_expected(tokens: &mut [TokenTree], is_chosen: &dyn Fn(&Group) -> bool) {
    for at in 0..tokens.len() {
        let list = as_group(tokens.get(at + 1), Delimiter::Parenthesis);
        if is_word(tokens.get(at), "expect") && list.is_some_and(is_chosen) {
            tokens[at] = Ident::new("allow", Span::call_site()).into();
        } else if let TokenTree::Group(group) = &tokens[at]
            && holds_expectation(group)
        {
            let mut inner = tokens::split(group.stream());
            allow_expected(&mut inner, is_chosen);
            tokens[at] = fragment::refill(group, &inner).into();
        }
    }
}

fn holds_expectation(group: &Group) -> bool {
    group.stream().into_iter().any(|token| match token {
        TokenTree::Group(inner) => holds_expectation(&inner),
        word => is_word(Some(&word), "expect"),
    })
}

//! The compiler forgets a `macro_rules!` fragment's invisible delimiters once a macro has looked at
//! them, so that `$e * 2` becomes `1 + 1 * 2`. Where that could matter, the fragment gets real ones.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Expr, ExprRange, Stmt};

use crate::tokens::{self, as_group, before, is_any_word, is_punct, is_word};

/// Joins tokens that were split, keeping the meaning of the `macro_rules!` fragments among them.
pub(crate) fn join(tokens: &[TokenTree]) -> TokenStream {
    (0..tokens.len()).map(|at| protected(tokens, at)).collect()
}

/// `original` with other tokens in it.
pub(crate) fn refill(original: &Group, tokens: &[TokenTree]) -> Group {
    tokens::group(original.delimiter(), join(tokens), original.span())
}

/// The token at `at`, written so that it means what it did.
fn protected(tokens: &[TokenTree], at: usize) -> TokenStream {
    let token = &tokens[at];
    let Some(fragment) = as_group(Some(token), Delimiter::None) else {
        return token.to_token_stream();
    };
    let (previous, next) = (before(tokens, at, 1), tokens.get(at + 1));
    let is_boundary = |token: Option<&TokenTree>| token.is_none() || is_punct(token, ",;");
    if needs_semicolon(fragment, next) {
        quote!(#token;)
    } else if !(is_boundary(previous) && is_boundary(next))
        && (expression_could_split(tokens, at, fragment) || type_could_split(tokens, at, fragment))
    {
        tokens::parenthesize(fragment.stream(), fragment.span()).into()
    } else {
        token.to_token_stream()
    }
}

/// A `$stmt` is whole without one.
fn needs_semicolon(fragment: &Group, next: Option<&TokenTree>) -> bool {
    let (statement, is_ended) = (fragment.stream(), is_punct(next, ",;"));
    !is_ended && matches!(syn::parse2(quote!(#statement;)), Ok(Stmt::Local(_)))
}

/// Patterns such as `A | B` and `1..=2` read as expressions too, and take parentheses as well.
fn expression_could_split(tokens: &[TokenTree], at: usize, fragment: &Group) -> bool {
    let next = tokens.get(at + 1);
    let is_call = as_group(next, Delimiter::Parenthesis).is_some();
    let is_dot = is_punct(next, ".") && !is_punct(tokens.get(at + 2), ".");
    let postfix =
        is_call || is_dot || is_punct(next, "?") || as_group(next, Delimiter::Bracket).is_some();

    let inner = tokens::split(fragment.stream());
    // In `if $e {`, a struct's braces would be taken for the block.
    let has_braces = inner.iter().any(|token| as_group(Some(token), Delimiter::Brace).is_some());
    match syn::parse2(fragment.stream()) {
        Err(_) | Ok(Expr::Range(ExprRange { start: None, end: None, .. }) | Expr::Macro(_)) => {
            false
        }
        Ok(Expr::Binary(_) | Expr::Cast(_) | Expr::Range(_) | Expr::Closure(_)) => true,
        // These end a statement that they begin, as a fragment too.
        Ok(Expr::If(_) | Expr::Match(_) | Expr::Block(_) | Expr::Unsafe(_)) => false,
        Ok(Expr::Loop(_) | Expr::While(_) | Expr::ForLoop(_) | Expr::Const(_)) => false,
        Ok(Expr::Unary(_) | Expr::Reference(_) | Expr::RawAddr(_)) => postfix || has_braces,
        Ok(Expr::Field(_)) => is_call || has_braces,
        Ok(_) => has_braces,
    }
}

/// `&$t` with `dyn A + B`, and `x as $t < y`.
fn type_could_split(tokens: &[TokenTree], at: usize, fragment: &Group) -> bool {
    let (previous, inner) = (before(tokens, at, 1), tokens::split(fragment.stream()));
    let after_lifetime = is_punct(before(tokens, at, 2), "'");
    let is_pointee =
        is_punct(previous, "&") || is_any_word(previous, &["mut", "const"]) || after_lifetime;
    let is_sum = is_any_word(inner.first(), &["dyn", "impl"])
        && inner.iter().any(|token| is_punct(Some(token), "+"));
    is_pointee && is_sum || is_word(previous, "as") && is_punct(tokens.get(at + 1), "<")
}

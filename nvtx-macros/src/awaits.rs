//! Lets a tracker see each poll of a body that stays where it is, by wrapping its `.await`s.
//!
//! That works only if every one of them is in plain sight, and a foreign macro may hide some.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;

use crate::fragment;
use crate::syntax::{self, Macro, async_keywords_before, awaits, is_operand_end, macro_before};
use crate::tokens::{self, angle_step, as_group, before, is_punct, is_word, local};

/// The body with each `.await` wrapped for the variable `tracker`; `None` if one may be hidden.
pub(crate) fn wrap(private: &TokenStream, body: &[TokenTree]) -> Option<Vec<TokenTree>> {
    let (mut done, mut wrapped_at, mut at) = (Vec::new(), Vec::new(), 0);
    while at < body.len() {
        if let Some(end) = end_of_other_body(body, at) {
            done.extend_from_slice(&body[at..end]);
            at = end;
            continue;
        }
        match &body[at] {
            TokenTree::Group(group) => done.push(wrap_group(private, body, at, group)?),
            word if is_word(Some(word), "yield") => return None,
            word if is_word(Some(word), "await") => {
                let dot = done.pop().filter(|dot| is_punct(Some(dot), "."))?;
                let start = start_of_operand(&done, &wrapped_at)?;
                let future = as_argument(&done.split_off(start));
                wrapped_at.retain(|&earlier| earlier < start);
                wrapped_at.push(start);
                let [pinned, tracker] = ["future", "tracker"].map(local);
                // As the compiler writes an `.await`, so temporaries live as long as they did.
                let awaited = quote! {
                    match #private::IntoFuture::into_future(#future) {
                        mut #pinned => #private::awaited!(#pinned, #tracker) #dot #word,
                    }
                };
                done.push(tokens::parenthesize(awaited, word.span()));
            }
            other => done.push(other.clone()),
        }
        at += 1;
    }
    Some(done)
}

/// Parentheses that an operand needed are not the user's to remove from an argument.
fn as_argument(operand: &[TokenTree]) -> TokenStream {
    match as_group(operand.first(), Delimiter::Parenthesis).filter(|_| operand.len() == 1) {
        Some(group) => tokens::parenthesize(group.stream(), group.span()).into(),
        None => fragment::join(operand),
    }
}

/// The place after the item or closure that begins at `at`, whose code cannot suspend ours.
fn end_of_other_body(tokens: &[TokenTree], at: usize) -> Option<usize> {
    let item = syntax::end_of_item(tokens, at).map(|last| tokens.len().min(last + 1));
    let closure = || {
        syntax::async_closure_body(tokens, at)
            .or_else(|| syntax::braceless_closure_body(tokens, at))
    };
    item.or_else(|| closure().map(|body| body.end))
}

fn wrap_group(
    private: &TokenStream,
    tokens: &[TokenTree],
    at: usize,
    group: &Group,
) -> Option<TokenTree> {
    let is_awaiting = || awaits(&tokens[at..=at], &[]);
    let is_other_body = tokens::is_block(tokens.get(at))
        && (async_keywords_before(tokens, at).is_some()
            || syntax::is_closure_body(tokens, at) && !is_awaiting());
    if is_other_body {
        return Some(tokens[at].clone());
    }
    // A `$stmt` has no semicolon, so the parentheses that we put first in it would call what is before.
    let follows_fragment = as_group(before(tokens, at, 1), Delimiter::None).is_some();
    if follows_fragment && group.delimiter() == Delimiter::None && is_awaiting() {
        return None;
    }
    let called = macro_before(tokens, at);
    // A macro such as `assert!` prints its arguments, so they stay as they are.
    if called == Some(Macro::Foreign) || called.is_some() && is_awaiting() {
        return None;
    }
    let inner = wrap(private, &tokens::split(group.stream()))?;
    Some(if is_awaiting() { fragment::refill(group, &inner).into() } else { tokens[at].clone() })
}

/// Where the expression that `tokens` end in begins, taken as far as a `.await` after it reaches.
/// `None` where only a full parse could tell. Each of `wrapped_at` begins an expression.
fn start_of_operand(tokens: &[TokenTree], wrapped_at: &[usize]) -> Option<usize> {
    let is_pair =
        |end: usize, mark: &str| (1..=2).all(|back| is_punct(before(tokens, end, back), mark));
    let mut end = tokens.len();
    loop {
        let at = end.checked_sub(1)?;
        let (token, previous) = (tokens.get(at), before(tokens, at, 1));
        end = if wrapped_at.contains(&at) {
            return Some(at);
        } else if is_punct(token, "?") {
            at
        } else if is_punct(token, ">") {
            // A turbofish, or the `<T as Trait>` that a path begins with.
            let open = start_of_generics(tokens, at)?;
            if !is_pair(open, ":") {
                // After a value it is a comparison, as in `a < b && c > ::d`.
                return Some(open).filter(|_| !is_operand_end(before(tokens, open, 1)));
            }
            open - 2
        } else if tokens::is_block(token) {
            return Some(at - async_keywords_before(tokens, at)?);
        } else if is_label(tokens, at) {
            return None;
        } else if is_operand_end(token) {
            if is_punct(previous, ".") && !is_pair(at, ".") {
                at - 1
            } else if !is_pair(at, ":") {
                return Some(at);
            } else if is_operand_end(before(tokens, at, 3)) || is_generics_end(tokens, at - 2) {
                at - 2
            } else {
                // After a field's name, as in `a: ::b`, the third colon is not the path's.
                return Some(at - 2);
            }
        } else if !matches!(token, Some(TokenTree::Group(_))) || tokens::is_block(previous) {
            return None;
        } else if macro_before(tokens, at).is_some() {
            at - 1
        } else if is_applied(tokens, at) {
            at
        } else {
            return Some(at);
        };
    }
}

fn is_label(tokens: &[TokenTree], at: usize) -> bool {
    let fragment = as_group(tokens.get(at), Delimiter::None).map(|it| tokens::split(it.stream()));
    is_punct(before(tokens, at, 1), "'")
        || fragment.is_some_and(|inner| is_punct(inner.first(), "'"))
}

/// Whether the parentheses or brackets at `at` call or index what is before them.
fn is_applied(tokens: &[TokenTree], at: usize) -> bool {
    let (previous, earlier) = (before(tokens, at, 1), before(tokens, at, 2));
    let is_turbofish = || {
        let open = start_of_generics(tokens, at - 1);
        open.is_some_and(|open| is_punct(before(tokens, open, 1), ":"))
    };
    is_operand_end(previous) && !is_punct(earlier, "'")
        || is_punct(previous, "?")
        || as_group(previous, Delimiter::Parenthesis).is_some()
        || as_group(previous, Delimiter::Bracket).is_some() && !is_punct(earlier, "#")
        || is_generics_end(tokens, at) && is_turbofish()
}

/// Whether a `>` that is no arrow's stands before `end`.
fn is_generics_end(tokens: &[TokenTree], end: usize) -> bool {
    end > 0 && angle_step(tokens, end - 1) < 0
}

/// Where the `<` is that matches the `>` at `close`.
fn start_of_generics(tokens: &[TokenTree], close: usize) -> Option<usize> {
    let mut depth = 0;
    let mut statement = (0..=close).rev().take_while(|&at| !is_punct(tokens.get(at), ";"));
    statement.find(|&at| {
        depth += angle_step(tokens, at);
        depth == 0
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_await_reaches_back_to_the_start_of_its_operand() {
        for (before, operand) in [
            ("let x =", Some("a")),
            ("a + &mut *", Some("self.b.0[1](c)?.d::<Vec<u8>>()")),
            ("if", Some("<T as Trait<fn() -> u8>>::f()")),
            ("0 =>", Some("::a::B::<u8>::c()")),
            ("a >", Some("(b, c)")),
            ("0 ..", Some("a.b")),
            ("field :", Some("a()")),
            ("break 'label", Some("(a)")),
            ("# [attribute]", Some("(a)")),
            ("return !", Some("(a)")),
            ("if a {}", Some("std::pin::pin!(b)")),
            ("a;", Some("async move {}.b()")),
            ("a < b && c > ::d()", None),
            ("break 'label ::a()", None),
            ("match a {}", None),
            ("if a {} (b)", None),
        ] {
            let split = |code: &str| tokens::split(code.parse().unwrap());
            let all = [split(before), split(operand.unwrap_or_default())].concat();
            let expected = operand.map(|_| split(before).len());
            assert_eq!(start_of_operand(&all, &[]), expected, "{before} {operand:?}");
        }
    }
}

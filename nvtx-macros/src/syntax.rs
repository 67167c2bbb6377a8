//! Recognises async blocks, closures and items among a body's tokens, without parsing all of it.

use std::ops::Range;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::ExprClosure;
use syn::parse::{Parse, ParseStream, Parser};

use crate::tokens::{self, as_group, before, is_any_word, is_punct, is_word};

/// Macros that await their arguments in the body that they are written in.
pub(crate) const AWAITING_MACROS: [&str; 4] = ["join", "try_join", "select", "select_biased"];

/// How many tokens `async` or `async move` take, if they stand before `at`.
pub(crate) fn async_keywords_before(tokens: &[TokenTree], at: usize) -> Option<usize> {
    let count = 1 + usize::from(is_word(before(tokens, at, 1), "move"));
    is_word(before(tokens, at, count), "async").then_some(count)
}

/// Where the async block that `tokens` end in begins, if they end in one.
pub(crate) fn final_async_block(tokens: &[TokenTree]) -> Option<usize> {
    let block = tokens::is_block(tokens.last()).then(|| tokens.len() - 1)?;
    Some(block - async_keywords_before(tokens, block)?)
}

pub(crate) fn is_async_block(tokens: &[TokenTree]) -> bool {
    final_async_block(tokens) == Some(0)
}

/// Where the last statement may begin: after the last semicolon, or after braces since.
pub(crate) fn starts_of_last_statement(tokens: &[TokenTree]) -> impl Iterator<Item = usize> {
    let first = (1..tokens.len()).rfind(|&at| is_punct(before(tokens, at, 1), ";")).unwrap_or(0);
    (first..tokens.len()).filter(move |&at| {
        at == first || as_group(before(tokens, at, 1), Delimiter::Brace).is_some()
    })
}

/// Whether `tokens` begin with a closure that has parameters.
pub(crate) fn begins_closure(tokens: &[TokenTree]) -> bool {
    let is_keyword = |token: &&TokenTree| is_any_word(Some(token), &["return", "async", "move"]);
    let mut rest = tokens.iter().skip_while(is_keyword);
    is_punct(rest.next(), "|") && !is_punct(rest.next(), "|")
}

/// Whether `tokens` can be suspended outside their own async blocks, by a keyword or one of `macros`.
pub(crate) fn awaits(tokens: &[TokenTree], macros: &[&str]) -> bool {
    tokens.iter().enumerate().any(|(at, token)| match token {
        TokenTree::Group(inner) => {
            async_keywords_before(tokens, at).is_none()
                && awaits(&tokens::split(inner.stream()), macros)
        }
        word => {
            is_any_word(Some(word), &["await", "yield"])
                || is_any_word(Some(word), macros) && is_punct(tokens.get(at + 1), "!")
        }
    })
}

/// Whether the block at `at` is a closure's body.
pub(crate) fn is_closure_body(tokens: &[TokenTree], at: usize) -> bool {
    // One with a return type is told from other blocks only by its header.
    let mut header = (0..at).rev().take_while(|&at| {
        !is_punct(tokens.get(at), ";") && as_group(tokens.get(at), Delimiter::Brace).is_none()
    });
    let is_return_arrow = |end: usize| {
        is_punct(tokens.get(end), ">")
            && is_punct(before(tokens, end, 1), "-")
            && is_punct(before(tokens, end, 2), "|")
    };
    // After an operand, `||` is an or, unless that operand ends the statement before.
    let is_or = is_punct(before(tokens, at, 2), "|") && ends_value(tokens, at.saturating_sub(2));
    is_punct(before(tokens, at, 1), "|") && !is_or || header.any(is_return_arrow)
}

/// Whether what stands before `end` is a value, and not what a value follows.
fn ends_value(tokens: &[TokenTree], end: usize) -> bool {
    let last = before(tokens, end, 1);
    let is_attribute = is_punct(before(tokens, end, 2), "#");
    is_operand_end(last) && !is_any_word(last, &["async", "static"])
        || is_punct(last, "?")
        || as_group(last, Delimiter::Parenthesis).is_some()
        || as_group(last, Delimiter::Bracket).is_some() && !is_attribute
}

/// The place after the bar that matches the one at `bar`.
fn end_of_parameters(tokens: &[TokenTree], bar: usize) -> Option<usize> {
    (bar + 1..tokens.len()).find(|&at| is_punct(tokens.get(at), "|")).map(|at| at + 1)
}

/// The body of the closure whose first bar is at `at`, if it has no braces. A comma in generic
/// arguments ends it early.
pub(crate) fn braceless_closure_body(tokens: &[TokenTree], at: usize) -> Option<Range<usize>> {
    if !is_punct(tokens.get(at), "|") {
        return None;
    }
    let is_arrow = |at: usize| is_punct(tokens.get(at), "=") && is_punct(tokens.get(at + 1), ">");
    let begins_braces = |at: usize| {
        tokens::is_block(tokens.get(at))
            || is_punct(tokens.get(at), "-") && is_punct(tokens.get(at + 1), ">")
    };
    let previous = before(tokens, at, 1);
    let expects_value = previous.is_none()
        || is_punct(previous, ",=:&")
        || is_any_word(previous, &["move", "mut", "return"])
        || at.checked_sub(2).is_some_and(is_arrow);
    // In `|a,| {…}` the second bar follows a comma too.
    if !expects_value || begins_braces(at + 1) {
        return None;
    }
    let start = end_of_parameters(tokens, at).filter(|&start| !begins_braces(start))?;
    // A pattern may begin with a bar too, and ends at its arrow.
    let is_end = |&at: &usize| is_punct(tokens.get(at), ",;") || is_arrow(at);
    let body = start..(start..tokens.len()).find(is_end).unwrap_or(tokens.len());
    (!(at..=body.end).any(is_arrow) && !awaits(&tokens[body.clone()], &[])).then_some(body)
}

/// All after the parameters of the async closure that begins at `at`, if one does.
pub(crate) fn async_closure_body(tokens: &[TokenTree], at: usize) -> Option<Range<usize>> {
    let bar = at + 1 + usize::from(is_word(tokens.get(at + 1), "move"));
    if !is_word(tokens.get(at), "async") || !is_punct(tokens.get(bar), "|") {
        return None;
    }
    Some(end_of_parameters(tokens, bar)?..end_of_closure(tokens, at)?)
}

/// Whether `token` can stand between an item's attributes and its `fn` or `impl`.
pub(crate) fn is_qualifier(token: &TokenTree) -> bool {
    if let Some(fragment) = as_group(Some(token), Delimiter::None) {
        // A `$vis` or an ABI's `$literal`.
        let inner = tokens::split(fragment.stream());
        return inner.iter().all(is_qualifier);
    }
    matches!(token, TokenTree::Literal(_))
        || as_group(Some(token), Delimiter::Parenthesis).is_some()
        || is_any_word(Some(token), &["pub", "default", "const", "async", "unsafe", "extern"])
}

/// What a macro is known to do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Macro {
    Ours,
    /// It expands to no `.await` and no annotation but those in its arguments.
    Plain,
    /// It could expand to anything.
    Foreign,
}

/// The macro whose arguments are the group at `at`, if they are a macro's.
pub(crate) fn macro_before(tokens: &[TokenTree], at: usize) -> Option<Macro> {
    const OURS: [&str; 5] = ["nvtx_counter", "nvtx_mark", "nvtx_record", "nvtx_scope", "nvtx_task"];
    #[rustfmt::skip]
    const STANDARD: [&str; 31] = [
        "assert", "assert_eq", "assert_ne", "cfg", "column", "concat", "dbg", "debug_assert",
        "debug_assert_eq", "debug_assert_ne", "env", "eprint", "eprintln", "file", "format",
        "format_args", "include_bytes", "include_str", "line", "matches", "module_path", "panic",
        "pin", "print", "println", "todo", "unimplemented", "unreachable", "vec", "write", "writeln",
    ];
    let name = before(tokens, at, 2).filter(|_| is_punct(before(tokens, at, 1), "!"));
    let is_logging = is_punct(before(tokens, at, 3), ":")
        && is_any_word(before(tokens, at, 5), &["log", "tracing"]);
    match name {
        _ if is_any_word(name, &OURS) => Some(Macro::Ours),
        Some(name) if is_logging || is_any_word(Some(name), &STANDARD) => Some(Macro::Plain),
        Some(TokenTree::Ident(_) | TokenTree::Group(_)) if is_operand_end(name) => {
            Some(Macro::Foreign)
        }
        _ => None,
    }
}

/// Whether `token` is a name, a literal or a `macro_rules!` fragment, and no keyword before a value.
pub(crate) fn is_operand_end(token: Option<&TokenTree>) -> bool {
    const KEYWORDS: [&str; 11] =
        ["break", "const", "else", "if", "in", "let", "match", "move", "mut", "return", "while"];
    match token {
        Some(TokenTree::Ident(_)) => !is_any_word(token, &KEYWORDS),
        Some(TokenTree::Literal(_)) => true,
        _ => as_group(token, Delimiter::None).is_some(),
    }
}

/// Whether `tokens` use a foreign macro, at any depth.
pub(crate) fn has_foreign_macro(tokens: &[TokenTree]) -> bool {
    tokens.iter().enumerate().any(|(at, token)| {
        matches!(token, TokenTree::Group(inner)
            if macro_before(tokens, at) == Some(Macro::Foreign)
                || has_foreign_macro(&tokens::split(inner.stream())))
    })
}

/// Whether `tokens` hold an item or one of `macros`, at any depth.
pub(crate) fn has_item(tokens: &[TokenTree], macros: &[&str]) -> bool {
    tokens.iter().enumerate().any(|(at, token)| match token {
        TokenTree::Group(inner) => has_item(&tokens::split(inner.stream()), macros),
        word => end_of_item(tokens, at).is_some() || is_any_word(Some(word), macros),
    })
}

/// The place after the closure that begins at `at`, if the rest parses as one.
pub(crate) fn end_of_closure(tokens: &[TokenTree], at: usize) -> Option<usize> {
    let parse = |input: ParseStream<'_>| {
        let (_, closure) = tokens::with_tokens(input, ExprClosure::parse)?;
        input.parse::<TokenStream>().map(|_| at + closure.len())
    };
    parse.parse2(tokens[at..].iter().cloned().collect()).ok()
}

/// The last token of the item that begins at `at`, if one does. An item cannot see local variables.
pub(crate) fn end_of_item(tokens: &[TokenTree], at: usize) -> Option<usize> {
    let TokenTree::Ident(keyword) = &tokens[at] else { return None };
    let next = tokens.get(at + 1);
    let is_named = matches!(next, Some(TokenTree::Ident(_))) || is_punct(next, "$");
    let previous = before(tokens, at, 1);
    let is_typed = || (2..=3).any(|distance| is_punct(tokens.get(at + distance), ":"));
    let rest = tokens[at..].iter().zip(at..);
    let mut ends = rest.filter(|(token, _)| is_punct(Some(token), ";")).map(|(_, end)| end);
    match keyword.to_string().as_str() {
        "fn" if is_named => Some(end_of_function(tokens, at)),
        "macro_rules" if is_punct(next, "!") => Some(at + 3),
        "const" if as_group(next, Delimiter::Brace).is_some() => Some(at + 1),
        "const" | "static" if is_named && is_typed() && !is_punct(previous, "'*<") => {
            Some(ends.next().unwrap_or(tokens.len()))
        }
        _ => None,
    }
}

fn end_of_function(tokens: &[TokenTree], from: usize) -> usize {
    // Braces can also be a const argument: `Buffer<{ N + 1 }>`.
    let is_body = |at: usize| {
        as_group(tokens.get(at), Delimiter::Brace).is_some() && !is_punct(tokens.get(at + 1), ",>")
    };
    (from..tokens.len())
        .find(|&at| is_body(at) || is_punct(tokens.get(at), ";"))
        .unwrap_or(tokens.len())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fragment;

    #[test]
    fn a_block_after_an_or_is_no_closures_body() {
        for (code, expected) in [
            ("a || {}", false),
            ("f(a)? || {}", false),
            ("move || {}", true),
            ("a = || {}", true),
            ("|a| {}", true),
        ] {
            let tokens = tokens::split(code.parse().unwrap());
            assert_eq!(is_closure_body(&tokens, tokens.len() - 1), expected, "{code}");
        }
    }

    #[test]
    fn only_a_closure_without_braces_has_such_a_body() {
        for (code, expected) in [
            ("|x| f(x), other", &["f (x)"][..]),
            ("let a = move || -b; let c = |d, e| d | e;", &["- b", "d | e"]),
            ("0 => |x| x, 1 => { y }", &["x"]),
            ("let f = |a,| { a }; let g = |b| -> u8 { b }; c | d", &[]),
            ("| A => { a }, | B | C => { b }", &[]),
            ("a || b; c |= d | e", &[]),
            ("|x| x.await", &[]),
        ] {
            let tokens = tokens::split(code.parse().unwrap());
            let bodies = (0..tokens.len()).filter_map(|at| braceless_closure_body(&tokens, at));
            let bodies: Vec<_> =
                bodies.map(|body| fragment::join(&tokens[body]).to_string()).collect();
            assert_eq!(bodies, expected, "{code}");
        }
    }
}

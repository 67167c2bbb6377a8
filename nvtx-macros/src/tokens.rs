//! Taking token streams apart and putting them together without changing their meaning.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::ParseStream;

pub(crate) fn is_word(token: Option<&TokenTree>, word: &str) -> bool {
    matches!(token, Some(TokenTree::Ident(ident)) if ident == word)
}

pub(crate) fn is_any_word(token: Option<&TokenTree>, words: &[&str]) -> bool {
    matches!(token, Some(TokenTree::Ident(ident)) if words.contains(&ident.to_string().as_str()))
}

pub(crate) fn is_punct(token: Option<&TokenTree>, characters: &str) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if characters.contains(punct.as_char()))
}

pub(crate) fn as_group(token: Option<&TokenTree>, delimiter: Delimiter) -> Option<&Group> {
    match token {
        Some(TokenTree::Group(group)) if group.delimiter() == delimiter => Some(group),
        _ => None,
    }
}

/// Whether `token` is braces, or a `macro_rules!` fragment that holds only them.
pub(crate) fn is_block(token: Option<&TokenTree>) -> bool {
    match as_group(token, Delimiter::None) {
        Some(fragment) => matches!(&split(fragment.stream())[..], [only] if is_block(Some(only))),
        None => as_group(token, Delimiter::Brace).is_some(),
    }
}

/// The token `distance` places before `at`.
pub(crate) fn before(tokens: &[TokenTree], at: usize, distance: usize) -> Option<&TokenTree> {
    tokens.get(at.checked_sub(distance)?)
}

/// How many tokens an item's outer attributes take.
pub(crate) fn end_of_attributes(tokens: &[TokenTree]) -> usize {
    2 * tokens.chunks(2).take_while(|pair| is_punct(pair.first(), "#")).count()
}

pub(crate) fn split(stream: TokenStream) -> Vec<TokenTree> {
    stream.into_iter().collect()
}

/// The tokens, less the invisible delimiters around them if they are one `macro_rules!` fragment.
pub(crate) fn unwrap_fragment(mut tokens: Vec<TokenTree>) -> Vec<TokenTree> {
    while let (1, Some(fragment)) = (tokens.len(), as_group(tokens.first(), Delimiter::None)) {
        tokens = split(fragment.stream());
    }
    tokens
}

/// Parentheses that errors point through, and that lints know to be generated.
pub(crate) fn parenthesize(stream: TokenStream, at: Span) -> TokenTree {
    group(Delimiter::Parenthesis, stream, Span::mixed_site().located_at(at)).into()
}

pub(crate) fn group(delimiter: Delimiter, stream: TokenStream, span: Span) -> Group {
    let mut group = Group::new(delimiter, stream);
    group.set_span(span);
    group
}

/// Generated code whose errors point at `place`. Its names mean what they did.
pub(crate) fn located_at(code: TokenStream, place: Span) -> TokenStream {
    let locate = |mut token: TokenTree| {
        if let TokenTree::Group(inner) = &token {
            token =
                group(inner.delimiter(), located_at(inner.stream(), place), inner.span()).into();
        }
        token.set_span(token.span().located_at(place));
        token
    };
    code.into_iter().map(locate).collect()
}

/// A local variable that the user's code cannot see.
pub(crate) fn local(name: &str) -> Ident {
    Ident::new(&format!("__nvtx_{name}"), Span::mixed_site())
}

/// What `parse` gives, and the tokens that it took, as they were written.
pub(crate) fn with_tokens<T>(
    input: ParseStream<'_>,
    parse: impl FnOnce(ParseStream<'_>) -> syn::Result<T>,
) -> syn::Result<(T, Vec<TokenTree>)> {
    let mut cursor = input.cursor();
    let parsed = parse(input)?;
    let mut tokens = Vec::new();
    while let Some((token, rest)) = cursor.token_tree().filter(|_| cursor < input.cursor()) {
        tokens.push(token);
        cursor = rest;
    }
    Ok((parsed, tokens))
}

/// Whether the expression may read `variable`.
pub(crate) fn reads(expression: &TokenStream, variable: &Ident) -> bool {
    let mut read = Vec::new();
    variables(expression.clone(), &mut read);
    read.iter().any(|word| word.unraw() == variable.unraw())
}

/// The words that could be variables: not fields, methods or parts of a path.
fn variables(stream: TokenStream, found: &mut Vec<Ident>) {
    let tokens = split(stream);
    for (at, token) in tokens.iter().enumerate() {
        let member =
            is_punct(before(&tokens, at, 1), ".") && !is_punct(before(&tokens, at, 2), ".");
        let in_path =
            is_punct(before(&tokens, at, 1), ":") && is_punct(before(&tokens, at, 2), ":");
        match token {
            TokenTree::Ident(ident) if !member && !in_path => found.push(ident.clone()),
            TokenTree::Group(group) => variables(group.stream(), found),
            _ => {}
        }
    }
}

/// The first of `words` in `stream`, at any depth.
pub(crate) fn find_word(stream: TokenStream, words: &[&str]) -> Option<Ident> {
    stream.into_iter().find_map(|token| match token {
        TokenTree::Group(group) => find_word(group.stream(), words),
        TokenTree::Ident(word) => words.iter().any(|known| word == known).then_some(word),
        _ => None,
    })
}

/// 1 for a `<`, -1 for a `>` that is no arrow's, and else 0.
pub(crate) fn angle_step(tokens: &[TokenTree], at: usize) -> i32 {
    let closes = is_punct(tokens.get(at), ">") && !is_punct(before(tokens, at, 1), "=-");
    i32::from(is_punct(tokens.get(at), "<")) - i32::from(closes)
}

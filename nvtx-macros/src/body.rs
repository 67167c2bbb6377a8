//! Tells the `nvtx_task!`s and `nvtx_scope!`s written in a body what is around them.
//!
//! A macro cannot see the code that it stands in, so each gets a [`Context`] put before its
//! arguments. A body that has neither is not touched.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream, Parser};
use syn::{ExprClosure, Token, bracketed};

use crate::tokens::{self, as_group, before, is_any_word, is_punct, is_word};

/// Macros that await their arguments in the body that they are written in.
const AWAITING_MACROS: [&str; 4] = ["join", "try_join", "select", "select_biased"];

/// Whether code can be suspended, and by whom.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Flow {
    #[default]
    Sync,
    /// The body of a future that the runtime wraps, and so sees each poll of.
    Tracked,
    /// Any other async block.
    Untracked,
}

/// What is around a macro.
#[derive(Clone, Default)]
pub(crate) struct Context {
    pub flow: Flow,
    /// The variable that holds the innermost call in the source.
    pub call: Option<Ident>,
}

impl ToTokens for Context {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let flow = match self.flow {
            Flow::Sync => quote!(sync),
            Flow::Tracked => quote!(tracked),
            Flow::Untracked => quote!(untracked),
        };
        let call = &self.call;
        tokens.extend(quote!(@[#flow #call]));
    }
}

impl Parse for Context {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        // Under two attributes there are two, and the last is from the nearer one.
        let mut context = Self::default();
        while input.parse::<Option<Token![@]>>()?.is_some() {
            let inner;
            bracketed!(inner in input);
            let flow = match inner.parse::<Ident>()?.to_string().as_str() {
                "tracked" => Flow::Tracked,
                "untracked" => Flow::Untracked,
                _ => Flow::Sync,
            };
            context = Self { flow, call: inner.parse()? };
        }
        Ok(context)
    }
}

/// Walks the parts of one body.
pub(crate) struct Walker {
    call: Option<Ident>,
    hands_call_on: bool,
}

impl Walker {
    /// A walker that hands on a new variable.
    pub(crate) fn new() -> Self {
        Self::handing_on(Some(tokens::local("call")))
    }

    pub(crate) fn handing_on(call: Option<Ident>) -> Self {
        Self { call, hands_call_on: false }
    }

    /// The statement that sets the variable to `token`, if any task needs it.
    pub(crate) fn binding(&self, token: &TokenStream) -> Option<TokenStream> {
        let call = self.call.as_ref().filter(|_| self.hands_call_on)?;
        Some(quote!(let #call = #token;))
    }

    pub(crate) fn group(&mut self, group: &Group, flow: Flow) -> Group {
        self.changed_group(group, flow).unwrap_or_else(|| group.clone())
    }

    fn changed_group(&mut self, group: &Group, flow: Flow) -> Option<Group> {
        let mut inner = tokens::split(group.stream());
        self.tokens(&mut inner, flow).then(|| tokens::refill(group, &inner))
    }

    /// Says whether it changed anything.
    pub(crate) fn tokens(&mut self, tokens: &mut [TokenTree], flow: Flow) -> bool {
        let (mut at, mut changed) = (0, false);
        while at < tokens.len() {
            if let Some(end) = end_of_item(tokens, at) {
                at = end;
            } else if let Some(end) = end_of_async_closure(tokens, at) {
                // Were it to capture the call, the compiler could not prove its caller `Send`.
                changed |= Self::handing_on(None).tokens(&mut tokens[at + 1..end], Flow::Untracked);
                at = end - 1;
            } else if let TokenTree::Group(group) = &tokens[at]
                && let Some(group) = self.visit(tokens, at, group, flow)
            {
                tokens[at] = group.into();
                changed = true;
            }
            at += 1;
        }
        changed
    }

    fn visit(
        &mut self,
        tokens: &[TokenTree],
        at: usize,
        group: &Group,
        flow: Flow,
    ) -> Option<Group> {
        let macro_name = before(tokens, at, 2).filter(|_| is_punct(before(tokens, at, 1), "!"));
        if is_any_word(macro_name, &["nvtx_task", "nvtx_scope"]) {
            // A task walks its own job.
            self.hands_call_on |= is_word(macro_name, "nvtx_task");
            let (context, arguments) = (Context { flow, call: self.call.clone() }, group.stream());
            return Some(tokens::group(
                group.delimiter(),
                quote!(#context #arguments),
                group.span(),
            ));
        }
        if is_any_word(macro_name, &["stringify", "quote", "quote_spanned", "parse_quote"]) {
            return None;
        }
        // A macro such as `stream!` makes a future of its own, which may be polled anywhere.
        let stays_in_place = flow != Flow::Sync && is_any_word(macro_name, &AWAITING_MACROS);
        let flow = match group.delimiter() {
            _ if macro_name.is_some() && !stays_in_place && awaits(group) => Flow::Untracked,
            Delimiter::Brace => flow_of_block(tokens, at, group, flow),
            _ => flow,
        };
        self.changed_group(group, flow)
    }
}

fn flow_of_block(tokens: &[TokenTree], at: usize, block: &Group, outer: Flow) -> Flow {
    if let Some(keywords) = async_keywords_before(tokens, at) {
        // One that is awaited where it stands is part of the future around it. `#[instrument]` moves
        // a function's body into such a block.
        let is_awaited = is_punct(tokens.get(at + 1), ".") && is_word(tokens.get(at + 2), "await")
            || is_word(before(tokens, at, keywords + 2), "__tracing_instrument_future");
        return if is_awaited && outer == Flow::Tracked { outer } else { Flow::Untracked };
    }
    // A closure's body. If it awaits, the closure is async.
    if is_punct(before(tokens, at, 1), "|") {
        return if awaits(block) { Flow::Untracked } else { Flow::Sync };
    }
    // One with a return type is told from other blocks only by its header.
    let header = tokens[..at].iter().rev().take_while(|token| {
        !is_punct(Some(token), ";") && as_group(Some(token), Delimiter::Brace).is_none()
    });
    let header: Vec<_> = header.collect();
    let returns = header.windows(3).any(|three| {
        is_punct(Some(three[0]), ">")
            && is_punct(Some(three[1]), "-")
            && is_punct(Some(three[2]), "|")
    });
    match (returns, returns && awaits(block)) {
        (_, true) => Flow::Untracked,
        (true, false) => Flow::Sync,
        (false, _) => outer,
    }
}

/// How many tokens `async` or `async move` take, if they stand before `at`.
pub(crate) fn async_keywords_before(tokens: &[TokenTree], at: usize) -> Option<usize> {
    let count = 1 + usize::from(is_word(before(tokens, at, 1), "move"));
    is_word(before(tokens, at, count), "async").then_some(count)
}

/// Whether `group` can be suspended, outside its own async blocks.
fn awaits(group: &Group) -> bool {
    let tokens = tokens::split(group.stream());
    tokens.iter().enumerate().any(|(at, token)| match token {
        TokenTree::Group(inner) => async_keywords_before(&tokens, at).is_none() && awaits(inner),
        word => {
            is_any_word(Some(word), &["await", "yield"])
                || is_any_word(Some(word), &AWAITING_MACROS) && is_punct(tokens.get(at + 1), "!")
        }
    })
}

/// Where the async closure that begins at `at` ends, if one does.
fn end_of_async_closure(tokens: &[TokenTree], at: usize) -> Option<usize> {
    let bar = at + 1 + usize::from(is_word(tokens.get(at + 1), "move"));
    if !is_word(tokens.get(at), "async") || !is_punct(tokens.get(bar), "|") {
        return None;
    }
    let parse = |input: ParseStream<'_>| {
        let (_, closure) = tokens::with_tokens(input, ExprClosure::parse)?;
        input.parse::<TokenStream>().map(|_| at + closure.len())
    };
    parse.parse2(tokens[at..].iter().cloned().collect()).ok()
}

/// The last token of the item that begins at `at`, if one does. An item cannot see local variables.
fn end_of_item(tokens: &[TokenTree], at: usize) -> Option<usize> {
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

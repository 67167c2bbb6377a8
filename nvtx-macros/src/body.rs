//! Tells the `nvtx_task!`s and `nvtx_scope!`s written in a body what is around them.
//!
//! A macro cannot see the code that it stands in, so each gets a [`Context`] put before its
//! arguments. A body that has neither is not touched.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Token, bracketed};

use crate::syntax::{self, AWAITING_MACROS, async_keywords_before, awaits};
use crate::tokens::{self, before, is_any_word, is_punct, is_word};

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
            if let Some(end) = syntax::end_of_item(tokens, at) {
                at = end;
            } else if let Some(body) = syntax::async_closure_body(tokens, at) {
                at = body.end - 1;
                let flow = flow_of_closure(&tokens[body.clone()], &AWAITING_MACROS);
                // Were it to capture the call, the compiler could not prove its caller `Send`.
                changed |= Self::handing_on(None).tokens(&mut tokens[body], flow);
            } else if flow != Flow::Sync
                && let Some(body) = syntax::braceless_closure_body(tokens, at)
            {
                at = body.end - 1;
                changed |= self.tokens(&mut tokens[body], Flow::Sync);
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
        let flow = if macro_name.is_some()
            && !stays_in_place
            && awaits(&tokens[at..=at], &AWAITING_MACROS)
        {
            Flow::Untracked
        } else if tokens::is_block(tokens.get(at)) {
            flow_of_block(tokens, at, flow)
        } else {
            flow
        };
        self.changed_group(group, flow)
    }
}

fn flow_of_block(tokens: &[TokenTree], at: usize, outer: Flow) -> Flow {
    if let Some(keywords) = async_keywords_before(tokens, at) {
        // One that is awaited where it stands is part of the future around it. `#[instrument]` moves
        // a function's body into such a block.
        let is_awaited = is_punct(tokens.get(at + 1), ".") && is_word(tokens.get(at + 2), "await")
            || is_word(before(tokens, at, keywords + 2), "__tracing_instrument_future");
        return if is_awaited && outer == Flow::Tracked { outer } else { Flow::Untracked };
    }
    if syntax::is_closure_body(tokens, at) {
        // If it awaits, a macro makes it async. A `select!` in it is one that blocks.
        return flow_of_closure(&tokens[at..=at], &[]);
    }
    outer
}

fn flow_of_closure(body: &[TokenTree], awaiting_macros: &[&str]) -> Flow {
    if awaits(body, awaiting_macros) { Flow::Untracked } else { Flow::Sync }
}

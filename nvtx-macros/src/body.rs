//! Tells the `nvtx_task!`s and `nvtx_scope!`s written in a body what is around them.
//!
//! A macro cannot see the code that it stands in, so each gets a [`Context`] put before its
//! arguments. A task that is renamed, or comes from another macro, gets none. It asks for its call
//! with `option_env!`, which gives `None` unless a closure around it has defined a macro of that name:
//! only a macro from the prelude can be both shadowed and absent.

use std::ops::Range;

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Token, bracketed};

use crate::block::after;
use crate::fragment;
use crate::site::Site;
use crate::syntax::{self, AWAITING_MACROS, Macro, async_keywords_before, awaits};
use crate::tokens::{self, before, is_any_word, is_punct, is_word};

/// Whether code can be suspended, and by whom.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Flow {
    /// No annotation has said.
    #[default]
    Unknown,
    Sync,
    /// The body of a future that the runtime sees each poll of.
    Tracked,
    /// Any other async code.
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
            Flow::Unknown => quote!(unknown),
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
                "sync" => Flow::Sync,
                _ => Flow::Unknown,
            };
            context = Self { flow, call: inner.parse()? };
        }
        Ok(context)
    }
}

/// The variable that an unseen task asks `option_env!` for.
pub(crate) const CALL_VARIABLE: &str = "__NVTX_CALL";

/// Walks the parts of one body.
pub(crate) struct Walker {
    private: TokenStream,
    call: Option<Ident>,
    hands_call_on: bool,
    /// Whether it has met a scope in the async block that it is in.
    has_scope: bool,
    /// Whether it is in the arguments of a macro that may print, or not take, the code that it would write.
    is_in_macro: bool,
}

impl Walker {
    /// A walker that hands on a new variable.
    pub(crate) fn new(site: &Site<'_>) -> Self {
        Self::handing_on(site, Some(tokens::local("call")))
    }

    pub(crate) fn handing_on(site: &Site<'_>, call: Option<Ident>) -> Self {
        let private = site.private.clone();
        Self { private, call, hands_call_on: false, has_scope: false, is_in_macro: false }
    }

    /// The statement that sets the variable to `token`, if any task needs it.
    pub(crate) fn binding(&self, token: &TokenStream) -> Option<TokenStream> {
        let call = self.call.as_ref().filter(|_| self.hands_call_on)?;
        Some(quote!(let #call = #token;))
    }

    pub(crate) fn group(&mut self, group: &Group, flow: Flow) -> Group {
        self.changed_group(group, flow).unwrap_or_else(|| group.clone())
    }

    /// An async block, given as its keywords and braces, that is about to be wrapped.
    pub(crate) fn wrapped_block(&mut self, block: &[TokenTree]) -> TokenStream {
        let walk = |token: &TokenTree| match token {
            TokenTree::Group(body) => self.group(body, Flow::Tracked).into(),
            keyword => keyword.clone(),
        };
        block.iter().map(walk).collect()
    }

    fn changed_group(&mut self, group: &Group, flow: Flow) -> Option<Group> {
        let mut inner = tokens::split(group.stream());
        self.tokens(&mut inner, flow).then(|| fragment::refill(group, &inner))
    }

    /// Says whether it changed anything.
    pub(crate) fn tokens(&mut self, tokens: &mut Vec<TokenTree>, flow: Flow) -> bool {
        let (mut at, mut changed) = (0, false);
        while at < tokens.len() {
            let (place, new) = if let Some(end) = syntax::end_of_item(tokens, at) {
                (at..tokens.len().min(end + 1), None)
            } else if let Some(body) = syntax::async_closure_body(tokens, at) {
                (body.clone(), self.async_closure(&tokens[body]))
            } else if let Some(body) = syntax::braceless_closure_body(tokens, at) {
                let is_whole = || syntax::end_of_closure(tokens, at) == Some(body.end);
                (body.clone(), self.braceless_closure(&tokens[body.clone()], is_whole))
            } else if let TokenTree::Group(group) = &tokens[at] {
                self.visit(tokens, at, group, flow)
            } else {
                (at..at + 1, None)
            };
            at = new.as_ref().map_or(place.end, |new| place.start + new.len());
            if let Some(new) = new {
                tokens.splice(place, new);
                changed = true;
            }
        }
        changed
    }

    /// Were it to capture the call, it would no longer be a plain `Fn`, and the compiler could not
    /// prove its caller `Send`.
    fn async_closure(&mut self, body: &[TokenTree]) -> Option<Vec<TokenTree>> {
        let (mut body, call) = (body.to_vec(), self.call.take());
        let (flow, hands_call_on, has_scope) =
            (flow_of_closure(&body, &AWAITING_MACROS), self.hands_call_on, self.has_scope);
        let changed = self.tokens(&mut body, flow);
        (self.call, self.hands_call_on, self.has_scope) = (call, hands_call_on, has_scope);
        changed.then_some(body)
    }

    fn braceless_closure(
        &mut self,
        body: &[TokenTree],
        is_whole: impl Fn() -> bool,
    ) -> Option<Vec<TokenTree>> {
        let mut body = body.to_vec();
        let changed = self.tokens(&mut body, Flow::Sync);
        match self.offer(&body).filter(|_| is_whole()) {
            Some(offer) => {
                // In a block, a body such as `if a {b} else {c} + d` would end early.
                let body = tokens::parenthesize(fragment::join(&body), body[0].span());
                Some(tokens::split(quote!({ #offer #body })))
            }
            None => changed.then_some(body),
        }
    }

    /// The definition that gives the call to the tasks which foreign macros in `body` may hold.
    pub(crate) fn offer(&mut self, body: &[TokenTree]) -> Option<TokenStream> {
        let (private, call) = (&self.private, self.call.as_ref()?);
        // An item would see the macro, but not the variable.
        let has_item = || syntax::has_item(body, &["thread_local", "lazy_static"]);
        (!self.is_in_macro && syntax::has_foreign_macro(body) && !has_item()).then(|| {
            self.hands_call_on = true;
            quote! {
                macro_rules! option_env {
                    (#CALL_VARIABLE) => { &*#call };
                    () => {};
                    ($($other:tt)*) => { #private::option_env!($($other)*) };
                }
                // Older compilers would warn that it is unused.
                option_env!();
            }
        })
    }

    /// The tokens that the group at `at` stands for, and what takes their place, if anything does.
    fn visit(
        &mut self,
        tokens: &[TokenTree],
        at: usize,
        group: &Group,
        flow: Flow,
    ) -> (Range<usize>, Option<Vec<TokenTree>>) {
        let changed = if let Some(called) = syntax::macro_before(tokens, at) {
            self.arguments(tokens, at, group, called, flow)
        } else if !tokens::is_block(tokens.get(at)) {
            self.changed_group(group, flow)
        } else if let Some(keywords) = async_keywords_before(tokens, at) {
            // One that is awaited where it stands is part of the future around it.
            let is_awaited =
                is_punct(tokens.get(at + 1), ".") && is_word(tokens.get(at + 2), "await");
            if !(is_awaited && flow == Flow::Tracked) {
                return (
                    at - keywords..at + 1,
                    self.async_block(&tokens[at - keywords..at], group),
                );
            }
            self.changed_group(group, flow)
        } else if syntax::is_closure_body(tokens, at) {
            // If it awaits, a macro makes it async. A `select!` in it is one that blocks.
            self.runs_elsewhere(group, flow_of_closure(&tokens[at..=at], &[]))
        } else {
            self.changed_group(group, flow)
        };
        (at..at + 1, changed.map(|group| vec![group.into()]))
    }

    fn arguments(
        &mut self,
        tokens: &[TokenTree],
        at: usize,
        group: &Group,
        called: Macro,
        flow: Flow,
    ) -> Option<Group> {
        let name = before(tokens, at, 2);
        if is_any_word(name, &["nvtx_task", "nvtx_scope"]) {
            // A task walks its own job.
            self.hands_call_on |= is_word(name, "nvtx_task");
            self.has_scope |= is_word(name, "nvtx_scope") && flow == Flow::Tracked;
            let (context, arguments) = (Context { flow, call: self.call.clone() }, group.stream());
            return Some(tokens::group(
                group.delimiter(),
                quote!(#context #arguments),
                group.span(),
            ));
        }
        if is_any_word(name, &["stringify", "quote", "quote_spanned", "parse_quote"]) {
            return None;
        }
        // A macro such as `stream!` makes a future of its own, which may be polled anywhere.
        let stays_in_place = flow != Flow::Sync && is_any_word(name, &AWAITING_MACROS);
        let is_own_future = !stays_in_place && awaits(&tokens[at..=at], &AWAITING_MACROS);
        let was_in_macro = self.is_in_macro;
        let takes_tokens = is_any_word(name, &["assert", "debug_assert", "dbg", "matches"]);
        self.is_in_macro |= takes_tokens || called == Macro::Foreign && !stays_in_place;
        let changed = self.changed_group(group, if is_own_future { Flow::Untracked } else { flow });
        self.is_in_macro = was_in_macro;
        changed
    }

    /// A block that holds a scope gets a tracker, so that what runs in the scope is inside it.
    fn async_block(&mut self, keywords: &[TokenTree], body: &Group) -> Option<Vec<TokenTree>> {
        let had_scope = std::mem::take(&mut self.has_scope);
        let body = self
            .runs_elsewhere(body, if self.is_in_macro { Flow::Untracked } else { Flow::Tracked });
        let has_scope = std::mem::replace(&mut self.has_scope, had_scope);
        let (private, body) = (&self.private, body?);
        let block = quote!(#(#keywords)* #body);
        Some(tokens::split(if has_scope {
            quote!(#private::Instrumented::new(#private::Tracker::for_scopes(), #private::Unchecked, #block))
        } else {
            block
        }))
    }

    /// The braces of a closure or an async block.
    fn runs_elsewhere(&mut self, body: &Group, flow: Flow) -> Option<Group> {
        let changed = self.changed_group(body, flow);
        let body = changed.as_ref().unwrap_or(body);
        let offer = self.offer(&tokens::split(body.stream()));
        offer
            .map(|offer| tokens::group(Delimiter::Brace, after(&offer, body), body.span()))
            .or(changed)
    }
}

fn flow_of_closure(body: &[TokenTree], awaiting_macros: &[&str]) -> Flow {
    if awaits(body, awaiting_macros) { Flow::Untracked } else { Flow::Sync }
}

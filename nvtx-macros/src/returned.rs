//! What a plain function or a closure returns: a future that its range must cover, or something else.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::quote;
use syn::spanned::Spanned;

use crate::args::Args;
use crate::body::Walker;
use crate::fragment;
use crate::future_tail::Tail;
use crate::signature::{Function, outside_generics};
use crate::site::Site;
use crate::syntax::has_foreign_macro;
use crate::tokens::{self, as_group, is_any_word, is_punct, is_word, local};

/// The future of a plain function.
pub(crate) enum Returned {
    /// Always one async block, which is wrapped where it is written.
    Written(Tail),
    /// An `impl Future`.
    Opaque,
    /// One whose type must stay as it is.
    Boxed,
}

impl Returned {
    /// `None` if nothing that is written says that it has one.
    pub(crate) fn of(function: &Function, args: &Args) -> Option<Self> {
        let output = function.output();
        if let Some(tail) = Tail::of(&function.body) {
            // Only futures behind a `dyn` can be of several kinds. A macro may hide a `return`.
            let may_hide = has_foreign_macro(&tail.before) && !is_dyn_of_more(&output);
            let is_only_one = mentions(&output, &["impl"]) || !(tail.returns_early() || may_hide);
            return Some(if is_only_one { Self::Written(tail) } else { Self::Boxed });
        }
        if is_word(output.first(), "impl") {
            let is_future = |at| is_any_word(output.get(at), &["Future", "TryFuture"]);
            return outside_generics(&output).any(is_future).then_some(Self::Opaque);
        }
        if is_boxed_future(&output) {
            return Some(Self::Boxed);
        }
        args.polls.and_then(|_| Tail::blocked_on(&function.body)).map(Self::Written)
    }
}

/// The traits of the first `dyn` in the type, by the last segments of their paths.
fn traits_of_dyn(output: &[TokenTree]) -> Option<Vec<String>> {
    let rest = &output[output.iter().position(|token| is_word(Some(token), "dyn"))? + 1..];
    let is_trait = |&at: &usize| {
        matches!(rest[at], TokenTree::Ident(_))
            && !is_punct(rest.get(at + 1), ":")
            && !is_punct(tokens::before(rest, at, 1), "'")
    };
    Some(outside_generics(rest).filter(is_trait).map(|at| rest[at].to_string()).collect())
}

/// Whether it is a `dyn` with a trait that a wrapped future lacks.
fn is_dyn_of_more(output: &[TokenTree]) -> bool {
    traits_of_dyn(output).is_some_and(|all| {
        all.iter().any(|name| !["Future", "Send", "Sync"].contains(&name.as_str()))
    })
}

/// Whether the type is written as a boxed future, or named as its aliases are: `Self::Future`,
/// `BoxFuture<'_, T>` or `ResponseFuture`.
fn is_boxed_future(output: &[TokenTree]) -> bool {
    outer_name(output).is_some_and(|name| match name.as_str() {
        "Pin" => traits_of_dyn(output).is_some_and(|all| all.iter().any(|name| name == "Future")),
        name => name.ends_with("Future") || name.ends_with("Fut"),
    })
}

fn mentions(output: &[TokenTree], words: &[&str]) -> bool {
    tokens::find_word(output.iter().cloned().collect(), words).is_some()
}

/// The last segment of the type's path, if it is one.
fn outer_name(output: &[TokenTree]) -> Option<String> {
    let is_path =
        is_punct(output.first(), ":<") || matches!(output.first(), Some(TokenTree::Ident(_)));
    if !is_path || is_any_word(output.first(), &["impl", "dyn", "fn", "for", "unsafe", "extern"]) {
        return None;
    }
    let names = outside_generics(output).filter(|&at| matches!(output[at], TokenTree::Ident(_)));
    names.last().map(|at| output[at].to_string())
}

/// Whether the type is named as a `Result` is, or is a future of one.
pub(crate) fn names_result(output: &[TokenTree]) -> bool {
    let is_result = |rest: &[TokenTree]| {
        let rest = as_group(rest.first(), Delimiter::None)
            .map_or_else(|| rest.to_vec(), |it| tokens::split(it.stream()));
        let path = rest
            .iter()
            .take_while(|it| matches!(it, TokenTree::Ident(_)) || is_punct(Some(it), ":"));
        path.last().is_some_and(|name| name.to_string().ends_with("Result"))
    };
    if !is_word(output.first(), "impl") && !is_boxed_future(output) {
        return is_result(output);
    }
    // It follows `Output =`, or else is an alias's first argument that is no lifetime.
    let is_output =
        |&at: &usize| is_word(output.get(at), "Output") && is_punct(output.get(at + 1), "=");
    let first_argument = || {
        let first = output.iter().position(|token| is_punct(Some(token), "<"))? + 1;
        Some(first + if is_punct(output.get(first), "'") { ["'", "name", ","].len() } else { 0 })
    };
    let start = (0..output.len()).find(is_output).map(|at| at + 2).or_else(first_argument);
    start.and_then(|start| output.get(start..)).is_some_and(is_result)
}

/// A statement that does not compile if the type is a future after all.
pub(crate) fn refuse_future(private: &TokenStream, output: &[TokenTree]) -> Option<TokenStream> {
    // These stand for work that is under way, or for a constructor's own type.
    const SETTLED: [&str; 4] = ["Handle", "Receiver", "Self", "Task"];
    let name = outer_name(output)?;
    let named = with_named_future(private, output);
    let output = named.as_deref().unwrap_or(output);
    // Asking of the commonest types would only slow the build.
    let is_common = name.starts_with(char::is_lowercase)
        || ["Option", "Result", "String", "Vec"].contains(&name.as_str());
    (!is_common
        && !SETTLED.iter().any(|known| name.ends_with(known))
        && !mentions(output, &["impl"]))
    .then(|| {
        let output = fragment::join(output);
        let check = tokens::located_at(quote!(.nvtx_check_return()), output.span());
        quote!(if false {
            use #private::{IsNoFuture as _, IsSomeFuture as _};
            (&#private::Returned::<#output>::NEW) #check;
        })
    })
}

/// The type with a named future in place of its `impl Future<Output = …>`, as in `Timeout<…>`.
fn with_named_future(private: &TokenStream, output: &[TokenTree]) -> Option<Vec<TokenTree>> {
    let end_of_type = |start: usize| {
        let mut depth = 0;
        (start..output.len()).find(|&at| {
            depth += tokens::angle_step(output, at);
            depth < 0 || depth == 0 && is_punct(output.get(at), ",")
        })
    };
    let start = output.iter().position(|token| is_word(Some(token), "impl"))?;
    let end = end_of_type(start)?;
    let future = (start..end).find(|&at| is_word(output.get(at), "Future"))?;
    let first = future + ["Future", "<", "Output", "="].len();
    let result = fragment::join(output.get(first..end_of_type(first)?.min(end))?);
    Some(
        [&output[..start], &tokens::split(quote!(#private::Pending<#result>)), &output[end..]]
            .concat(),
    )
}

/// A statement for a wrapped closure, which does not compile if that returns a future.
pub(crate) fn refuse_future_of_closure(site: &Site<'_>, body: &[TokenTree]) -> Option<TokenStream> {
    // What `spawn` returns stands for work that is under way.
    let mut last = body.to_vec();
    while let Some(block) = as_group(last.last(), Delimiter::Brace) {
        last = tokens::split(block.stream());
    }
    let spawns = is_any_word(
        tokens::before(&last, last.len(), 2),
        &["spawn", "spawn_blocking", "spawn_local"],
    );
    (site.args.sync.is_none() && !spawns).then(|| {
        let private = &site.private;
        let place = body.first().map_or_else(Span::call_site, TokenTree::span);
        let refusal = tokens::located_at(
            quote!(#private::end_the_closure_in_an_async_block_or_add_sync()),
            place,
        );
        quote!(if false { return #refusal; })
    })
}

/// Statements that wrap the future which `run` gives, in the tracker that `track` does. `boxed_at` is
/// where its type is written, if that must stay the same.
pub(crate) fn wrap(
    site: &Site<'_>,
    track: &TokenStream,
    walker: &Walker,
    run: &TokenStream,
    boxed_at: Option<Span>,
    checks_result: bool,
) -> TokenStream {
    let (private, check) = (&site.private, site.result_check(checks_result));
    let [tracker, making, future] = ["tracker", "making", "future"].map(local);
    let track = site.recordable(&quote!(let #tracker = #track;));
    let call = walker.binding(&quote!(#private::Tracker::token(&#tracker)));
    let wrapped = match boxed_at {
        Some(place) => {
            tokens::located_at(quote!(#private::Boxed::wrap(#future, #tracker, #check)), place)
        }
        None => quote!(#private::Instrumented::new(#tracker, #check, #future)),
    };
    quote! {
        #track
        #call
        let #future = {
            let #making = #private::Tracker::while_making(&#tracker);
            #run
        };
        #wrapped
    }
}

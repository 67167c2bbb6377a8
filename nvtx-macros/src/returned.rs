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
            // Only futures behind a `dyn` can be of several kinds.
            let is_only_one = mentions(&output, &["impl"])
                || !(tail.returns_early() || has_foreign_macro(&tail.before));
            return Some(if is_only_one { Self::Written(tail) } else { Self::Boxed });
        }
        let is_future = |name: &String| name.ends_with("Future") || name.ends_with("Fut");
        if is_word(output.first(), "impl") {
            let mut bounds = outside_generics(&output).map(|at| output[at].to_string());
            return bounds
                .any(|name| is_future(&name) && name != "IntoFuture")
                .then_some(Self::Opaque);
        }
        match outer_name(&output) {
            Some(name) if is_future(&name) || name == "Pin" && mentions(&output, &["Future"]) => {
                Some(Self::Boxed)
            }
            _ => args.polls.and_then(|_| Tail::blocked_on(&function.body)).map(Self::Written),
        }
    }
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
    let after_output =
        output.iter().position(|token| is_word(Some(token), "Output")).map(|at| at + 2);
    let rest = output.get(after_output.unwrap_or(0)..).unwrap_or_default();
    let rest = as_group(rest.first(), Delimiter::None)
        .map_or_else(|| rest.to_vec(), |it| tokens::split(it.stream()));
    let path = rest
        .iter()
        .take_while(|token| matches!(token, TokenTree::Ident(_)) || is_punct(Some(token), ":"));
    path.last().is_some_and(|name| name.to_string().ends_with("Result"))
}

/// A statement that does not compile if the type is a future after all.
pub(crate) fn refuse_future(private: &TokenStream, output: &[TokenTree]) -> Option<TokenStream> {
    // The last four stand for work that is under way, or for a constructor's own type. Asking of the
    // others would only slow the build.
    const SETTLED: [&str; 8] =
        ["Option", "Result", "String", "Vec", "Handle", "Receiver", "Self", "Task"];
    let name = outer_name(output)?;
    let is_settled =
        name.starts_with(char::is_lowercase) || SETTLED.iter().any(|known| name.ends_with(known));
    (!is_settled && !mentions(output, &["impl"])).then(|| {
        let output = fragment::join(output);
        let check = tokens::located_at(quote!(.nvtx_check_return()), output.span());
        quote!(if false {
            use #private::{IsNoFuture as _, IsSomeFuture as _};
            (&#private::Returned::<#output>::NEW) #check;
        })
    })
}

/// A statement for a wrapped closure, which does not compile if that returns a future.
pub(crate) fn refuse_future_of_closure(site: &Site<'_>, body: &[TokenTree]) -> Option<TokenStream> {
    // What `spawn` returns stands for work that is under way.
    let mut last = body.to_vec();
    while let Some(block) = as_group(last.last(), Delimiter::Brace) {
        last = tokens::split(block.stream());
    }
    let spawns = tokens::before(&last, last.len(), 2)
        .is_some_and(|name| name.to_string().starts_with("spawn"));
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

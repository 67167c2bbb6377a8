//! Puts statements before a user's body, or the body into an inner block, and keeps what it means.

use proc_macro2::{Delimiter, Group, TokenStream};
use quote::{ToTokens, quote};
use syn::Lifetime;

use crate::tokens::{self, as_group, local};

/// `statements`, then `body` as the value.
///
/// The body keeps its own braces, and so its edition, and its items still come before any statement.
/// A label keeps `unused_braces` off them. The block around it has our edition, in which the body's
/// temporaries drop before what `statements` declare. A match arm would do all that too, but hides
/// an `impl Fn(…)` return type from the closure that is returned.
pub(crate) fn after(statements: &TokenStream, body: &impl ToTokens) -> TokenStream {
    let body = tokens::split(body.to_token_stream());
    let block = as_group(body.first(), Delimiter::Brace).filter(|_| body.len() == 1);
    let label = block.map(|block| {
        // Under two attributes, one label must not shadow the other.
        let depth = std::iter::successors(Some(block.clone()), block_at_end).count();
        let label = Lifetime::new(&format!("'__nvtx_body{depth}"), block.span());
        quote!(#label:)
    });
    quote!(#statements { #label #(#body)* })
}

fn block_at_end(block: &Group) -> Option<Group> {
    as_group(block.stream().into_iter().last().as_ref(), Delimiter::Brace).cloned()
}

/// Gives an inner async block or closure the return type of the function or closure around it.
/// Returns the statements to begin that with, and the inner ones: `statements`, then `body` as the value.
pub(crate) fn with_outer_type(
    private: &TokenStream,
    statements: &TokenStream,
    body: &impl ToTokens,
) -> (TokenStream, TokenStream) {
    let witness = local("witness");
    let give_type = quote!(if false { return *#witness.get(); });
    let body = after(&quote!(), body);
    // Clippy denies a block whose tail can be awaited, which a function's may be. The `if` keeps the
    // `return` reachable when the body diverges.
    let inner = quote!(#give_type #statements return if true #body else { *#witness.get() };);
    (quote!(let #witness = #private::Witness::NEW; #give_type), inner)
}

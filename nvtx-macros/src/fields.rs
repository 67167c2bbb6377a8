//! Named values, as `fields(…)` and `nvtx_record!` take them.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Error, Result, Token, parenthesized, token};

use crate::tokens::{self, local};
use crate::value::Value;

/// The runtime has this many slots.
const MAX_FIELDS: usize = 30;
/// A reader gives these a meaning of their own.
pub(crate) const RESERVED: [&str; 2] = ["payload", "outcome"];

pub(crate) struct Fields {
    pub list: Vec<Field>,
    /// Where the user wrote them.
    pub span: Span,
}

pub(crate) struct Field {
    pub name: String,
    pub span: Span,
    /// The runtime's method for it.
    method: &'static str,
    /// `None` for `_`.
    pub value: Option<TokenStream>,
    pub has_sigil: bool,
}

impl Fields {
    /// The parentheses after `key`.
    pub(crate) fn parse_list(key: &Ident, input: ParseStream<'_>) -> Result<Self> {
        if !input.peek(token::Paren) {
            return Err(Error::new(
                key.span(),
                "fields go in parentheses: `fields(size, file = %path)`",
            ));
        }
        let inner;
        parenthesized!(inner in input);
        let list = parse_all(&inner)?;
        if let Some(field) = list.iter().find(|field| field.name == "payload") {
            return Err(Error::new(
                field.span,
                "`payload` is an argument of its own: `payload = …`",
            ));
        }
        Ok(Self { list, span: key.span() })
    }
}

/// Fields with commas between them, to the end of the input.
pub(crate) fn parse_all(input: ParseStream<'_>) -> Result<Vec<Field>> {
    let list: Vec<_> =
        Punctuated::<Field, Token![,]>::parse_terminated(input)?.into_iter().collect();
    for (at, Field { name, span, .. }) in list.iter().enumerate() {
        if list[..at].iter().any(|earlier| earlier.name == *name) {
            return Err(Error::new(*span, format!("the field `{name}` is given twice; keep one")));
        }
        if name == "outcome" {
            let message = "`outcome` is set by `err`, a panic or a cancellation; take another name";
            return Err(Error::new(*span, message));
        }
    }
    Ok(list)
}

pub(crate) fn check_count(count: usize, span: Span) -> Result<()> {
    if count <= MAX_FIELDS {
        return Ok(());
    }
    let message = format!(
        "there is room for {MAX_FIELDS} fields, a name's variables included, and these are {count}; \
         give the rest in an `nvtx_record!`"
    );
    Err(Error::new(span, message))
}

impl Parse for Field {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let (early, span) = (parse_sigil(input)?, input.span());
        let misread = |_| Error::new(span, "expected `name = value`, or a variable alone");
        let path =
            Punctuated::<Ident, Token![.]>::parse_separated_nonempty_with(input, Ident::parse_any);
        let path = path.map_err(misread)?;
        let name = path.iter().map(|word| word.unraw().to_string()).collect::<Vec<_>>().join(".");
        let (sigil, value) = if input.is_empty() || input.peek(Token![,]) {
            (early, Some(path.to_token_stream()))
        } else if early.is_some() && input.peek(Token![=]) {
            return Err(Error::new(
                span,
                format!("`%` or `?` goes before the value: `{name} = %…`"),
            ));
        } else {
            input.parse::<Token![=]>().map_err(misread)?;
            if input.is_empty() || input.peek(Token![,]) {
                let message = format!("`{name}` needs a value, or `_` for one that is given later");
                return Err(Error::new(span, message));
            }
            match input.parse::<Option<Token![_]>>()? {
                Some(_) => (None, None),
                None => (parse_sigil(input)?, Some(input.parse::<Value>()?.tokens)),
            }
        };
        Ok(Self { name, span, method: sigil.unwrap_or("field"), value, has_sigil: sigil.is_some() })
    }
}

fn parse_sigil(input: ParseStream<'_>) -> Result<Option<&'static str>> {
    if input.parse::<Option<Token![%]>>()?.is_some() {
        return Ok(Some("display"));
    }
    Ok(input.parse::<Option<Token![?]>>()?.map(|_| "debug"))
}

impl Field {
    pub(crate) fn is_late(&self) -> bool {
        self.value.is_none()
    }

    pub(crate) fn reads(&self, variable: &Ident) -> bool {
        self.value.as_ref().is_some_and(|value| tokens::reads(value, variable))
    }

    /// The statement that puts the value in `slot`. It only borrows.
    pub(crate) fn fill(&self, slot: usize) -> TokenStream {
        let Some(value) = &self.value else { return TokenStream::new() };
        let span = Span::call_site().located_at(value.span());
        let (values, method) = (local("values"), Ident::new(self.method, span));
        let value = tokens::parenthesize(value.clone(), value.span());
        quote_spanned!(span=> #values.#method(#slot, &#value);)
    }
}

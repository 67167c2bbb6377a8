//! The value of one argument, checked against what its key accepts.

use std::fmt::Display;

use proc_macro2::{Ident, Span, TokenStream};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, ExprLit, Lit, LitStr, Result};

use crate::color::Color;
use crate::fragment;
use crate::template::Template;
use crate::tokens;

/// An expression, and its tokens as they were written.
pub(crate) struct Value {
    expr: Expr,
    pub tokens: TokenStream,
}

pub(crate) enum Name {
    Text(String),
    Interpolated(Template),
    Constant(TokenStream),
}

pub(crate) enum Domain {
    Named(LitStr),
    Path(TokenStream),
}

impl Parse for Value {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let (mut expr, written) = tokens::with_tokens(input, Expr::parse)?;
        while let Expr::Group(fragment) = expr {
            expr = *fragment.expr;
        }
        Ok(Self { expr, tokens: fragment::join(&written) })
    }
}

impl Value {
    pub(crate) fn error(&self, message: impl Display) -> Error {
        Error::new_spanned(&self.tokens, message)
    }

    fn string(&self) -> Option<&LitStr> {
        match &self.expr {
            Expr::Lit(ExprLit { lit: Lit::Str(string), .. }) => Some(string),
            _ => None,
        }
    }

    fn word(&self) -> Option<String> {
        match &self.expr {
            Expr::Path(path) => path.path.get_ident().map(|word| word.unraw().to_string()),
            _ => None,
        }
    }

    /// Whether it is a path or macro that can be a constant. A lower-case word is a variable.
    fn is_constant(&self) -> bool {
        let is_variable = self.word().is_some_and(|word| word.starts_with(char::is_lowercase));
        matches!(self.expr, Expr::Path(_) | Expr::Macro(_)) && !is_variable
    }

    pub(crate) fn name(self) -> Result<Name> {
        if let Some(string) = self.string() {
            let template = Template::parse(string).map_err(|problem| self.error(problem))?;
            return Ok(if template.parts.is_empty() {
                Name::Text(template.end)
            } else {
                Name::Interpolated(template)
            });
        }
        if self.is_constant() {
            return Ok(Name::Constant(self.tokens));
        }
        let variable = self.word().unwrap_or_else(|| "variable".into());
        Err(self.error(format!(
            "expected a string or a `&str` constant; a variable goes in the string: \"{{{variable}}}\""
        )))
    }

    pub(crate) fn domain(self) -> Result<Domain> {
        match self.string() {
            Some(name) => Ok(Domain::Named(name.clone())),
            None if self.is_constant() => Ok(Domain::Path(self.tokens)),
            None => Err(self.error("expected a string, or the path of a `static` `Domain`")),
        }
    }

    /// A string or a constant.
    pub(crate) fn text(self, example: &str) -> Result<TokenStream> {
        if self.string().is_some() || self.is_constant() {
            return Ok(self.tokens);
        }
        Err(self.error(format!("expected a string, such as {example:?}")))
    }

    pub(crate) fn color(&self) -> Result<Color> {
        Color::from_expr(&self.expr).ok_or_else(|| self.error(Color::expected()))
    }

    /// The variant of the runtime's `Level`.
    pub(crate) fn level(self) -> Result<Ident> {
        let variant = match self.word().as_deref() {
            Some("trace") => "Trace",
            Some("debug") => "Debug",
            Some("info") => "Info",
            _ => return Err(self.error("expected `trace`, `debug` or `info`")),
        };
        Ok(Ident::new(variant, Span::call_site()))
    }

    pub(crate) fn path(self) -> Result<TokenStream> {
        match self.expr {
            Expr::Path(_) => Ok(self.tokens),
            _ => Err(self.error("expected the path to `nvtx_runtime`, without quotes")),
        }
    }
}

//! The values of `color = …`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, ExprLit, Lit};

/// CSS's colours of these names.
const NAMED: [(&str, u32); 22] = [
    ("black", 0x000000),
    ("blue", 0x0000FF),
    ("brown", 0xA52A2A),
    ("cyan", 0x00FFFF),
    ("gold", 0xFFD700),
    ("gray", 0x808080),
    ("green", 0x008000),
    ("grey", 0x808080),
    ("indigo", 0x4B0082),
    ("lime", 0x00FF00),
    ("magenta", 0xFF00FF),
    ("maroon", 0x800000),
    ("navy", 0x000080),
    ("olive", 0x808000),
    ("orange", 0xFFA500),
    ("pink", 0xFFC0CB),
    ("purple", 0x800080),
    ("red", 0xFF0000),
    ("silver", 0xC0C0C0),
    ("teal", 0x008080),
    ("white", 0xFFFFFF),
    ("yellow", 0xFFFF00),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Color {
    Auto,
    Inherit,
    ByName,
    Rgb(u32),
}

impl Color {
    pub(crate) fn from_expr(expr: &Expr) -> Option<Self> {
        match expr {
            Expr::Path(path) => match path.path.get_ident()?.to_string().as_str() {
                "auto" => Some(Self::Auto),
                "inherit" => Some(Self::Inherit),
                "by_name" => Some(Self::ByName),
                word => {
                    NAMED.iter().find(|(name, _)| *name == word).map(|&(_, rgb)| Self::Rgb(rgb))
                }
            },
            Expr::Lit(ExprLit { lit: Lit::Int(number), .. }) => {
                number.base10_parse().ok().filter(|&rgb| rgb <= 0xFF_FFFF).map(Self::Rgb)
            }
            _ => None,
        }
    }

    pub(crate) fn expected() -> String {
        let names = NAMED.map(|(name, _)| name).join(", ");
        format!("expected `auto`, `inherit`, `by_name`, `0xRRGGBB` or one of {names}")
    }

    /// The variant of the runtime's `Color`.
    pub(crate) fn variant(self) -> TokenStream {
        match self {
            Self::Auto => quote!(Auto),
            Self::Inherit => quote!(Inherit),
            Self::ByName => quote!(ByName),
            Self::Rgb(rgb) => quote!(Rgb(#rgb)),
        }
    }
}

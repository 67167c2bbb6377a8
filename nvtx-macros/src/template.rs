//! A name that interpolates, taken apart so that each variable can also be a field.

use proc_macro2::Ident;
use syn::LitStr;
use syn::ext::IdentExt;

pub(crate) struct Template {
    /// As it was written.
    pub written: LitStr,
    pub parts: Vec<Part>,
    /// The text after the last variable.
    pub end: String,
}

pub(crate) struct Part {
    /// The text before the variable.
    pub literal: String,
    pub variable: String,
    /// The variable in its braces, where it means what it did in the whole string.
    pub placeholder: LitStr,
}

impl Template {
    /// The error says what is wrong with the string.
    pub(crate) fn parse(written: &LitStr) -> Result<Self, String> {
        const UNMATCHED: &str = "a brace has no partner; a name shows one as `{{` or `}}`";
        let (text, mut parts, mut literal) = (written.value(), Vec::new(), String::new());
        let mut rest = text.as_str();
        while let Some(at) = rest.find(['{', '}']) {
            literal.push_str(&rest[..at]);
            rest = &rest[at..];
            let taken = if rest.starts_with("{{") || rest.starts_with("}}") {
                literal.push_str(&rest[..1]);
                2
            } else {
                let end = rest.find('}').filter(|&end| end > 0).ok_or(UNMATCHED)?;
                let (variable, widths) = variables(&rest[1..end]);
                std::iter::once(variable).chain(widths).try_for_each(check)?;
                let placeholder = LitStr::new(&rest[..=end], written.span());
                let (literal, variable) = (std::mem::take(&mut literal), variable.to_owned());
                parts.push(Part { literal, variable, placeholder });
                end + 1
            };
            rest = &rest[taken..];
        }
        Ok(Self { written: written.clone(), parts, end: literal + rest })
    }

    pub(crate) fn reads(&self, wanted: &Ident) -> bool {
        self.parts.iter().any(|part| {
            let placeholder = part.placeholder.value();
            let (variable, mut widths) = variables(placeholder.trim_matches(['{', '}']));
            wanted.unraw() == variable || widths.any(|width| wanted.unraw() == width)
        })
    }
}

/// What is between a pair of braces names a value, and maybe widths, as `{value:width$}` does.
fn variables(placeholder: &str) -> (&str, impl Iterator<Item = &str>) {
    let (value, spec) = placeholder.split_once(':').unwrap_or((placeholder, ""));
    let counts = spec.split_inclusive('$').filter_map(|part| part.strip_suffix('$'));
    let names =
        counts.filter_map(|part| part.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next());
    (value.trim(), names.map(|name| name.trim_start_matches('0')))
}

fn check(variable: &str) -> Result<(), String> {
    if !variable.starts_with(|c: char| !c.is_ascii_digit()) {
        Err("a name takes its variables in the braces: \"step {index}\"".into())
    } else if variable.starts_with(char::is_alphabetic) && variable.contains('.') {
        Err(format!("a name takes only variables; make it a field: `fields(name = {variable})`"))
    } else {
        Ok(())
    }
}

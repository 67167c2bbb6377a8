//! The page's scripts and style, as they are set into it.

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

macro_rules! modules {
    ($($name:ident)+) => {
        &[$((stringify!($name), include_str!(concat!("page/", stringify!($name), ".js")))),+]
    };
}

/// Each module's name and source.
const MODULES: &[(&str, &str)] = modules!(
    address arrows bars cards columns details dom figures format gutter keys labels layout main overview page
    panel path plots pointer query ranks rows ruler scene search sheets stepping summary surface table theme trace
    tracks viewport work
);

const SHEETS: &[&str] = &[
    include_str!("page/base.css"),
    include_str!("page/timeline.css"),
    include_str!("page/details.css"),
    include_str!("page/panel.css"),
];

/// An import map that holds each module itself, as `page/NAME.js`, for the browser to link.
pub(super) fn import_map() -> String {
    let entries = MODULES.iter().map(|(name, source)| {
        let source = BASE64_STANDARD.encode(source);
        format!(r#""page/{name}.js": "data:text/javascript;base64,{source}""#)
    });
    format!("{{\"imports\": {{\n{}\n}}}}", entries.collect::<Vec<_>>().join(",\n"))
}

/// Browsers hash it with plain line feeds, whatever a checkout has made of them.
pub(super) fn style() -> String {
    SHEETS.iter().flat_map(|sheet| sheet.lines()).flat_map(|line| ["\n", line]).collect()
}

/// SHA-256, as a content security policy spells it.
pub(super) fn digest(text: &str) -> String {
    BASE64_STANDARD.encode(Sha256::digest(text))
}

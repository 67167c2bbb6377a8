//! The page's script and style, as they are set into it.

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

/// They become one module by losing their imports. So each import must take one line, top-level
/// names must differ, and `main.js` must come last.
const MODULES: &[&str] = &[
    include_str!("page/arrows.js"),
    include_str!("page/bars.js"),
    include_str!("page/columns.js"),
    include_str!("page/details.js"),
    include_str!("page/dom.js"),
    include_str!("page/format.js"),
    include_str!("page/gutter.js"),
    include_str!("page/keys.js"),
    include_str!("page/labels.js"),
    include_str!("page/layout.js"),
    include_str!("page/overview.js"),
    include_str!("page/page.js"),
    include_str!("page/pointer.js"),
    include_str!("page/rows.js"),
    include_str!("page/ruler.js"),
    include_str!("page/search.js"),
    include_str!("page/surface.js"),
    include_str!("page/theme.js"),
    include_str!("page/trace.js"),
    include_str!("page/viewport.js"),
    include_str!("page/work.js"),
    include_str!("page/main.js"),
];

const SHEETS: &[&str] = &[
    include_str!("page/base.css"),
    include_str!("page/timeline.css"),
    include_str!("page/details.css"),
];

pub(super) struct Asset {
    pub text: String,
    /// The page's content security policy allows this text, and no other.
    pub hash: String,
}

impl Asset {
    pub(super) fn script() -> Self {
        let lines = MODULES.iter().flat_map(|module| module.lines());
        Self::from_lines(lines.filter(|line| !line.starts_with("import ")))
    }

    pub(super) fn style() -> Self {
        Self::from_lines(SHEETS.iter().flat_map(|sheet| sheet.lines()))
    }

    /// Browsers hash the text with plain line feeds, whatever a checkout has made of them.
    fn from_lines<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        let text: String = lines.flat_map(|line| ["\n", line]).collect();
        let hash = format!("sha256-{}", BASE64_STANDARD.encode(Sha256::digest(&text)));
        Self { text, hash }
    }
}

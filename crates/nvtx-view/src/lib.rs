//! A timeline as one HTML page that needs no network.
//!
//! `lanes` gives each range a place, `tables` lists what the page shows, and `column` packs
//! that small. The files in `page/` unpack and draw it.
#![forbid(unsafe_code)]

mod assets;
mod column;
mod lanes;
mod tables;

use std::fmt::{self, Write as _};
use std::io::{self, BufWriter, Write};

use nvtx_model::{Printable, Timeline};

/// Writes a page that shows `timeline` under the heading `title`. `out` needs no buffer.
pub fn write_html(timeline: &Timeline, title: &str, out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    write_page(timeline, title, &mut out)?;
    out.flush()
}

fn write_page(timeline: &Timeline, title: &str, out: &mut dyn Write) -> io::Result<()> {
    let style = assets::style();
    let faults = timeline.faults();
    let warnings: Vec<_> =
        timeline.warnings.iter().map(|warning| &*warning.without_folders).collect();
    let (title, warnings) = (Printable(title).to_string(), warnings.join("\n"));
    write!(
        out,
        include_str!("page/page.html"),
        title = Escaped(&title),
        faults = if faults.is_empty() { String::new() } else { faults.to_string() },
        warnings = Escaped(&warnings),
        import_map = assets::import_map(),
        // Modules inherit a nonce, and not a hash. No text can hold its own digest, so none of the
        // user's could pass for a script.
        nonce = assets::digest(&format!("{title}\n{warnings}")),
        style_hash = assets::digest(&style),
        style = style,
    )?;
    tables::write(timeline, out)?;
    // The script looks for this, to tell a page that was cut off.
    out.write_all(b"<template id=\"end\"></template>\n</body>\n</html>\n")
}

/// Text for an element's content.
struct Escaped<'a>(&'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            _ => f.write_char(character),
        })
    }
}

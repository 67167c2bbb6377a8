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

/// The most ranges, marks, samples and GPU operations of a page. A browser needs some 130 bytes for each.
pub const MAX_ITEMS: usize = 10_000_000;

/// Writes a page that shows `timeline` under the heading `title`. `out` needs no buffer. For a
/// timeline that no page can hold, it fails before it writes anything.
pub fn write_html(timeline: &Timeline, title: &str, out: impl Write) -> io::Result<()> {
    let samples: usize = timeline.counters().map(|counter| counter.samples().count()).sum();
    let items = timeline.ranges().count() + timeline.marks().count() + timeline.gpu_work().len();
    if items + samples > MAX_ITEMS {
        return Err(too_large());
    }
    let mut out = BufWriter::with_capacity(1 << 16, out);
    write_page(timeline, title, &mut out)?;
    out.flush()
}

/// The error for more than [`MAX_ITEMS`].
#[must_use]
pub fn too_large() -> io::Error {
    let cause = format!(
        "the trace has more than the {} million ranges, marks and samples that a page holds; cut a \
         window with `--from` and `--to`, as in `nvtx view --from=-2s`",
        MAX_ITEMS / 1_000_000
    );
    io::Error::new(io::ErrorKind::FileTooLarge, cause)
}

fn write_page(timeline: &Timeline, title: &str, out: &mut dyn Write) -> io::Result<()> {
    let style = assets::style();
    let faults = timeline.faults();
    let [warnings, notes] = [false, true].map(|is_note| {
        let lines = timeline.warnings.iter().filter(|line| line.is_note == is_note);
        Vec::from_iter(lines.map(|line| &*line.without_folders)).join("\n")
    });
    let title = Printable(title).to_string();
    write!(
        out,
        include_str!("page/page.html"),
        title = Escaped(&title),
        faults = if faults.is_empty() { String::new() } else { faults.to_string() },
        warnings = Escaped(&warnings),
        notes = Escaped(&notes),
        import_map = assets::import_map(),
        // Modules inherit a nonce, and not a hash. No text can hold its own digest, so none of the
        // user's could pass for a script.
        nonce = assets::digest(&format!("{title}\n{warnings}\n{notes}")),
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

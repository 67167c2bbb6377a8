//! A timeline as one HTML page that needs no network.
//!
//! [`lanes`] gives each range a place, [`tables`] lists what the page shows, and [`column`] packs
//! that small. The files in `page/` unpack and draw it.

mod assets;
mod column;
mod lanes;
mod tables;

use std::fmt::{self, Write as _};
use std::io::{self, BufWriter, Write};

use crate::Timeline;
use crate::text::Printable;
use assets::Asset;

impl Timeline {
    /// Writes a page that shows this timeline in a browser, under the heading `title`.
    ///
    /// The page is one file and uses no network. It has a lane per thread, zoom and search, and a
    /// click on a call lights up that call's work on every thread. `out` needs no buffer.
    ///
    /// ```
    /// use nvtx_trace::{Attributes, Event, EventKind, ThreadId, Trace};
    ///
    /// let thread = ThreadId { pid: 1, tid: 1 };
    /// let trace = Trace::from_iter([
    ///     Event::new(0, thread, EventKind::Push(Attributes::new("io", "read"))),
    ///     Event::new(900, thread, EventKind::Pop { domain: "io" }),
    /// ]);
    /// let mut page = Vec::new();
    /// trace.write_html("One read", &mut page)?;
    /// assert!(page.starts_with(b"<!DOCTYPE html>"));
    /// # Ok::<(), std::io::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of `out`.
    pub fn write_html(&self, title: &str, out: impl Write) -> io::Result<()> {
        let mut out = BufWriter::with_capacity(1 << 16, out);
        write_page(self, title, &mut out)?;
        out.flush()
    }
}

fn write_page(timeline: &Timeline, title: &str, out: &mut dyn Write) -> io::Result<()> {
    let (script, style) = (Asset::script(), Asset::style());
    let faults = timeline.faults();
    let warnings: Vec<_> =
        timeline.warnings.iter().map(|warning| &*warning.without_folders).collect();
    write!(
        out,
        include_str!("page/page.html"),
        title = Escaped(&Printable(title).to_string()),
        faults = if faults.is_empty() { String::new() } else { faults.to_string() },
        warnings = Escaped(&warnings.join("\n")),
        script = script.text,
        script_hash = script.hash,
        style = style.text,
        style_hash = style.hash,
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

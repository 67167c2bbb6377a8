//! Tables for a terminal.

use std::fmt::Write as _;
use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use super::cell::{Cell, Tone};
use super::columns::Table;

/// Wider text is not cut: the rest of its row moves to the next line.
const WIDEST: usize = 56;
const GAP: usize = 2;

pub(super) fn print(out: &mut dyn Write, table: &Table<'_>) -> io::Result<()> {
    let titles =
        table.columns.iter().map(|column| (Cell::from(&*column.name), Some(Style::new().bold())));
    let cells = (0..table.rows).flat_map(|row| table.row(row)).map(|cell| (cell, None));
    let coloured = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
    // All cells, each with its length and its width.
    let (mut text, mut sizes, mut widths) =
        (String::new(), Vec::new(), vec![0; table.columns.len()]);
    for (place, (cell, given)) in titles.chain(cells).enumerate() {
        let start = text.len();
        _ = write!(text, "{cell}");
        let own = &text[start..];
        let width = if own.is_ascii() { own.len() } else { own.width() };
        if width <= WIDEST || given.is_some() {
            let widest = &mut widths[place % table.columns.len()];
            *widest = width.max(*widest);
        }
        if coloured && start < text.len() {
            let (style, own) = (given.unwrap_or_else(|| style(&cell)), text.split_off(start));
            _ = write!(text, "{style}{own}{style:#}");
        }
        sizes.push([text.len() - start, width].map(|size| size as u32));
    }
    let (layout, mut rest) = (Layout { widths, is_text: table.text_columns() }, &*text);
    sizes.chunks(table.columns.len()).try_for_each(|row| {
        let cells = row.iter().map(|&[len, width]| {
            let own;
            (own, rest) = rest.split_at(len as usize);
            (own, width as usize)
        });
        layout.line(out, cells)
    })
}

fn style(cell: &Cell) -> Style {
    match cell {
        Cell::Text(_, Tone::Bad) => AnsiColor::Red.on_default(),
        Cell::Text(_, Tone::Good) => AnsiColor::Green.on_default(),
        Cell::Bar(_) => AnsiColor::Cyan.on_default(),
        _ => Style::new(),
    }
}

struct Layout {
    widths: Vec<usize>,
    is_text: Vec<bool>,
}

impl Layout {
    fn line<'a>(
        &self,
        out: &mut dyn Write,
        cells: impl Iterator<Item = (&'a str, usize)>,
    ) -> io::Result<()> {
        let mut line = Vec::with_capacity(256);
        // Where the cursor is, and where the next column begins.
        let (mut cursor, mut left) = (0, 0);
        for ((text, width), (&room, &is_text)) in cells.zip(self.widths.iter().zip(&self.is_text)) {
            let start = if is_text { left } else { left + room.saturating_sub(width) };
            left += room + GAP;
            if text.is_empty() {
                continue;
            }
            if cursor > 0 && cursor + GAP > start {
                line.push(b'\n');
                cursor = 0;
            }
            line.resize(line.len() + start - cursor, b' ');
            line.extend_from_slice(text.as_bytes());
            cursor = start + width;
        }
        line.push(b'\n');
        out.write_all(&line)
    }
}

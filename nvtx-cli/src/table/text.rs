//! Tables for a terminal.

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
    let titles = table.columns.iter().map(|column| Cell::from(&*column.name).for_people());
    let mut widths: Vec<usize> = titles.clone().map(|title| title.width()).collect();
    for row in 0..table.rows {
        for (widest, cell) in widths.iter_mut().zip(table.row(row)) {
            let width = Some(cell.for_people().width()).filter(|&width| width <= WIDEST);
            *widest = width.unwrap_or(0).max(*widest);
        }
    }
    let coloured = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
    let layout = Layout { widths, is_text: table.text_columns(), coloured };
    layout.line(out, titles.map(|title| (title, Style::new().bold())))?;
    (0..table.rows).try_for_each(|row| {
        layout.line(out, table.row(row).map(|cell| (cell.for_people(), style(&cell))))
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
    coloured: bool,
}

impl Layout {
    fn line(
        &self,
        out: &mut dyn Write,
        cells: impl Iterator<Item = (String, Style)>,
    ) -> io::Result<()> {
        let mut line = Vec::with_capacity(256);
        // Where the cursor is, and where the next column begins.
        let (mut cursor, mut left) = (0, 0);
        for ((text, style), (&room, &is_text)) in cells.zip(self.widths.iter().zip(&self.is_text)) {
            let width = text.width();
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
            if self.coloured {
                write!(line, "{style}{text}{style:#}")?;
            } else {
                line.extend_from_slice(text.as_bytes());
            }
            cursor = start + width;
        }
        line.push(b'\n');
        out.write_all(&line)
    }
}

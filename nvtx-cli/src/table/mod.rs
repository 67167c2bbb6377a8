//! Rows and columns, and the four ways to print them.

mod cell;
mod data;
mod markdown;
mod text;

use std::io::{self, Write};

use serde_json::Value;

pub use cell::{Cell, Tone};
pub use markdown::escape as escape_markdown;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Aligned, with readable units
    Table,
    /// Exact, with times in nanoseconds
    Csv,
    /// Exact, with times in nanoseconds
    Json,
    /// For a pull request
    Markdown,
}

impl Format {
    pub fn is_for_people(self) -> bool {
        matches!(self, Self::Table | Self::Markdown)
    }
}

struct Column<'a> {
    name: &'static str,
    cell: Box<dyn Fn(usize) -> Cell + 'a>,
}

/// Cells are made as they are printed.
pub struct Table<'a> {
    /// Its member's name in JSON.
    key: &'static str,
    columns: Vec<Column<'a>>,
    rows: usize,
    /// For people: a line above it, and one below.
    pub heading: Option<String>,
    pub footnote: Option<String>,
}

impl Table<'_> {
    fn row(&self, row: usize) -> impl Iterator<Item = Cell> {
        self.columns.iter().map(move |column| (column.cell)(row))
    }

    /// Whether each column holds text, which is aligned to the left.
    fn text_columns(&self) -> Vec<bool> {
        let is_text = |column: &Column<'_>| {
            let mut cells = (0..self.rows).map(&column.cell);
            cells.find(|cell| !matches!(cell, Cell::Empty)).is_some_and(|cell| cell.is_text())
        };
        self.columns.iter().map(is_text).collect()
    }
}

/// Builds a table of `T`s. People and programs get different columns: a column has a title for the
/// first, a key for the second, or both.
pub struct Columns<'a, T> {
    table: Table<'a>,
    rows: &'a [T],
    for_people: bool,
}

impl<'a, T> Columns<'a, T> {
    pub fn new(key: &'static str, rows: &'a [T], format: Format) -> Self {
        let table =
            Table { key, columns: Vec::new(), rows: rows.len(), heading: None, footnote: None };
        Self { table, rows, for_people: format.is_for_people() }
    }

    pub fn both<C: Into<Cell>>(
        mut self,
        title: &'static str,
        key: &'static str,
        cell: impl Fn(&'a T) -> C + 'a,
    ) -> Self {
        let (name, rows) = (if self.for_people { title } else { key }, self.rows);
        self.table
            .columns
            .push(Column { name, cell: Box::new(move |row| cell(&rows[row]).into()) });
        self
    }

    pub fn people<C: Into<Cell>>(
        self,
        title: &'static str,
        cell: impl Fn(&'a T) -> C + 'a,
    ) -> Self {
        if self.for_people { self.both(title, "", cell) } else { self }
    }

    pub fn programs<C: Into<Cell>>(
        self,
        key: &'static str,
        cell: impl Fn(&'a T) -> C + 'a,
    ) -> Self {
        if self.for_people { self } else { self.both("", key, cell) }
    }

    pub fn when(self, condition: bool, add: impl FnOnce(Self) -> Self) -> Self {
        if condition { add(self) } else { self }
    }

    /// `omitted` rows were cut off by `--top`.
    pub fn finish(mut self, omitted: usize) -> Table<'a> {
        self.table.footnote = (omitted > 0).then(|| format!("… and {omitted} more"));
        self.table
    }
}

/// Prints `tables`. CSV has room for the first only, and JSON also gets the `extra` members.
pub fn print(
    out: &mut impl Write,
    format: Format,
    tables: &[Table<'_>],
    extra: &[(&str, Value)],
) -> io::Result<()> {
    let print_one = match format {
        Format::Csv => return tables.first().map_or(Ok(()), |table| data::csv(out, table)),
        Format::Json => return data::json(out, tables, extra),
        Format::Table => text::print,
        Format::Markdown => markdown::print,
    };
    for (index, table) in tables.iter().enumerate() {
        if index > 0 {
            writeln!(out)?;
        }
        if let Some(heading) = &table.heading {
            writeln!(out, "{heading}{}", if format == Format::Markdown { "\n" } else { "" })?;
        }
        if table.rows > 0 {
            print_one(out, table)?;
        }
        if let Some(footnote) = &table.footnote {
            writeln!(out, "{}{footnote}", if format == Format::Markdown { "\n" } else { "" })?;
        }
    }
    Ok(())
}

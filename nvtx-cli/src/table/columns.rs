//! What a table is made of.

use std::path::Path;

use nvtx_analysis::{Group, RangeKey};

use super::cell::Cell;
use crate::labels::Labels;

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

pub(super) struct Column<'a> {
    pub name: String,
    cell: Box<dyn Fn(usize) -> Cell + 'a>,
}

/// Cells are made as they are printed.
pub struct Table<'a> {
    /// Its member's name in JSON.
    pub(super) key: &'static str,
    pub(super) columns: Vec<Column<'a>>,
    pub(super) rows: usize,
    /// The place of the column that is named after a field.
    pub(super) group: Option<usize>,
    /// For people: a line above it, and one below.
    pub heading: Option<String>,
    pub footnote: Option<String>,
}

impl Table<'_> {
    pub(super) fn row(&self, row: usize) -> impl Iterator<Item = Cell> {
        self.columns.iter().map(move |column| (column.cell)(row))
    }

    /// Whether each column holds text, which is aligned to the left.
    pub(super) fn text_columns(&self) -> Vec<bool> {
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
        let table = Table {
            key,
            columns: Vec::new(),
            rows: rows.len(),
            group: None,
            heading: None,
            footnote: None,
        };
        Self { table, rows, for_people: format.is_for_people() }
    }

    pub fn both<C: Into<Cell>>(
        mut self,
        title: &str,
        key: &str,
        cell: impl Fn(&'a T) -> C + 'a,
    ) -> Self {
        let (name, rows) = (if self.for_people { title } else { key }, self.rows);
        self.table.columns.push(Column {
            name: name.to_owned(),
            cell: Box::new(move |row| cell(&rows[row]).into()),
        });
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

    /// A count that people see only if some row has one.
    pub fn rare(
        self,
        title: &'static str,
        key: &'static str,
        count: impl Fn(&'a T) -> u64 + 'a,
    ) -> Self {
        let is_shown = !self.for_people || self.rows.iter().any(|row| count(row) > 0);
        self.when(is_shown, |columns| columns.both(title, key, count))
    }

    /// A figure that people see only if some row has it.
    pub fn known<C: Into<Cell>>(
        self,
        title: &'static str,
        key: &'static str,
        cell: impl Fn(&'a T) -> Option<C> + 'a,
    ) -> Self {
        let is_shown = !self.for_people || self.rows.iter().any(|row| cell(row).is_some());
        self.when(is_shown, |columns| columns.both(title, key, cell))
    }

    /// What tells rows of names apart: one label for people, and its parts for programs. Only ranges
    /// have kinds.
    pub fn keyed(
        self,
        title: &'static str,
        labels: Labels<'a>,
        has_kinds: bool,
        field: Option<&str>,
        key: fn(&'a T) -> &'a RangeKey,
    ) -> Self {
        self.people(title, move |row| labels.of(key(row)))
            .programs("domain", move |row| key(row).domain())
            .programs("name", move |row| key(row).name())
            .when(has_kinds, |columns| columns.programs("kind", move |row| key(row).kind().word()))
            .group(field, move |row| key(row).group())
    }

    /// The file of each row, which people see only among `several`.
    pub fn file(self, several: bool, file: impl Fn(&'a T) -> &'a Path + 'a) -> Self {
        let is_shown = several || !self.for_people;
        self.when(is_shown, |columns| {
            columns.both("File", "file", move |row| file(row).display().to_string())
        })
    }

    /// The value of the field that splits the rows, if one does.
    pub fn group(
        mut self,
        field: Option<&str>,
        group: impl Fn(&'a T) -> Option<&'a Group> + 'a,
    ) -> Self {
        let Some(field) = field else { return self };
        self.table.group = Some(self.table.columns.len());
        self.both(field, field, group)
    }

    pub fn when(self, condition: bool, add: impl FnOnce(Self) -> Self) -> Self {
        if condition { add(self) } else { self }
    }

    /// `omitted` rows were cut off by `--top`.
    pub fn finish(mut self, omitted: usize) -> Table<'a> {
        let columns = &mut self.table.columns;
        if let Some(own) = self.table.group
            && columns.iter().filter(|column| column.name == columns[own].name).count() > 1
        {
            columns[own].name.insert_str(0, "field_");
        }
        self.table.footnote = (omitted > 0).then(|| format!("… and {omitted} more"));
        self.table
    }
}

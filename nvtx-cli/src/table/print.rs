//! Prints tables in the format that was asked for.

use std::io::{self, Write};

use serde_json::Value;

use super::columns::{Format, Table};
use super::{data, markdown, text};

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

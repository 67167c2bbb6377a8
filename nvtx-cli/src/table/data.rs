//! Tables for programs.

use std::borrow::Cow;
use std::io::{self, Write};

use nvtx_formats::{spreadsheet_text, write_inert_json};
use serde_json::Value;

use super::cell::Cell;
use super::columns::Table;

pub(super) fn csv(out: &mut dyn Write, table: &Table<'_>) -> io::Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    csv.write_record(
        table.columns.iter().map(|column| spreadsheet_text(&column.name).into_owned()),
    )?;
    for row in 0..table.rows {
        for cell in table.row(row) {
            let field = match &cell {
                Cell::Text(text, _) => spreadsheet_text(text),
                number => number.as_number().map_or(Cow::Borrowed(""), Cow::Owned),
            };
            csv.write_field(field.as_bytes())?;
        }
        csv.write_record(None::<&[u8]>)?;
    }
    csv.flush()
}

/// One row to a line. It is written as it is made, since there may be a million.
pub(super) fn json(
    out: &mut dyn Write,
    tables: &[Table<'_>],
    extra: &[(&str, Value)],
) -> io::Result<()> {
    write!(out, "{{\n  \"schema_version\": 1")?;
    for (key, value) in extra {
        write!(out, ",\n  \"{key}\": ")?;
        write_inert_json(&mut *out, value)?;
    }
    for table in tables {
        write!(out, ",\n  \"{}\": [", table.key)?;
        for row in 0..table.rows {
            write!(out, "{}\n    {{", if row == 0 { "" } else { "," })?;
            for (index, (column, cell)) in table.columns.iter().zip(table.row(row)).enumerate() {
                out.write_all(if index == 0 { b"" } else { b", " })?;
                write_inert_json(&mut *out, &column.name)?;
                out.write_all(b": ")?;
                match &cell {
                    Cell::Text(text, _) => write_inert_json(&mut *out, text)?,
                    number => write!(out, "{}", number.as_number().as_deref().unwrap_or("null"))?,
                }
            }
            write!(out, "}}")?;
        }
        write!(out, "{}]", if table.rows == 0 { "" } else { "\n  " })?;
    }
    writeln!(out, "\n}}")
}

//! Tables for pull requests.

use std::io::{self, Write};

use super::{Cell, Table};

pub(super) fn print(out: &mut dyn Write, table: &Table<'_>) -> io::Result<()> {
    let mut line = |cells: Vec<String>| writeln!(out, "| {} |", cells.join(" | "));
    line(table.columns.iter().map(|column| column.name.to_owned()).collect())?;
    let rule = |is_text| if is_text { ":--" } else { "--:" }.to_owned();
    line(table.text_columns().into_iter().map(rule).collect())?;
    let shown = |cell: Cell| match cell {
        Cell::Text(..) => escape(&cell.for_people()),
        number => number.for_people(),
    };
    (0..table.rows).try_for_each(|row| line(table.row(row).map(shown).collect()))
}

/// A line of printable text, made to show as it is.
pub fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for (at, character) in text.char_indices() {
        let is_in_word = || {
            text[..at].ends_with(char::is_alphanumeric)
                && text[at + 1..].starts_with(char::is_alphanumeric)
        };
        match character {
            '<' => escaped += "&lt;",
            '&' => escaped += "&amp;",
            '>' if at == 0 => escaped += "&gt;",
            '_' if is_in_word() => escaped.push('_'),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => {
                escaped.extend(['\\', character])
            }
            _ => escaped.push(character),
        }
    }
    // No escape keeps GitHub from making these into mentions and links, but being code does.
    if ["@", "#", "://", "www."].iter().any(|trigger| text.contains(trigger)) {
        return format!("<code>{escaped}</code>");
    }
    escaped
}

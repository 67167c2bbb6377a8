//! Tables for pull requests.

use std::io::{self, Write};

use super::cell::Cell;
use super::columns::{Column, Table};

pub(super) fn print(out: &mut dyn Write, table: &Table<'_>) -> io::Result<()> {
    let shown = |cell: Cell| match cell {
        // A table is split into cells before all else, so a bar needs its escape even in code.
        Cell::Text(..) => escape(&cell.to_string()).replace('|', r"\|"),
        number => number.to_string(),
    };
    let mut line = |cells: Vec<String>| writeln!(out, "| {} |", cells.join(" | "));
    let title = |(place, column): (usize, &Column<'_>)| match Some(place) == table.group {
        true => shown(Cell::from(&*column.name)),
        false => column.name.clone(),
    };
    line(table.columns.iter().enumerate().map(title).collect())?;
    let rule = |is_text| if is_text { ":--" } else { "--:" }.to_owned();
    line(table.text_columns().into_iter().map(rule).collect())?;
    (0..table.rows).try_for_each(|row| line(table.row(row).map(shown).collect()))
}

/// A line of printable text, made to show as it is.
pub fn escape(text: &str) -> String {
    // No escape keeps GitHub from making these into mentions and links, but being code does.
    if ["@", "#", "://", "www."].iter().any(|trigger| text.contains(trigger)) {
        let longest_run = text.split(|character| character != '`').map(str::len).max();
        let fence = "`".repeat(longest_run.unwrap_or(0) + 1);
        return format!("{fence} {text} {fence}");
    }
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
            '\\' | '`' | '*' | '_' | '[' | ']' | '~' | '$' => escaped.extend(['\\', character]),
            _ => escaped.push(character),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_link_is_code_that_its_own_backticks_cannot_end() {
        assert_eq!(super::escape("GET https://a.b/``*x*`"), "``` GET https://a.b/``*x*` ```");
    }
}

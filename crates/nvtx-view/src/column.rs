//! A column of a table, packed for the page. `page/columns.js` unpacks it.
//!
//! Each is deflated and set in base64, so no text of the user's is ever read as markup.

use std::fmt::{Display, Write as _};
use std::io::{self, Write};

use base64::prelude::BASE64_STANDARD;
use base64::write::EncoderWriter;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use nvtx_model::{Printable, Value};

/// A struct of columns, which it writes under the names `table.column`.
macro_rules! table {
    ($table:literal $name:ident { $($(#[$doc:meta])* $column:ident: $coding:ty,)* }) => {
        #[derive(Default)]
        struct $name {
            $($(#[$doc])* $column: $coding,)*
        }

        impl $name {
            fn write(self, out: &mut dyn Write) -> io::Result<()> {
                $(self.$column.write(concat!($table, ".", stringify!($column)), out)?;)*
                Ok(())
            }
        }
    };
}
pub(super) use table;

/// Numbers in LEB128: 0 for none, or else one more than the number.
#[derive(Default)]
pub(super) struct Numbers(Vec<u8>);

impl Numbers {
    pub(super) fn push(&mut self, number: impl Into<Option<u64>>) {
        let mut rest = number.into().map_or(0, |number| number.saturating_add(1));
        while rest >= 0x80 {
            self.0.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        self.0.push(rest as u8);
    }

    pub(super) fn write(self, name: &str, out: &mut dyn Write) -> io::Result<()> {
        write_element(name, "numbers", &self.0, out)
    }
}

/// Numbers that lie near each other: twice the step from the last, and one more if that is down.
#[derive(Default)]
pub(super) struct Steps {
    steps: Numbers,
    last: u64,
}

impl Steps {
    pub(super) fn push(&mut self, number: impl Into<Option<u64>>) {
        self.steps.push(number.into().map(|number| {
            let last = std::mem::replace(&mut self.last, number);
            number.abs_diff(last).min(u64::MAX / 2 - 1) << 1 | u64::from(number < last)
        }));
    }

    pub(super) fn write(self, name: &str, out: &mut dyn Write) -> io::Result<()> {
        write_element(name, "steps", &self.steps.0, out)
    }
}

/// Little-endian `f64`s.
#[derive(Default)]
pub(super) struct Floats(Vec<u8>);

impl Floats {
    pub(super) fn push(&mut self, number: f64) {
        self.0.extend(number.to_le_bytes());
    }

    pub(super) fn write(self, name: &str, out: &mut dyn Write) -> io::Result<()> {
        write_element(name, "floats", &self.0, out)
    }
}

/// Texts, one to a line.
#[derive(Default)]
pub(super) struct Lines(String);

impl Lines {
    /// Adds a user's text, with line breaks and other controls shown as escapes.
    pub(super) fn push(&mut self, text: &str) {
        self.push_value(Some(Printable(text)));
    }

    /// Adds names and values, which have no tab once they are printable.
    pub(super) fn push_pairs<'a>(
        &mut self,
        pairs: impl Iterator<Item = (&'a str, Value<&'a str>)>,
    ) {
        for (name, value) in pairs {
            let _ = write!(self.0, "{}\t{}\t", Printable(name), value.map(|text| Printable(text)));
        }
        self.0.push('\n');
    }

    /// Adds a value that prints on one line, or an empty line for none.
    pub(super) fn push_value(&mut self, value: Option<impl Display>) {
        if let Some(value) = value {
            // Writing to a `String` cannot fail.
            let _ = write!(self.0, "{value}");
        }
        self.0.push('\n');
    }

    pub(super) fn write(self, name: &str, out: &mut dyn Write) -> io::Result<()> {
        write_element(name, "lines", self.0.as_bytes(), out)
    }
}

fn write_element(name: &str, coding: &str, bytes: &[u8], out: &mut dyn Write) -> io::Result<()> {
    write!(out, r#"<script type="text/plain" data-column="{name}" data-coding="{coding}">"#)?;
    let base64 = EncoderWriter::new(out, &BASE64_STANDARD);
    let mut deflated = ZlibEncoder::new(base64, Compression::new(2));
    deflated.write_all(bytes)?;
    deflated.finish()?.finish()?.write_all(b"</script>\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_none_apart_from_zero() {
        let mut column = Numbers::default();
        [None, Some(0), Some(126), Some(127)].into_iter().for_each(|number| column.push(number));
        assert_eq!(column.0, [0, 1, 127, 0x80, 1]);
    }

    #[test]
    fn steps_go_up_and_down_and_pass_over_none() {
        let mut column = Steps::default();
        [Some(10), None, Some(10), Some(7)].into_iter().for_each(|number| column.push(number));
        assert_eq!(column.steps.0, [21, 0, 1, 8]);
    }

    #[test]
    fn a_text_with_line_breaks_takes_one_line() {
        let mut column = Lines::default();
        ["a\r\nb", "", "c"].into_iter().for_each(|text| column.push(text));
        assert_eq!(column.0, "a\\r\\nb\n\nc\n");
    }
}

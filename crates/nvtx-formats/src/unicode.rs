//! Text as UTF-8 without a byte-order mark, however it was saved.

use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::error::Problem;
use super::reading::Reading;
use super::source::{Peeked, Source};

pub(super) fn decode(input: Peeked<'_>) -> io::Result<Peeked<'_>> {
    Peeked::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input))
}

/// Gives `read` the text of a file, decompressed and as UTF-8.
///
/// # Errors
///
/// If `read` fails, or the file cannot be read to its end. The error does not name the file.
pub fn read_text<T>(
    path: &Path,
    read: impl FnOnce(&mut dyn Read) -> Result<T, Problem>,
) -> Result<T, Problem> {
    let reading = Reading::new(None, &|_| {});
    let outcome = read(&mut decode(Source::open(path, &reading)?.content)?);
    reading.take_warnings().pop().map_or(outcome, |cut| Err(Problem::invalid(cut)))
}

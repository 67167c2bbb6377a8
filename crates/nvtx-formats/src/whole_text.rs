//! A text file in memory as a whole, for readers that borrow from it.

use std::fs;
use std::io::Read;
use std::path::Path;

use super::error::Problem;
use super::source::{Reading, Source};
use super::unicode;

/// Bytes in such a file, once it is decompressed.
const LIMIT: u64 = 2 << 30;

/// Reads `path` into `buffer`, decompressed and as UTF-8. The error does not name the file.
pub fn read_whole_text<'a>(path: &Path, buffer: &'a mut Vec<u8>) -> Result<&'a str, Problem> {
    let too_large =
        || Problem::invalid(format_args!("larger than the limit of {} GiB", LIMIT >> 30));
    let size = fs::metadata(path)?.len();
    if size > LIMIT {
        return Err(too_large());
    }
    let reading = Reading::new(None, &|_| {});
    let mut text = unicode::decode(Source::open(path, &reading)?.content)?.take(LIMIT + 1);
    buffer.clear();
    buffer.reserve(size as usize + 1);
    text.read_to_end(buffer)?;
    if text.limit() == 0 {
        return Err(too_large());
    }
    if let Some(warning) = reading.take_warnings().pop() {
        return Err(Problem::Invalid(warning.line));
    }
    str::from_utf8(buffer).map_err(|error| {
        let lines = buffer[..error.valid_up_to()].split(|&byte| byte == b'\n');
        let (line, column) = lines.fold((0, 0), |(count, _), line| (count + 1, line.len() + 1));
        Problem::invalid(format_args!("not UTF-8 at line {line} column {column}"))
    })
}

//! Tells a format by its first bytes.

use super::error::Problem;
use super::{limits, ndjson};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Binary {
    Native,
    Sqlite,
    /// A `.nsys-rep`, which only Nsight Systems can read.
    NsightReport,
}

impl Binary {
    pub(super) fn of(head: &[u8]) -> Option<Self> {
        [
            (&nvtx_protocol::file::MAGIC[..], Self::Native),
            (b"SQLite format 3\0", Self::Sqlite),
            (b"NVIDIA Tegra Profiler Report", Self::NsightReport),
        ]
        .into_iter()
        .find_map(|(magic, format)| head.starts_with(magic).then_some(format))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Text {
    Ndjson,
    Chrome,
}

impl Text {
    /// `head` is UTF-8, if it is text.
    pub(super) fn of(head: &[u8]) -> Result<Self, Problem> {
        match head.trim_ascii_start() {
            [] if head.len() >= limits::RECORD => Err(Problem::invalid(format_args!(
                "the white space at its start is {}",
                limits::record_too_long()
            ))),
            [] => Err(Problem::invalid("the file is empty")),
            [b'{' | b'[', 0, ..] | [0, b'{' | b'[', ..] => {
                Err(Problem::invalid("not UTF-8, and no byte-order mark says what else"))
            }
            text if ndjson::is_ndjson(text) => Ok(Self::Ndjson),
            text @ [b'{' | b'[', ..] if !is_heading(text) => Ok(Self::Chrome),
            [0x89, b'N', b'V', b'T', b'X', ..] | [0xEF, 0xBF, 0xBD, b'N', b'V', b'T', b'X', ..] => {
                Err(Problem::invalid(
                    "a .nvtx file that was copied as text; copy it again as binary",
                ))
            }
            _ => Err(Problem::invalid(
                "not a trace: expected .nvtx, ndjson, Chrome JSON or an SQLite export of Nsight Systems",
            )),
        }
    }
}

/// Such as `[package]` or `[INFO]`, which only begins as JSON does.
fn is_heading(text: &[u8]) -> bool {
    matches!(text, [b'[', first, ..] if first.is_ascii_alphabetic()) && !text.starts_with(b"[null")
}

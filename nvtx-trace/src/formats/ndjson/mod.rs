//! ndjson: a header line, then one event per line. `docs/formats.md` describes it.

mod line;
mod order;
mod read;
mod write;

use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

pub(super) use read::{is_ndjson, read};
pub use write::NdjsonWriter;

use super::error::Error;
use super::pids::DistinctPids;
use super::source::{Reading, Source};
use super::unicode;
use crate::pending_file::replace_file;
use crate::trace::{Trace, TraceBuilder};

/// The header's `format`.
const FORMAT: &str = "nvtx";
/// The version that is written, and the newest that is read.
const VERSION: u64 = 1;

impl Trace {
    /// Writes every event as ndjson, which [`read_ndjson`](Self::read_ndjson) reads back exactly.
    /// `out` needs no buffer, and is flushed.
    ///
    /// # Errors
    ///
    /// If `out` fails.
    pub fn write_ndjson(&self, out: impl Write) -> io::Result<()> {
        let mut writer = NdjsonWriter::new(BufWriter::new(out))?;
        self.events().try_for_each(|event| writer.write(&event))?;
        writer.flush()
    }

    /// Reads ndjson. If its last line is cut off, the trace has the others, and a
    /// [warning](crate::Timeline::warnings).
    ///
    /// # Errors
    ///
    /// If `input` fails, is not ndjson, has a damaged line, or is of a newer version.
    pub fn read_ndjson(input: impl Read) -> Result<Self, Error> {
        let reading = Reading::new(None, &|_| {});
        let mut builder = TraceBuilder::default();
        let mut sink = DistinctPids::new(&mut builder);
        Source::new(input, None, &reading)
            .and_then(|source| read(unicode::decode(source.content)?, &reading, &mut sink))
            .map_err(|problem| Error::new(None, problem))?;
        let mut trace = builder.finish();
        trace.timeline.warnings = reading.take_warnings();
        Ok(trace)
    }

    /// Writes it to a file as ndjson, for [`open`](Self::open) or the `nvtx` command. A file that
    /// exists is replaced once the new one is whole.
    ///
    /// # Errors
    ///
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        replace_file(path, |file| self.write_ndjson(file))
            .map_err(|error| Error::new(Some(path), error))
    }
}

//! ndjson: a header line, then one event per line. `docs/formats.md` describes it.

mod fields;
mod header;
mod line;
mod order;
mod read;
mod write;

use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use nvtx_model::{Events, Trace, TraceBuilder};

pub(super) use header::is_ndjson;
pub(super) use read::read;
pub use write::NdjsonWriter;

use super::error::Error;
use super::pids::DistinctPids;
use super::reading::Reading;
use super::source::Source;
use super::unicode;
use crate::pending_file::replace_file;

/// Writes every event. `out` needs no buffer, and is flushed.
pub fn write_ndjson(events: &Events, out: impl Write) -> io::Result<()> {
    let mut writer = NdjsonWriter::new(BufWriter::new(out))?;
    events.iter().try_for_each(|event| writer.write(&event))?;
    writer.flush()
}

/// Reads ndjson, and no other format.
pub fn read_ndjson(input: impl Read) -> Result<Trace, Error> {
    let reading = Reading::new(None, &|_| {});
    let mut builder = TraceBuilder::default();
    let mut sink = DistinctPids::new(&mut builder);
    let warnings = Source::new(input, None, &reading)
        .and_then(|source| read(unicode::decode(source.content)?, &reading, &mut sink))
        .and_then(|()| reading.finish(&mut sink))
        .map_err(|problem| Error::new(None, problem))?;
    let mut trace = builder.finish();
    trace.timeline.warnings = warnings;
    Ok(trace)
}

/// Writes every event to a file, which is replaced once the new one is whole.
pub fn save_ndjson(events: &Events, path: &Path) -> Result<(), Error> {
    replace_file(path, |file| write_ndjson(events, file))
        .map_err(|error| Error::new(Some(path), error))
}

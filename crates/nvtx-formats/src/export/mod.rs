//! Writers for other tools' formats.

mod chrome;
mod chrome_entry;
mod folded;
mod perfetto;

use std::io::{self, BufWriter, Write};

use nvtx_model::{Events, Sink, Timeline};

pub use chrome::ChromeWriter;

/// Writes Perfetto's protobuf format. `out` needs no buffer, and is flushed.
pub fn write_perfetto(timeline: &Timeline, out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    perfetto::write(timeline, &mut out)?;
    out.flush()
}

/// Writes folded stacks for a flame graph. `out` needs no buffer, and is flushed.
pub fn write_folded(timeline: &Timeline, out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    folded::write(timeline, &mut out)?;
    out.flush()
}

/// Writes Chrome JSON. `out` needs no buffer, and is flushed.
pub fn write_chrome(events: &Events, out: impl Write) -> io::Result<()> {
    let mut writer = ChromeWriter::new(BufWriter::new(out));
    events.iter().try_for_each(|event| writer.event(event)).map_err(|stopped| stopped.0)?;
    writer.finish().map(drop)
}

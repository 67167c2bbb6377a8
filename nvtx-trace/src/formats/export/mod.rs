//! Writers for other tools' formats.

mod chrome;
mod chrome_entry;
mod folded;
mod perfetto;

use std::io::{self, BufWriter, Write};

pub use chrome::ChromeWriter;

use crate::event::Sink;
use crate::timeline::Timeline;
use crate::trace::Trace;

impl Timeline {
    /// Writes Perfetto's protobuf format, with an arrow from each submit to its task. `out` needs no
    /// buffer, and is flushed.
    ///
    /// # Errors
    ///
    /// If `out` fails.
    pub fn write_perfetto(&self, out: impl Write) -> io::Result<()> {
        let mut out = BufWriter::new(out);
        perfetto::write(self, &mut out)?;
        out.flush()
    }

    /// Writes folded stacks for a flame graph: each distinct path of ranges, with its exclusive time
    /// in nanoseconds. `out` needs no buffer, and is flushed.
    ///
    /// # Errors
    ///
    /// If `out` fails.
    pub fn write_folded(&self, out: impl Write) -> io::Result<()> {
        let mut out = BufWriter::new(out);
        folded::write(self, &mut out)?;
        out.flush()
    }
}

impl Trace {
    /// Writes Chrome JSON, which reads back to the same ranges, marks, calls and tasks. `out` needs
    /// no buffer, and is flushed.
    ///
    /// # Errors
    ///
    /// If `out` fails.
    pub fn write_chrome(&self, out: impl Write) -> io::Result<()> {
        let mut writer = ChromeWriter::new(BufWriter::new(out));
        self.events().for_each(|event| writer.event(event));
        writer.finish().map(drop)
    }
}

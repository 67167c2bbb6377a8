//! Where a result goes. A file appears whole or not at all.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use nvtx_formats::PendingFile;

use crate::input;
use crate::message::Usage;

const BUFFER: usize = 1 << 16;

/// A buffered writer whose errors name it. Dropped without [`finish`](Self::finish), it leaves a
/// file as it was.
///
/// Once a pipe is closed the rest is discarded, so that a gate's exit status survives `| head`.
pub struct Output {
    writer: Box<dyn Write>,
    /// Unlike a `BufWriter`'s, it is not written out after a failure.
    buffer: Vec<u8>,
    is_terminal: bool,
    name: String,
    pending: Option<PendingFile>,
    closed: bool,
    written: u64,
}

impl Output {
    pub fn stdout() -> Self {
        Self::new(io::stdout(), "standard output".to_owned())
    }

    /// `path` may be `-`, a device or a FIFO. It must not be among `inputs`, which are the files
    /// and folders that the command reads. Call it first, so that a wrong path fails early.
    pub fn create(path: &Path, inputs: &[PathBuf]) -> anyhow::Result<Self> {
        if path == Path::new("-") {
            return Ok(Self::stdout());
        }
        let name = path.display().to_string();
        // Comparing opens both, and opening a FIFO would block.
        let is_output =
            |file: &PathBuf| file.is_file() && same_file::is_same_file(file, path).unwrap_or(false);
        if path.is_file() && input::list(inputs, &mut drop)?.iter().any(is_output) {
            return Err(Usage(format!("{name}: the output is also an input")).into());
        }
        Self::open(path, name.clone()).with_context(|| format!("cannot write {name}"))
    }

    fn open(path: &Path, name: String) -> io::Result<Self> {
        let pending = PendingFile::create(path)?;
        let file = pending.file().try_clone()?;
        Ok(Self { pending: Some(pending), ..Self::new(file, name) })
    }

    fn new(writer: impl Write + IsTerminal + 'static, name: String) -> Self {
        let (is_terminal, buffer) = (writer.is_terminal(), Vec::with_capacity(BUFFER));
        Self {
            writer: Box::new(writer),
            buffer,
            is_terminal,
            name,
            pending: None,
            closed: false,
            written: 0,
        }
    }

    pub fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    /// How many bytes it has been given.
    pub fn written(&self) -> u64 {
        self.written
    }

    /// Flushes, and puts a file in its place.
    pub fn finish(mut self) -> anyhow::Result<()> {
        self.flush()?;
        drop(self.writer);
        let committed = self.pending.map_or(Ok(()), PendingFile::commit);
        committed.with_context(|| format!("cannot write {}", self.name))
    }

    /// Writes out the buffer, and then `more`.
    fn send(&mut self, more: &[u8]) -> io::Result<()> {
        let Self { writer, buffer, closed, .. } = self;
        let sent = match closed {
            true => Ok(()),
            false => writer
                .write_all(buffer)
                .and_then(|()| writer.write_all(more))
                .and_then(|()| writer.flush()),
        };
        buffer.clear();
        match sent {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => *closed = true,
            Err(error) => {
                return Err(io::Error::new(
                    error.kind(),
                    format!("cannot write {}: {error}", self.name),
                ));
            }
            Ok(()) => {}
        }
        Ok(())
    }
}

impl Write for Output {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.buffer.len() + bytes.len() <= BUFFER {
            self.buffer.extend_from_slice(bytes);
        } else {
            self.send(bytes)?;
        }
        self.written += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.send(&[])
    }
}

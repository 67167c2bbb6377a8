//! Where a result goes. A file appears whole or not at all.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use tempfile::TempPath;

use crate::input;
use crate::message::Usage;

/// A buffered writer whose errors name it. Dropped without [`finish`](Self::finish), it leaves a
/// file as it was.
///
/// Once a pipe is closed the rest is discarded, so that a gate's exit status survives `| head`.
pub struct Output {
    writer: BufWriter<Box<dyn Write>>,
    name: String,
    /// The temporary file that is being written, and the path that it will take.
    rename: Option<(TempPath, PathBuf)>,
    closed: bool,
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
        if path.is_file() && input::files(inputs)?.iter().any(is_output) {
            return Err(Usage(format!("{name}: the output is also an input")).into());
        }
        Self::open(path, name.clone()).with_context(|| format!("cannot write {name}"))
    }

    fn open(path: &Path, name: String) -> io::Result<Self> {
        // Opening what exists also refuses a folder, or a file that is read-only.
        let permissions = match OpenOptions::new().append(true).open(path) {
            Ok(file) if is_descriptor(path) || !path.is_file() => return Ok(Self::new(file, name)),
            Ok(file) => Some(file.metadata()?.permissions()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let target = follow_links(path)?;
        let folder = target.parent().unwrap_or(&target);
        fs::metadata(folder)?;
        // Unlike the crate's own files, this gets the permissions of any new file.
        let temporary = tempfile::Builder::new()
            .prefix(".nvtx-")
            .make_in(folder, |path| File::create_new(path));
        let (file, temporary) = temporary?.into_parts();
        if let Some(permissions) = permissions {
            file.set_permissions(permissions)?;
        }
        Ok(Self { rename: Some((temporary, target)), ..Self::new(file, name) })
    }

    fn new(writer: impl Write + 'static, name: String) -> Self {
        let writer = BufWriter::with_capacity(1 << 16, Box::new(writer) as _);
        Self { writer, name, rename: None, closed: false }
    }

    /// Flushes, and puts a file in its place.
    pub fn finish(mut self) -> anyhow::Result<()> {
        self.flush()?;
        drop(self.writer);
        if let Some((temporary, target)) = self.rename {
            let renamed = temporary.persist(target).map_err(|failure| failure.error);
            renamed.with_context(|| format!("cannot write {}", self.name))?;
        }
        Ok(())
    }

    #[cold]
    fn failed(&mut self, error: io::Error) -> io::Result<()> {
        if error.kind() == io::ErrorKind::BrokenPipe {
            self.closed = true;
            return Ok(());
        }
        Err(io::Error::new(error.kind(), format!("cannot write {}: {error}", self.name)))
    }
}

impl Write for Output {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.closed {
            self.writer.write_all(bytes).or_else(|error| self.failed(error))?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.closed { Ok(()) } else { self.writer.flush().or_else(|error| self.failed(error)) }
    }
}

/// Whether `path` names a stream that the shell opened, whatever file is behind it.
fn is_descriptor(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|prefix| path.starts_with(prefix))
}

/// The absolute path that writing to `path` would reach, whether or not a file is there.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    // Opening the path has shown that the links form no loop.
    while let Ok(target) = fs::read_link(&path) {
        path.pop();
        path.push(target);
    }
    Ok(path)
}

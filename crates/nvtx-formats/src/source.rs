//! A file's bytes, whether it is on disk, in a pipe or compressed.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use super::error::Problem;
use super::limits;
use super::reading::Reading;

/// The size of read buffers.
pub(super) const BUFFER: usize = 1 << 16;

/// The path of standard input. It is not opened, which a socket cannot be, and Windows lacks it.
pub const STDIN: &str = "/dev/stdin";

/// A stream whose beginning can be looked at before it is read.
pub(super) struct Peeked<'a>(io::Chain<Cursor<Vec<u8>>, Box<dyn Read + 'a>>);

impl<'a> Peeked<'a> {
    pub(super) fn new(mut input: impl Read + 'a) -> io::Result<Self> {
        const ENOUGH: usize = 4096;
        let mut head = Vec::new();
        // White space says nothing about a format.
        while head.trim_ascii_start().len() < ENOUGH && head.len() < limits::RECORD {
            let wanted = head.len().max(ENOUGH);
            if input.by_ref().take(wanted as u64).read_to_end(&mut head)? < wanted {
                break;
            }
        }
        Ok(Self(Cursor::new(head).chain(Box::new(input))))
    }

    pub(super) fn head(&self) -> &[u8] {
        self.0.get_ref().0.get_ref()
    }
}

impl Read for Peeked<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

/// Reports progress, and enforces the limit on size.
struct Metered<'a, R> {
    input: R,
    position: u64,
    reading: &'a Reading<'a>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        self.position += count as u64;
        limits::check_size(self.position)?;
        self.reading.reached(self.position);
        Ok(count)
    }
}

impl<R: Seek> Seek for Metered<'_, R> {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        self.position = self.input.seek(target)?;
        Ok(self.position)
    }
}

/// The content of a file, decompressed.
pub(super) struct Source<'a> {
    pub content: Peeked<'a>,
    /// The file itself, if it holds the content as it is.
    plain: Option<File>,
    reading: &'a Reading<'a>,
}

impl<'a> Source<'a> {
    pub(super) fn open(path: &Path, reading: &'a Reading<'a>) -> Result<Self, Problem> {
        if path == Path::new(STDIN) {
            return Self::new(io::stdin(), None, reading);
        }
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        if metadata.is_dir() {
            return Err(Problem::invalid("a folder, not a trace"));
        }
        limits::check_size(metadata.len())?;
        let plain = metadata.is_file().then(|| file.try_clone()).transpose()?;
        Self::new(file, plain, reading)
    }

    /// The bytes of a pipe as they come, within the limit on size.
    pub(super) fn raw(path: &Path, reading: &'a Reading<'a>) -> io::Result<impl Read + use<'a>> {
        let input: Box<dyn Read> = if path == Path::new(STDIN) {
            Box::new(io::stdin())
        } else {
            Box::new(File::open(path)?)
        };
        Ok(Metered { input, position: 0, reading })
    }

    pub(super) fn new(
        input: impl Read + 'a,
        plain: Option<File>,
        reading: &'a Reading<'a>,
    ) -> Result<Self, Problem> {
        let content = Peeked::new(Metered { input, position: 0, reading })?;
        if !content.head().starts_with(&[0x1F, 0x8B]) {
            return Ok(Self { content, plain, reading });
        }
        #[cfg(feature = "gzip")]
        {
            let content = Peeked::new(super::gzip::Gunzip::new(content, reading))?;
            Ok(Self { content, plain: None, reading })
        }
        #[cfg(not(feature = "gzip"))]
        Err(Problem::needs_feature("compressed with gzip", "gzip"))
    }

    #[cfg(feature = "nsight")]
    pub(super) fn is_packed(&self) -> bool {
        self.plain.is_none()
    }

    /// Calls `read` with the absolute path of a file that holds the content: `path`, from which it
    /// was opened, or else a temporary one.
    #[cfg(feature = "nsight")]
    pub(super) fn on_disk(
        mut self,
        path: &Path,
        read: impl FnOnce(&Path) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        if let Some(path) = self.plain.and_then(|_| path.canonicalize().ok()) {
            return read(&path);
        }
        let mut copy = tempfile::NamedTempFile::new()?;
        io::copy(&mut self.content, &mut copy)?;
        read(copy.path())
    }

    /// The content from its first byte, through a temporary file if need be.
    pub(super) fn seekable(mut self) -> Result<impl Read + Seek + 'a, Problem> {
        let (mut input, reading) = match self.plain {
            Some(file) => (file, self.reading),
            None => {
                let mut copy = tempfile::tempfile()?;
                io::copy(&mut self.content, &mut copy)?;
                (copy, self.reading)
            }
        };
        input.rewind()?;
        // Large reads pass the buffer by, and after a small one the reader may jump.
        Ok(BufReader::with_capacity(4096, Metered { input, position: 0, reading }))
    }
}

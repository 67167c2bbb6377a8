//! Numbers in bytes, and what can be wrong with them, in any version.

use std::fmt::Display;
use std::io::{self, Read, Seek, SeekFrom};

use nvtx_model::{Event, EventKind, Sink, Stopped, ThreadId};
use nvtx_protocol::chunk::{self, Anchor};

use crate::error::Problem;
use crate::reading::Reading;

pub(super) fn word(bytes: &[u8], offset: usize) -> u32 {
    bytes[offset..].first_chunk().map_or(0, |word| u32::from_le_bytes(*word))
}

pub(super) fn wide(bytes: &[u8], offset: usize) -> u64 {
    bytes[offset..].first_chunk().map_or(0, |word| u64::from_le_bytes(*word))
}

pub(super) fn anchor(bytes: &[u8], offset: usize) -> Anchor {
    Anchor { ticks: wide(bytes, offset), nanos: wide(bytes, offset + 8) }
}

/// Reads up to `len` bytes at `offset`, and says whether all were there.
pub(super) fn read_at(
    input: &mut (impl Read + Seek),
    offset: u64,
    len: usize,
    bytes: &mut Vec<u8>,
) -> io::Result<bool> {
    bytes.clear();
    // This keeps what is buffered, which may be many small chunks.
    let position = input.stream_position()?;
    input.seek_relative(offset.wrapping_sub(position).cast_signed())?;
    Ok(input.take(len as u64).read_to_end(bytes)? == len)
}

pub(super) fn read_header(input: &mut (impl Read + Seek), len: usize) -> Result<Vec<u8>, Problem> {
    let mut header = Vec::new();
    // It is read afresh, since it may have changed.
    input.rewind()?;
    let is_whole = read_at(input, 0, len, &mut header)?;
    is_whole.then_some(header).ok_or_else(|| Problem::invalid("cut off within its header"))
}

pub(super) fn damaged(offset: u64, cause: impl Display) -> Problem {
    Problem::invalid(format_args!("damaged at byte {offset}: {cause}"))
}

/// Where a chunk's records are.
pub(super) struct Place {
    pub(super) kind: chunk::Kind,
    pub(super) size: usize,
    pub(super) offset: u64,
    pub(super) len: usize,
}

impl Place {
    /// Of the chunk at `offset`, whose whole header is given. It begins alike in every version.
    pub(super) fn of(header: &[u8], offset: u64, alignment: usize) -> Result<Self, Problem> {
        let kind = chunk::Kind::of(word(header, chunk::KIND));
        let kind = kind.ok_or_else(|| damaged(offset, "expected a chunk"))?;
        let size = word(header, chunk::SIZE) as usize;
        let used = (word(header, chunk::USED) & !chunk::SEALED) as usize;
        if size > chunk::MAX_SIZE {
            let limit = chunk::MAX_SIZE >> 20;
            let cause = format!("a chunk is larger than the limit of {limit} MiB");
            return Err(damaged(offset, cause));
        }
        if !size.is_multiple_of(alignment) || !(header.len()..=size).contains(&used) {
            let cause = format!("a chunk of {size} bytes claims to hold {used}");
            return Err(damaged(offset, cause));
        }
        Ok(Self { kind, size, offset: offset + header.len() as u64, len: used - header.len() })
    }

    /// As many of the records as the file has.
    pub(super) fn read(&self, input: &mut (impl Read + Seek)) -> io::Result<Vec<u8>> {
        let mut records = Vec::with_capacity(self.len);
        read_at(input, self.offset, self.len, &mut records).map(|_| records)
    }

    /// Reads the records into `buffer` for `decode`, which says how far it got if it fails.
    pub(super) fn decode(
        &self,
        input: &mut (impl Read + Seek),
        buffer: &mut Vec<u8>,
        decode: impl FnOnce(&[u8]) -> Result<(), (usize, Fault)>,
    ) -> Result<(), Problem> {
        let is_whole = read_at(input, self.offset, self.len, buffer)?;
        self.judge(decode(buffer), is_whole)
    }

    /// Where the file is cut off, a record may be too.
    pub(super) fn judge(
        &self,
        decoded: Result<(), (usize, Fault)>,
        is_whole: bool,
    ) -> Result<(), Problem> {
        match decoded {
            Err((_, Fault::Incomplete)) if !is_whole => Ok(()),
            Err((_, Fault::Stopped(stopped))) => Err(stopped.into()),
            Err((at, cause)) => Err(damaged(self.offset + at as u64, cause)),
            Ok(()) => Ok(()),
        }
    }
}

/// What a file's header says is missing from it.
#[derive(Clone, Copy)]
pub(super) struct Losses {
    /// The length that the file should have.
    pub(super) end: u64,
    /// What stopped the recording, or 0.
    pub(super) errno: u32,
    pub(super) events: u64,
}

impl Losses {
    pub(super) fn report(
        &self,
        input: &mut impl Seek,
        reading: &Reading<'_>,
        sink: &mut impl Sink,
    ) -> Result<(), Problem> {
        let (len, Self { end, errno, events: count }) = (input.seek(SeekFrom::End(0))?, *self);
        if len < end {
            reading.warn_of_cut(format_args!(
                "cut off at byte {len} of {end}; read all that is whole"
            ));
        }
        if errno != 0 {
            let cause = if cfg!(target_os = "linux") {
                io::Error::from_raw_os_error(errno.cast_signed()).to_string()
            } else {
                format!("Linux error {errno}")
            };
            reading.warn(format_args!("the recording stopped early: {cause}"));
        }
        if count > 0 {
            sink.event(Event::new(0, ThreadId::default(), EventKind::Lost { count }))?;
        }
        Ok(())
    }
}

/// Why a chunk could not be decoded to its end.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("a record runs past the end of its chunk")]
    Incomplete,
    #[error("a record is of no known kind")]
    UnknownKind,
    #[error("a record lacks what its kind must have")]
    Short,
    #[error("a record refers to a text that its chunk does not have")]
    UnknownText,
    #[error("{}", .0.0)]
    Stopped(Stopped),
}

impl From<Stopped> for Fault {
    fn from(stopped: Stopped) -> Self {
        Self::Stopped(stopped)
    }
}

/// Bytes that are read from their start.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a>(pub(super) &'a [u8]);

impl<'a> Cursor<'a> {
    #[inline]
    pub(super) fn word(&mut self) -> Option<u32> {
        let (word, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(u32::from_le_bytes(*word))
    }

    #[inline]
    pub(super) fn wide(&mut self) -> Option<u64> {
        Some(u64::from(self.word()?) | u64::from(self.word()?) << 32)
    }

    #[inline]
    pub(super) fn bytes(&mut self, len: usize) -> Option<&'a [u8]> {
        self.0.split_off(..len)
    }
}

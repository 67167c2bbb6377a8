//! The memory that one writer appends to, wherever it came from.

use std::ptr::NonNull;

use nvtx_protocol::chunk::{self, Anchor, Kind};
use nvtx_protocol::record::{self, Record};

use crate::fill::Fill;

/// A thread's first chunks have this size, so that many brief threads take little memory.
pub(crate) const SMALL: usize = 4 << 10;
/// Its later ones have this, which holds any record.
pub(crate) const LARGE: usize = 128 << 10;

/// What a writer asks of its next chunk.
#[derive(Clone, Copy)]
pub(crate) struct Request {
    pub(crate) kind: Kind,
    /// The bytes that it must have.
    pub(crate) needed: usize,
    /// The bytes of the writer's earlier chunks.
    pub(crate) written: usize,
}

impl Request {
    pub(crate) fn needs_large(self) -> bool {
        self.needed > SMALL
    }

    pub(crate) fn prefers_large(self) -> bool {
        self.needs_large() || self.written >= 8 * SMALL
    }
}

/// The address of a header and records. One thread writes them, and any may read what that has
/// published. Whoever has one must know that the memory has not been given back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct RawChunk(pub(crate) NonNull<u8>);

// SAFETY: readers see only published bytes, which the one writer never changes again.
unsafe impl Send for RawChunk {}
// SAFETY: as for `Send`.
unsafe impl Sync for RawChunk {}

/// The process and the thread that a chunk with these records belongs to.
pub fn author(mut records: &[u8]) -> Option<[u32; 2]> {
    let first = Record::take(&mut records)
        .filter(|first| first.head.kind() == Some(record::Kind::Thread))?;
    let ids = first.fields.as_chunks().0.first_chunk()?;
    Some(ids.map(u32::from_le_bytes))
}

impl RawChunk {
    /// Writes a header, and publishes it.
    ///
    /// # Safety
    /// `base` must be aligned, and the caller's alone for `size` bytes.
    pub(crate) unsafe fn begin(
        base: NonNull<u8>,
        size: usize,
        kind: Kind,
        number: u64,
        anchor: Anchor,
    ) -> Self {
        // SAFETY: the caller vouches for the memory.
        unsafe {
            base.add(chunk::KIND).cast().write(kind as u32);
            base.add(chunk::SIZE).cast().write(size as u32);
            base.add(chunk::NUMBER).cast().write(number);
            base.add(chunk::ANCHOR).cast().write(anchor.to_bytes());
        }
        Self(base).fill().publish(chunk::HEADER);
        Self(base)
    }

    fn field<T>(self, offset: usize) -> T {
        // SAFETY: the callers name aligned numbers of the header, which never change.
        unsafe { self.0.add(offset).cast().read() }
    }

    /// `None` if the program has overwritten it.
    pub fn kind(self) -> Option<Kind> {
        Kind::of(self.field(chunk::KIND))
    }

    pub(crate) fn size(self) -> usize {
        self.field::<u32>(chunk::SIZE) as usize
    }

    /// Its place in the order in which chunks were begun.
    pub fn number(self) -> u64 {
        self.field(chunk::NUMBER)
    }

    /// When it was begun.
    pub fn anchor(self) -> Anchor {
        let [ticks, nanos] = self.field(chunk::ANCHOR);
        Anchor { ticks, nanos }
    }

    #[inline]
    pub(crate) fn fill(&self) -> &Fill {
        // SAFETY: the header has an aligned word here, which is only ever accessed atomically.
        unsafe { self.0.add(chunk::USED).cast().as_ref() }
    }

    /// The records published so far, and whether there will be no more.
    ///
    /// # Safety
    /// The chunk must have `size` bytes, and not be given back during `'a`.
    pub(crate) unsafe fn records<'a>(self, size: usize) -> (&'a [u8], bool) {
        let (used, sealed) = self.fill().observe();
        let len = used.min(size).saturating_sub(chunk::HEADER);
        // SAFETY: the bytes from the header up to `used` are written, and never change again.
        (unsafe { std::slice::from_raw_parts(self.0.add(chunk::HEADER).as_ptr(), len) }, sealed)
    }
}

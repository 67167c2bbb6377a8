//! The memory that one writer appends to.

use std::alloc::{self, Layout};
use std::ptr::NonNull;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Release;

use nvtx_protocol::record::{Anchor, ChunkKind, chunk};

use crate::fill::Fill;
use crate::sys::Mapping;

/// A header and records. One thread writes it, and any may read what that has published.
#[derive(Debug)]
pub struct Chunk {
    base: NonNull<u8>,
    size: usize,
    /// `None` for memory from the heap.
    mapping: Option<Mapping>,
}

// SAFETY: the chunk owns its memory.
unsafe impl Send for Chunk {}
// SAFETY: readers see only published bytes, which the one writer never changes again.
unsafe impl Sync for Chunk {}

impl Chunk {
    pub(crate) fn on_heap(size: usize, kind: ChunkKind) -> Option<Self> {
        // SAFETY: the size is at least a header's.
        let base = NonNull::new(unsafe { alloc::alloc(Self::layout(size.max(chunk::HEADER))?) })?;
        let chunk = Self { base, size: size.max(chunk::HEADER), mapping: None };
        Some(chunk.with_header(kind, Anchor::default()))
    }

    /// `mapping` is at least a page long.
    pub(crate) fn mapped(mapping: Mapping, kind: ChunkKind, anchor: Anchor) -> Self {
        Self { base: mapping.base, size: mapping.len, mapping: Some(mapping) }
            .with_header(kind, anchor)
    }

    fn layout(size: usize) -> Option<Layout> {
        Layout::from_size_align(size, align_of::<u64>()).ok()
    }

    fn with_header(self, kind: ChunkKind, anchor: Anchor) -> Self {
        // SAFETY: the header is inside the memory, which is aligned and not yet shared.
        unsafe {
            self.base.add(chunk::SIZE).cast().write(self.size as u32);
            self.base.add(chunk::USED).cast().write(chunk::HEADER as u32);
            self.base.add(chunk::ANCHOR).cast().write([anchor.ticks, anchor.nanos]);
            // Last, so that a process that is killed here leaves a gap rather than a broken header.
            AtomicU32::from_ptr(self.base.add(chunk::KIND).cast().as_ptr())
                .store(kind as u32, Release);
        }
        self
    }

    pub(crate) fn base(&self) -> NonNull<u8> {
        self.base
    }

    pub(crate) fn size(&self) -> usize {
        self.size
    }

    pub(crate) fn fill(&self) -> &Fill {
        // SAFETY: `base` is a chunk's, and lives as long as `self`.
        unsafe { fill_at(self.base) }
    }

    /// The records published so far, and whether there will be no more.
    pub fn records(&self) -> (&[u8], bool) {
        let (used, sealed) = self.fill().observe();
        // SAFETY: the bytes from the header up to `used` are written, and never change again.
        let records = unsafe {
            std::slice::from_raw_parts(self.base.add(chunk::HEADER).as_ptr(), used - chunk::HEADER)
        };
        (records, sealed)
    }
}

/// # Safety
/// `base` must be that of a chunk which outlives `'a`.
#[inline]
pub(crate) unsafe fn fill_at<'a>(base: NonNull<u8>) -> &'a Fill {
    // SAFETY: the header has an aligned word here, which is only ever accessed atomically.
    unsafe { base.add(chunk::USED).cast().as_ref() }
}

impl Drop for Chunk {
    fn drop(&mut self) {
        if let (None, Some(layout)) = (&self.mapping, Self::layout(self.size)) {
            // SAFETY: `on_heap` allocated this memory with this layout.
            unsafe { alloc::dealloc(self.base.as_ptr(), layout) };
        }
    }
}

//! The memory of chunks, which is counted, and used again once nobody holds it.

use std::ptr::NonNull;

use nvtx_protocol::chunk;

use crate::chunk::{LARGE, RawChunk, Request, SMALL};
use crate::clock::Clock;
use crate::sys::memory::{self, List};

/// So much is kept for later, since fresh pages cost a quarter of a range's time.
const SPARE_BYTES: usize = 32 << 20;

pub(super) struct Blocks {
    /// The small ones and the large ones.
    spare: [List<RawChunk>; 2],
    spare_bytes: usize,
}

impl Blocks {
    pub(super) const fn new() -> Self {
        Self { spare: [List::new(), List::new()], spare_bytes: 0 }
    }

    /// A new chunk, which the caller holds.
    pub(super) fn take(&mut self, request: Request) -> Option<RawChunk> {
        let size = if request.prefers_large() { LARGE } else { SMALL };
        let base = if let Some(spare) = self.spare[usize::from(size == LARGE)].pop() {
            self.spare_bytes -= size;
            spare.0
        } else {
            memory::private(size).inspect(|&base| memory::populate(base, size))?
        };
        // SAFETY: the memory is new, or nobody holds it.
        let chunk =
            unsafe { RawChunk::begin(base, size, request.kind, 0, Clock::in_use().anchor()) };
        Some(self.hold(chunk))
    }

    fn holders(&mut self, chunk: RawChunk) -> &mut u32 {
        let word: NonNull<u32> = chunk.0.map_addr(|base| base.saturating_add(chunk::SPARE)).cast();
        // SAFETY: the chunk is held or spare, and only the one `Blocks` touches this word.
        unsafe { &mut *word.as_ptr() }
    }

    pub(super) fn hold(&mut self, chunk: RawChunk) -> RawChunk {
        *self.holders(chunk) += 1;
        chunk
    }

    pub(super) fn release(&mut self, chunk: RawChunk) {
        *self.holders(chunk) -= 1;
        if *self.holders(chunk) > 0 {
            return;
        }
        let size = chunk.size();
        let spare = &mut self.spare[usize::from(size == LARGE)];
        if self.spare_bytes < SPARE_BYTES && spare.push(chunk).is_some() {
            self.spare_bytes += size;
        } else {
            // SAFETY: `take` mapped it, and nobody holds it.
            unsafe { memory::unmap(chunk.0, size) };
        }
    }

    /// Adds `chunk` to a list, which then holds it.
    pub(super) fn add(&mut self, list: &mut List<RawChunk>, chunk: RawChunk) -> Option<()> {
        list.push(chunk).map(|()| _ = self.hold(chunk))
    }
}

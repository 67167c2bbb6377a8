//! How a chunk's records pass from the thread that writes them to one that reads them.
//!
//! The model checks compile this file with loom's atomics in place of these.

use nvtx_protocol::chunk::SEALED;

use super::{AtomicU32, Ordering};

/// How much of a chunk holds whole records, and whether that is final.
#[derive(Debug)]
#[repr(transparent)]
pub(crate) struct Fill(pub(crate) AtomicU32);

impl Fill {
    /// Hands over the first `used` bytes, which the writer must not change again.
    #[inline]
    pub(crate) fn publish(&self, used: usize) {
        self.0.store(used as u32, Ordering::Release);
    }

    /// Says that nothing more will be published.
    pub(crate) fn seal(&self) {
        self.0.fetch_or(SEALED, Ordering::Release);
    }

    /// The bytes that may be read, and whether they are all that there will be. One load gives both,
    /// so a reader cannot take a stale length for the last.
    pub(crate) fn observe(&self) -> (usize, bool) {
        let state = self.0.load(Ordering::Acquire);
        ((state & !SEALED) as usize, state & SEALED != 0)
    }
}

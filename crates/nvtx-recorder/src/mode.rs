//! What becomes of an event, in one byte, so that the usual case takes one comparison.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

static FLAGS: AtomicU8 = AtomicU8::new(0);

#[derive(Clone, Copy)]
pub(crate) enum Flag {
    /// Somebody takes the events.
    Recording = 1,
    /// The clock is the system's, which takes a call to read.
    SlowClock = 2,
    /// A thread of this forked process has yet to let go of its parent's chunk.
    Forked = 4,
    /// A stream has closed, and nobody has been told that events go nowhere now.
    JustClosed = 8,
}

impl Flag {
    #[inline]
    pub(crate) fn is_set(self) -> bool {
        FLAGS.load(Relaxed) & self as u8 != 0
    }

    #[inline]
    pub(crate) fn is_the_only_one(self) -> bool {
        FLAGS.load(Relaxed) == self as u8
    }

    pub(crate) fn set(self) {
        FLAGS.fetch_or(self as u8, Relaxed);
    }

    /// Says whether it was set.
    pub(crate) fn clear(self) -> bool {
        FLAGS.fetch_and(!(self as u8), Relaxed) & self as u8 != 0
    }
}

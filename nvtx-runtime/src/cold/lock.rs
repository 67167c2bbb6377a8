//! A lock that survives `fork`.
//!
//! A child can inherit a mutex that another thread of its parent held, and would wait for it for
//! ever. This one holds its owner's process id, so a child takes it over. That is sound because all
//! that it guards is published with one atomic store.
//!
//! The model checks compile this file with loom's atomics in place of these.

use super::{AtomicU32, Ordering};

const FREE: u32 = 0;

pub(super) struct Lock(AtomicU32);

struct Held<'a>(&'a Lock);

impl Drop for Held<'_> {
    fn drop(&mut self) {
        self.0.0.store(FREE, Ordering::Release);
    }
}

impl Lock {
    pub(super) const fn new(zero: AtomicU32) -> Self {
        Self(zero)
    }

    /// With the lock held, what `find` gives, or else `create`. `None` once `wait` gives up.
    pub(super) fn once<T>(
        &self,
        process: u32,
        mut wait: impl FnMut() -> bool,
        find: impl FnOnce() -> Option<T>,
        create: impl FnOnce() -> T,
    ) -> Option<T> {
        let take = |owner| (owner != process).then_some(process);
        while self.0.fetch_update(Ordering::Acquire, Ordering::Relaxed, take).is_err() {
            if !wait() {
                return None;
            }
        }
        let _held = Held(self);
        Some(find().unwrap_or_else(create))
    }
}

//! Walks a source's items, thread by thread and in order of time.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::spans::Spans;
use super::store::{Item, OPEN, Store, Time};
use super::sweep::{Step, Sweep};
use crate::event::ThreadId;

/// Items are freed in batches of this many.
const BATCH: usize = 1 << 16;

impl Spans {
    /// Shows `visit` each step with its thread and time, and frees memory as it goes.
    pub(crate) fn sweep(self, visit: impl FnMut(ThreadId, u64, Step<'_>)) {
        sweep(&self.store, self.threads, self.origin, visit);
    }
}

/// The same, with steps that last as long as `store`.
pub(super) fn sweep<'a>(
    store: &'a Store,
    threads: IndexMap<ThreadId, Vec<Item>, RandomState>,
    origin: Time,
    visit: impl FnMut(ThreadId, u64, Step<'a>),
) {
    let mut sweep = Sweep::new(store, origin, visit);
    let mut group = Vec::new();
    for (thread, mut items) in threads {
        sweep.begin(thread);
        // Files hold a few long runs that are in order, which the stable sort only has to merge.
        items.sort_by_key(|item| (item.time, item.order));
        // A vector can only shrink from its end.
        items.reverse();
        while let Some(first) = items.pop() {
            sweep.close(|open| open.end.0.0 < first.time);
            let ties_with_end = sweep.pushed.peek().is_some_and(|open| open.end.0.0 == first.time);
            if ties_with_end || items.last().is_some_and(|next| next.time == first.time) {
                group.clear();
                group.push(first);
                group.extend(std::iter::from_fn(|| items.pop_if(|next| next.time == first.time)));
                sweep.tie(&group, &items);
            } else {
                sweep.item(&first);
            }
            if items.capacity() - items.len() > BATCH {
                items.shrink_to_fit();
            }
        }
        sweep.close_all(OPEN);
    }
}

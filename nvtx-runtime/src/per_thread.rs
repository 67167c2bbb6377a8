//! A thread's list that stays usable while the thread's destructors run, in any order.

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;

/// It has no destructor of its own. Its owner calls [`Self::retire`] from one, and the memory is
/// freed once the list is empty.
pub(crate) struct PerThread<T> {
    list: RefCell<ManuallyDrop<Vec<T>>>,
    is_empty: Cell<bool>,
    is_retired: Cell<bool>,
}

impl<T> PerThread<T> {
    pub(crate) const fn new() -> Self {
        let list = RefCell::new(ManuallyDrop::new(Vec::new()));
        Self { list, is_empty: Cell::new(true), is_retired: Cell::new(false) }
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.is_empty.get()
    }

    /// `None` while another change is under way, as in a signal handler or an annotated allocator.
    #[inline]
    pub(crate) fn change<R>(&self, change: impl FnOnce(&mut Vec<T>) -> R) -> Option<R> {
        let mut list = self.list.try_borrow_mut().ok()?;
        let result = change(&mut list);
        self.is_empty.set(list.is_empty());
        if list.is_empty() && self.is_retired.get() {
            list.shrink_to_fit();
        }
        Some(result)
    }

    pub(crate) fn retire(&self) {
        self.is_retired.set(true);
        self.change(|_| ());
    }
}

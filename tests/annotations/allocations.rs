//! While recording, a range allocates nothing.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use nvtx_runtime::{Domain, nvtx_mark, nvtx_range, nvtx_scope, nvtx_task};

use crate::trace_of;

#[derive(Clone, Copy, Debug)]
pub struct Allocations {
    pub count: usize,
}

const NONE: Allocations = Allocations { count: 0 };

thread_local!(static ALLOCATIONS: Cell<Allocations> = const { Cell::new(NONE) });

/// What the whole process has allocated and not freed.
pub static HELD_BYTES: AtomicUsize = AtomicUsize::new(0);

thread_local!(pub static ON_NEXT_ALLOCATION: Cell<Option<fn()>> = const { Cell::new(None) });

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: it passes every call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(Allocations { count: ALLOCATIONS.get().count + 1 });
        if let Some(hook) = ON_NEXT_ALLOCATION.take() {
            hook();
        }
        HELD_BYTES.fetch_add(layout.size(), Relaxed);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HELD_BYTES.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// What this thread allocates in `work`.
pub fn allocations_in(work: impl FnOnce()) -> Allocations {
    ALLOCATIONS.set(NONE);
    work();
    ALLOCATIONS.get()
}

#[nvtx_range(payload = number, color = auto, category = "c")]
fn five_ranges(number: usize) {
    nvtx_scope!("item {number}");
    nvtx_mark!("mark");
    nvtx_task!(crate::at_the_root)();
    Domain::GLOBAL.start("plain").end();
}

#[test]
fn neither_a_range_nor_a_new_chunk_allocates() {
    const ROUNDS: usize = 10_000;
    let trace = trace_of(|| {
        five_ranges(0);
        assert_eq!(allocations_in(|| (1..ROUNDS).for_each(five_ranges)).count, 0);
    });
    assert_eq!(trace.ranges().count(), 5 * ROUNDS);
}

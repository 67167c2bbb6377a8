//! While recording, a range allocates nothing but a new buffer now and then.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use nvtx_runtime::{Domain, nvtx_mark, nvtx_range, nvtx_scope, nvtx_task};

use crate::support::in_own_process;
use crate::trace_of;

#[derive(Clone, Copy, Debug)]
pub struct Allocations {
    pub count: usize,
    largest: usize,
}

const NONE: Allocations = Allocations { count: 0, largest: 0 };

thread_local!(static ALLOCATIONS: Cell<Allocations> = const { Cell::new(NONE) });

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: it passes every call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Allocations { count, largest } = ALLOCATIONS.get();
        ALLOCATIONS.set(Allocations { count: count + 1, largest: largest.max(layout.size()) });
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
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
fn only_new_buffers_are_allocated() {
    const ROUNDS: usize = 10_000;
    const SMALLEST_BUFFER: usize = 4096;
    // Buffers stay small while other tests' captures come and go.
    in_own_process(&[], || {
        let mut buffers = 0;
        let trace = trace_of(|| {
            five_ranges(0);
            for number in 1..ROUNDS {
                let allocations = allocations_in(|| five_ranges(number));
                if allocations.count > 0 {
                    assert!(allocations.largest >= SMALLEST_BUFFER, "{allocations:?}");
                    buffers += 1;
                }
            }
        });
        assert_eq!(trace.ranges().count(), 5 * ROUNDS);
        assert!((1..ROUNDS / 100).contains(&buffers), "{buffers} buffers");
    });
}

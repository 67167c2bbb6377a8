//! Puts large tables in huge pages. Faulting a timeline in 4 KiB at a time is a sixth of a report, and
//! many systems give huge pages only to memory that asks.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr;

use rustix::mm::{self, Advice, MapFlags, MremapFlags, ProtFlags};

const HUGE_PAGE: usize = 2 << 20;
const SMALLEST_PAGE: usize = 4096;
/// From this size on, a last huge page that is partly empty wastes little.
const LARGE: usize = 4 * HUGE_PAGE;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

/// The system's, but for large blocks, each of which is a mapping of its own.
struct Allocator;

/// The length of the mapping, if the block is one. The kernel aligns those of whole huge pages.
fn mapped_len(layout: Layout) -> Option<usize> {
    let is_mapped = layout.size() >= LARGE && layout.align() <= SMALLEST_PAGE;
    is_mapped.then(|| layout.size().next_multiple_of(HUGE_PAGE))
}

/// Fresh zeros, or null.
fn map(len: usize) -> *mut u8 {
    let access = ProtFlags::READ | ProtFlags::WRITE;
    // SAFETY: the kernel picks the address, so nothing is replaced.
    let mapped = unsafe { mm::mmap_anonymous(ptr::null_mut(), len, access, MapFlags::PRIVATE) };
    let Ok(block) = mapped else { return ptr::null_mut() };
    // SAFETY: the range is this mapping's. It is only advice, so a refusal is no error.
    let _ = unsafe { mm::madvise(block, len, Advice::LinuxHugepage) };
    block.cast()
}

// SAFETY: a block's layout alone says which of the two ways made it, and so which must resize or free it.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller vouches for the layout.
        mapped_len(layout).map_or_else(|| unsafe { System.alloc(layout) }, map)
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller vouches for the layout.
        mapped_len(layout).map_or_else(|| unsafe { System.alloc_zeroed(layout) }, map)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller is done with the block, which has this layout.
        unsafe {
            match mapped_len(layout) {
                Some(len) => _ = mm::munmap(block.cast(), len),
                None => System.dealloc(block, layout),
            }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, old: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller vouches for the block, its layout and the new size.
        unsafe {
            let new = Layout::from_size_align_unchecked(size, old.align());
            match (mapped_len(old), mapped_len(new)) {
                (None, None) => System.realloc(block, old, size),
                // It moves pages rather than copy them, so a growing table is never there twice.
                (Some(from), Some(to)) => mm::mremap(block.cast(), from, to, MremapFlags::MAYMOVE)
                    .map_or(ptr::null_mut(), <*mut _>::cast),
                _ => {
                    let moved = self.alloc(new);
                    if !moved.is_null() {
                        moved.copy_from_nonoverlapping(block, size.min(old.size()));
                        self.dealloc(block, old);
                    }
                    moved
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_keeps_its_bytes_through_every_kind_of_resizing() {
        let pattern: Vec<u8> = (0..=250).collect();
        let expected = pattern.repeat(4 * LARGE / pattern.len());
        let mut block = Vec::new();
        for size in [9, LARGE - 1, LARGE, LARGE + 1, 3 * LARGE, 2 * LARGE, 100, 2 * LARGE] {
            block.truncate(size);
            block.shrink_to_fit();
            block.reserve_exact(size - block.len());
            block.extend_from_slice(&expected[block.len()..size]);
            assert!(block == expected[..size], "{size}");
        }
    }

    #[test]
    fn a_block_that_cannot_be_had_is_an_error() {
        for size in [0, 1, LARGE] {
            let mut block = vec![7u8; size];
            assert!(block.try_reserve_exact(1 << 62).is_err());
            assert!(block == vec![7; size]);
        }
    }
}

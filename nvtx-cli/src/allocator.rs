//! Gives each large table a mapping of its own. That can ask for huge pages, without which faults are a
//! sixth of a report, and it goes back to the system at once, where the C library would keep it.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::c_void;
use std::ptr;

use rustix::io;
use rustix::mm::{self, Advice, MapFlags, MremapFlags, ProtFlags};

const SMALLEST_PAGE: usize = 4096;
const HUGE_PAGE: usize = 2 << 20;
/// A block of this size is mapped.
const LARGE: usize = 1 << 20;
/// From this size on, a last huge page that is partly empty wastes little.
const HUGE: usize = 5 * HUGE_PAGE;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

/// The system's, but for large blocks, each of which is a mapping of its own.
struct Allocator;

/// The length of the mapping, if the block is one. The kernel aligns those of whole huge pages.
fn mapped_len(layout: Layout) -> Option<usize> {
    let is_mapped = layout.size() >= LARGE && layout.align() <= SMALLEST_PAGE;
    let unit = if layout.size() >= HUGE { HUGE_PAGE } else { SMALLEST_PAGE };
    is_mapped.then(|| layout.size().next_multiple_of(unit))
}

/// The block in a mapping of `len` bytes that was just made or resized; null if that failed.
fn block_in(mapping: io::Result<*mut c_void>, len: usize) -> *mut u8 {
    let Ok(block) = mapping else { return ptr::null_mut() };
    if len >= HUGE {
        // SAFETY: this advice changes no byte, so a refusal is no error either.
        let _ = unsafe { mm::madvise(block, len, Advice::LinuxHugepage) };
    }
    block.cast()
}

/// Fresh zeros, or null.
fn map(len: usize) -> *mut u8 {
    let access = ProtFlags::READ | ProtFlags::WRITE;
    // SAFETY: the kernel picks the address, so nothing is replaced.
    let mapped = unsafe { mm::mmap_anonymous(ptr::null_mut(), len, access, MapFlags::PRIVATE) };
    block_in(mapped, len)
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
                (Some(from), Some(to)) => {
                    block_in(mm::mremap(block.cast(), from, to, MremapFlags::MAYMOVE), to)
                }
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
        let expected = pattern.repeat(2 * HUGE / pattern.len());
        let mut block = Vec::new();
        for size in [9, LARGE - 1, LARGE, LARGE + 1, HUGE + 1, HUGE - 1, 100, HUGE] {
            block.truncate(size);
            block.shrink_to_fit();
            block.reserve_exact(size - block.len());
            block.extend_from_slice(&expected[block.len()..size]);
            assert!(block == expected[..size], "{size}");
        }
    }

    #[test]
    fn a_block_that_cannot_be_had_is_an_error() {
        for size in [0, 1, LARGE, HUGE] {
            let mut block = vec![7u8; size];
            assert!(block.try_reserve_exact(1 << 62).is_err());
            assert!(block == vec![7; size]);
        }
    }
}

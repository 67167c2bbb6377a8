//! Memory straight from the kernel, since a signal handler may have interrupted `malloc`.

use std::ffi::{c_int, c_void};
use std::io;
use std::ops::{Deref, DerefMut};
use std::os::fd::{AsRawFd, BorrowedFd};
use std::ptr::{self, NonNull};

const READ_WRITE: c_int = 3;
const MAP_SHARED: c_int = 1;
const MAP_PRIVATE_ANONYMOUS: c_int = 0x22;

unsafe extern "C" {
    fn mmap(
        at: *mut c_void,
        len: usize,
        protection: c_int,
        flags: c_int,
        fd: c_int,
        offset: i64,
    ) -> *mut c_void;
    fn mremap(at: *mut c_void, len: usize, new_len: usize, flags: c_int, ...) -> *mut c_void;
    fn munmap(at: *mut c_void, len: usize) -> c_int;
    fn madvise(at: *mut c_void, len: usize, advice: c_int) -> c_int;
    safe fn getpagesize() -> c_int;
}

fn mapped(address: *mut c_void) -> Option<NonNull<u8>> {
    NonNull::new(address.cast()).filter(|_| address.addr() != usize::MAX)
}

/// Zeros that are this process's alone.
pub(crate) fn private(len: usize) -> Option<NonNull<u8>> {
    // SAFETY: the kernel picks the address, so nothing is replaced.
    mapped(unsafe { mmap(ptr::null_mut(), len, READ_WRITE, MAP_PRIVATE_ANONYMOUS, -1, 0) })
}

/// The start of a file, which is left out of core dumps.
pub(crate) fn shared(file: BorrowedFd<'_>, len: usize) -> io::Result<NonNull<u8>> {
    const MADV_DONTDUMP: c_int = 16;
    // SAFETY: the kernel picks the address, and the advice is about the new mapping.
    unsafe {
        let base = mmap(ptr::null_mut(), len, READ_WRITE, MAP_SHARED, file.as_raw_fd(), 0);
        let mapping = mapped(base).ok_or_else(io::Error::last_os_error)?;
        madvise(base, len, MADV_DONTDUMP);
        Ok(mapping)
    }
}

/// A second address for a [`shared`] mapping.
pub(crate) fn map_again(base: NonNull<u8>, len: usize) -> Option<NonNull<u8>> {
    const MREMAP_MAYMOVE: c_int = 1;
    // SAFETY: with an old length of 0 nothing is unmapped.
    mapped(unsafe { mremap(base.as_ptr().cast(), 0, len, MREMAP_MAYMOVE) })
}

/// Puts private zeros in place of the pages that hold these bytes.
///
/// # Safety
/// The pages must be the caller's, and nothing may rely on what they held.
pub(crate) unsafe fn blank(base: NonNull<u8>, len: usize) {
    const MAP_FIXED: c_int = 0x10;
    let before = base.addr().get() % getpagesize() as usize;
    let (start, flags) = (base.as_ptr().wrapping_sub(before), MAP_PRIVATE_ANONYMOUS | MAP_FIXED);
    // SAFETY: the caller vouches for the pages.
    unsafe { mmap(start.cast(), before + len, READ_WRITE, flags, -1, 0) };
}

/// One call is cheaper than a fault for each page. Kernels before 5.14 refuse, which does no harm.
pub(crate) fn populate(base: NonNull<u8>, len: usize) {
    const MADV_POPULATE_WRITE: c_int = 23;
    // SAFETY: this advice changes no content.
    unsafe { madvise(base.as_ptr().cast(), len, MADV_POPULATE_WRITE) };
}

/// # Safety
/// The range must be a mapping that nothing uses any more.
pub(crate) unsafe fn unmap(base: NonNull<u8>, len: usize) {
    // SAFETY: the caller vouches for it.
    unsafe { munmap(base.as_ptr().cast(), len) };
}

/// A vector in [`private`] memory.
pub(crate) struct List<T> {
    items: NonNull<T>,
    len: usize,
    capacity: usize,
}

// SAFETY: it owns its items.
unsafe impl<T: Send> Send for List<T> {}

impl<T> List<T> {
    pub(crate) const fn new() -> Self {
        Self { items: NonNull::dangling(), len: 0, capacity: 0 }
    }

    /// `None` if there is no memory for it.
    pub(crate) fn push(&mut self, item: T) -> Option<()> {
        if self.len == self.capacity {
            let capacity = (2 * self.capacity).max(4096 / size_of::<T>());
            let items = private(capacity * size_of::<T>())?.cast::<T>();
            let len = std::mem::take(&mut self.len);
            // SAFETY: the items move to memory with room for them, and the old list forgets them.
            unsafe { items.copy_from_nonoverlapping(self.items, len) };
            *self = Self { items, len, capacity };
        }
        // SAFETY: the place is within the capacity, and holds no item.
        unsafe { self.items.add(self.len).write(item) };
        self.len += 1;
        Some(())
    }

    pub(crate) fn pop(&mut self) -> Option<T> {
        self.len = self.len.checked_sub(1)?;
        // SAFETY: the place held the last item, which the list has forgotten.
        Some(unsafe { self.items.add(self.len).read() })
    }

    /// Takes out the last item that matches. The others keep their order.
    pub(crate) fn remove(&mut self, matches: impl FnMut(&T) -> bool) -> Option<T> {
        let index = self.iter().rposition(matches)?;
        self[index..].rotate_left(1);
        self.pop()
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the first `len` places hold items.
        unsafe { std::slice::from_raw_parts(self.items.as_ptr(), self.len) }
    }
}

impl<T> DerefMut for List<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as for `deref`.
        unsafe { std::slice::from_raw_parts_mut(self.items.as_ptr(), self.len) }
    }
}

impl<T> Drop for List<T> {
    fn drop(&mut self) {
        while self.pop().is_some() {}
        if self.capacity > 0 {
            // SAFETY: `push` mapped this much.
            unsafe { unmap(self.items.cast(), self.capacity * size_of::<T>()) };
        }
    }
}

/// Begins to fetch the cache line at `address`, which may be any, for a write.
#[inline(always)]
pub(crate) fn prepare_to_write(address: *const u8) {
    // SAFETY: both are hints, which never fault.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::asm!("prefetchw [{}]", in(reg) address, options(readonly, nostack, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("prfm pstl1keep, [{}]", in(reg) address, options(readonly, nostack, preserves_flags));
    }
}

//! The little of the C library that the recorder needs, for Linux on x86-64 and aarch64.

use std::ffi::{c_int, c_long, c_uint, c_void};
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::ptr::{self, NonNull};

pub(crate) const EFBIG: i32 = 27;
pub(crate) const ESTALE: i32 = 116;
pub(crate) const EIO: i32 = 5;
const EINVAL: i32 = 22;

unsafe extern "C" {
    fn mmap(
        at: *mut c_void,
        len: usize,
        protection: c_int,
        flags: c_int,
        fd: c_int,
        offset: i64,
    ) -> *mut c_void;
    fn munmap(at: *mut c_void, len: usize) -> c_int;
    fn madvise(at: *mut c_void, len: usize, advice: c_int) -> c_int;
    fn syscall(number: c_long, ...) -> c_long;
    fn clock_gettime(clock: c_int, time: *mut [i64; 2]) -> c_int;
    fn getrlimit(resource: c_int, limit: *mut [u64; 2]) -> c_int;
    fn pthread_setcancelstate(state: c_int, old: *mut c_int) -> c_int;
    safe fn getpagesize() -> c_int;
    safe fn __errno_location() -> *mut c_int;
    pub(crate) fn pthread_key_create(
        key: *mut c_uint,
        destructor: extern "C" fn(*mut c_void),
    ) -> c_int;
    pub(crate) fn pthread_setspecific(key: c_uint, value: *const c_void) -> c_int;
    pub(crate) fn pthread_atfork(
        prepare: extern "C" fn(),
        parent: extern "C" fn(),
        child: extern "C" fn(),
    ) -> c_int;
}

pub(crate) fn thread_id() -> u32 {
    const SYS_GETTID: c_long = if cfg!(target_arch = "x86_64") { 186 } else { 178 };
    // SAFETY: `gettid` takes no arguments and cannot fail.
    unsafe { syscall(SYS_GETTID) as u32 }
}

pub(crate) fn page_size() -> usize {
    getpagesize() as usize
}

pub(crate) fn monotonic_nanos() -> u64 {
    const CLOCK_MONOTONIC: c_int = 1;
    let mut time = [0; 2];
    // SAFETY: `time` is a writable `timespec`.
    unsafe { clock_gettime(CLOCK_MONOTONIC, &mut time) };
    time[0] as u64 * 1_000_000_000 + time[1] as u64
}

/// `ulimit -f`. Writing past it raises a signal that would kill the program.
pub(crate) fn file_size_limit() -> u64 {
    const RLIMIT_FSIZE: c_int = 1;
    let mut limit = [u64::MAX; 2];
    // SAFETY: `limit` is a writable `rlimit`.
    unsafe { getrlimit(RLIMIT_FSIZE, &mut limit) };
    limit[0]
}

/// Puts `errno` back when it is dropped: a range may close between a failed call and its check.
pub(crate) struct KeepErrno(c_int);

impl KeepErrno {
    pub(crate) fn new() -> Self {
        // SAFETY: the address is this thread's `errno`.
        Self(unsafe { *__errno_location() })
    }
}

impl Drop for KeepErrno {
    fn drop(&mut self) {
        // SAFETY: the address is this thread's `errno`.
        unsafe { *__errno_location() = self.0 };
    }
}

/// Runs `work` with cancellation put off. Opening or writing a file would act on a `pthread_cancel`,
/// and end the thread inside the recorder, perhaps with its lock held.
pub(crate) fn uncancelled<T>(work: impl FnOnce() -> T) -> T {
    const DISABLE: c_int = 1;
    let mut before = 0;
    // SAFETY: `before` is writable.
    unsafe { pthread_setcancelstate(DISABLE, &mut before) };
    let result = work();
    // SAFETY: as above.
    unsafe { pthread_setcancelstate(before, &mut before) };
    result
}

/// With 4 KiB pages. With others, aligning to it does no harm.
pub(crate) const HUGE_PAGE: usize = 2 << 20;

/// A part of a file, mapped so that what is stored in it outlives the process.
#[derive(Debug)]
pub(crate) struct Mapping {
    pub(crate) base: NonNull<u8>,
    pub(crate) len: usize,
}

// SAFETY: a mapping belongs to the process, and this type gives no access to its bytes.
unsafe impl Send for Mapping {}
// SAFETY: as for `Send`.
unsafe impl Sync for Mapping {}

impl Mapping {
    pub(crate) fn new(file: &File, offset: u64, len: usize) -> io::Result<Self> {
        const READ_WRITE: c_int = 3;
        const MAP_SHARED: c_int = 1;
        const MADV_HUGEPAGE: c_int = 14;
        const MADV_POPULATE_WRITE: c_int = 23;
        // SAFETY: the kernel picks the address, so nothing is replaced.
        let base = unsafe {
            mmap(ptr::null_mut(), len, READ_WRITE, MAP_SHARED, file.as_raw_fd(), offset as i64)
        };
        let base = NonNull::new(base.cast()).filter(|_| base.addr() != usize::MAX);
        let mapping = Self { base: base.ok_or_else(io::Error::last_os_error)?, len };
        if len >= HUGE_PAGE {
            // SAFETY: the range is this mapping's. It is only advice, so a refusal is no error.
            unsafe { madvise(mapping.base.as_ptr().cast(), len, MADV_HUGEPAGE) };
        }
        // One call is cheaper than a fault for each page, and fails where a store would raise SIGBUS.
        // SAFETY: the range is this mapping's.
        if unsafe { madvise(mapping.base.as_ptr().cast(), len, MADV_POPULATE_WRITE) } != 0 {
            let error = io::Error::last_os_error();
            // Kernels before 5.14 do not know the advice.
            if error.raw_os_error() != Some(EINVAL) {
                return Err(error);
            }
        }
        Ok(mapping)
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the range is this mapping's, and its owner is done with it.
        unsafe { munmap(self.base.as_ptr().cast(), self.len) };
    }
}

//! What a process can learn of itself and its threads. A signal handler may ask any of it.

use std::ffi::{CStr, c_char, c_int, c_long, c_uint, c_void};
use std::io::Write;

unsafe extern "C" {
    pub(super) fn syscall(number: c_long, ...) -> c_long;
    fn clock_gettime(clock: c_int, time: *mut [i64; 2]) -> c_int;
    fn getrusage(who: c_int, usage: *mut [c_long; 34]) -> c_int;
    fn prctl(option: c_int, ...) -> c_int;
    fn getenv(name: *const c_char) -> *const c_char;
    fn pthread_setcancelstate(state: c_int, old: *mut c_int) -> c_int;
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

/// One of the system's clocks.
#[derive(Clone, Copy)]
pub(crate) enum SystemClock {
    Wall = 0,
    Monotonic = 1,
    ThreadCpu = 3,
    Raw = 4,
    Boot = 7,
}

impl SystemClock {
    pub(crate) fn nanos(self) -> u64 {
        let mut time = [0; 2];
        // SAFETY: `time` is a writable `timespec`.
        unsafe { clock_gettime(self as c_int, &mut time) };
        time[0] as u64 * 1_000_000_000 + time[1] as u64
    }
}

/// The system's name for a thread, padded with zeros.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct ThreadName(pub(crate) [u8; 16]);

impl ThreadName {
    pub(crate) fn own() -> Self {
        const PR_GET_NAME: c_int = 16;
        let mut name = Self::default();
        // SAFETY: the call writes at most 16 bytes.
        unsafe { prctl(PR_GET_NAME, name.0.as_mut_ptr()) };
        name
    }

    /// Of another thread of this process.
    pub(crate) fn of(tid: u32) -> Option<Self> {
        let (mut path, mut name) = ([0; 40], Self::default());
        write!(&mut path[..], "/proc/self/task/{tid}/comm").ok()?;
        let path = CStr::from_bytes_until_nul(&path).ok()?.to_str().ok()?;
        // The file ends in a newline.
        let len = read_start(path, &mut name.0)?;
        name.0[len.checked_sub(1)?] = 0;
        Some(name)
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        CStr::from_bytes_until_nul(&self.0).map_or(&self.0, CStr::to_bytes)
    }
}

/// Reads the start of a file, and gives its length.
fn read_start(path: &str, buffer: &mut [u8]) -> Option<usize> {
    uncancelled(|| std::io::Read::read(&mut std::fs::File::open(path)?, buffer)).ok()
}

/// How often this thread has blocked.
pub(crate) fn voluntary_switches() -> u32 {
    const RUSAGE_THREAD: c_int = 1;
    const RU_NVCSW: usize = 16;
    let mut usage = [0; 34];
    // SAFETY: `usage` is as large as any C library's `rusage`.
    unsafe { getrusage(RUSAGE_THREAD, &mut usage) };
    usage[RU_NVCSW] as u32
}

/// The nanoseconds for which this thread could have run, but had no CPU.
pub(crate) fn run_delay() -> Option<u64> {
    let mut line = [0; 64];
    let len = read_start("/proc/thread-self/schedstat", &mut line)?;
    str::from_utf8(&line[..len]).ok()?.split(' ').nth(1)?.parse().ok()
}

/// The number in a variable of the environment.
pub(crate) fn number_in(variable: &CStr) -> Option<u32> {
    // SAFETY: the name is a C string, and the result null or one.
    let value = unsafe { getenv(variable.as_ptr()).as_ref().map(|text| CStr::from_ptr(text)) };
    value?.to_str().ok()?.parse().ok()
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

/// Runs `work` with cancellation put off. Opening or reading a file would act on a `pthread_cancel`,
/// and end the thread inside the recorder.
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

//! Locks and waits that a signal handler cannot deadlock.

use std::ffi::{c_int, c_long};
use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicU32;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::process::{KeepErrno, syscall};

type SignalSet = [u64; 16];

unsafe extern "C" {
    fn pthread_sigmask(how: c_int, set: *const SignalSet, old: *mut SignalSet) -> c_int;
}

/// While it lives, no signal handler runs on this thread. It also keeps `errno`.
pub(crate) struct Undisturbed {
    mask: SignalSet,
    _errno: KeepErrno,
}

impl Undisturbed {
    pub(crate) fn new() -> Self {
        const SIG_BLOCK: c_int = 0;
        // SIGILL, SIGTRAP, SIGBUS, SIGFPE, SIGSEGV and SIGSYS kill a thread that blocks them. 32 and 33
        // are the C library's own.
        const LEFT_ALONE: [u32; 8] = [4, 5, 7, 8, 11, 31, 32, 33];
        let (mut blocked, mut mask) = ([0; 16], [0; 16]);
        blocked[0] = LEFT_ALONE.iter().fold(u64::MAX, |set, signal| set & !(1 << (signal - 1)));
        // SAFETY: both are sets of the C library's size.
        unsafe { pthread_sigmask(SIG_BLOCK, &blocked, &mut mask) };
        Self { mask, _errno: KeepErrno::new() }
    }
}

impl Drop for Undisturbed {
    fn drop(&mut self) {
        const SIG_SETMASK: c_int = 2;
        // SAFETY: the set is one that the C library filled.
        unsafe { pthread_sigmask(SIG_SETMASK, &self.mask, std::ptr::null_mut()) };
    }
}

/// A mutex whose holder is [`Undisturbed`]. It must not allocate: the allocator may call NVTX, or be
/// held by a thread whose signal handler waits here.
pub(crate) struct Lock<T>(Mutex<T>);

pub(crate) struct Guard<'a, T> {
    guard: MutexGuard<'a, T>,
    _undisturbed: Undisturbed,
}

impl<T> Lock<T> {
    pub(crate) const fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    pub(crate) fn lock(&self) -> Guard<'_, T> {
        let _undisturbed = Undisturbed::new();
        Guard { guard: self.lock_while(&_undisturbed), _undisturbed }
    }

    /// The guard must be dropped before the `Undisturbed` is.
    pub(crate) fn lock_while(&self, _: &Undisturbed) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Guard<'_, T> {
    pub(crate) fn split(&mut self) -> (&mut T, &Undisturbed) {
        (&mut self.guard, &self._undisturbed)
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.guard
    }
}

impl<T> DerefMut for Guard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.guard
    }
}

const SYS_FUTEX: c_long = if cfg!(target_arch = "x86_64") { 202 } else { 98 };

/// Sleeps while `word` is `value`, until any process wakes it, and for at most `timeout`.
pub(crate) fn wait(word: &AtomicU32, value: u32, timeout: Duration) {
    const FUTEX_WAIT: c_long = 0;
    let timeout = [timeout.as_secs(), timeout.subsec_nanos().into()];
    // SAFETY: the word and the `timespec` outlive the call.
    unsafe { syscall(SYS_FUTEX, word.as_ptr(), FUTEX_WAIT, c_long::from(value), &timeout) };
}

/// Ends every process's [`wait`] on `word`.
pub(crate) fn wake(word: &AtomicU32) {
    const FUTEX_WAKE: c_long = 1;
    // SAFETY: the word outlives the call.
    unsafe { syscall(SYS_FUTEX, word.as_ptr(), FUTEX_WAKE, c_long::from(c_int::MAX)) };
}

//! Names each thread to the tool at its first event.

use std::cell::Cell;
use std::fs;
use std::thread::{self, Thread};

use nvtx_protocol::abi::Functions;

use crate::cold::KeptErrno;
use crate::text::Text;

thread_local!(static INTRODUCED: Cell<bool> = const { Cell::new(false) });

#[inline]
pub(crate) fn introduce(tool: &Functions) {
    if !INTRODUCED.get() {
        name(tool);
    }
}

#[cold]
fn name(tool: &Functions) {
    /// `thread::current` leaves a destructor to run when the thread ends. A thread-local's
    /// destructor keeps this code loaded until then, should its library be closed. If the thread's
    /// destructors have run already, which nothing tells, registering it leaks 32 bytes.
    struct KeepLoaded;

    impl Drop for KeepLoaded {
        fn drop(&mut self) {}
    }

    thread_local!(static KEEP_LOADED: KeepLoaded = const { KeepLoaded });

    INTRODUCED.set(true);
    let _ = KEEP_LOADED.try_with(|_| ());
    let thread = current();
    let of_system = thread.is_none().then(system_name).flatten();
    let name = thread.as_ref().map_or(of_system.as_deref(), Thread::name);
    if let (Some(id), Some(name)) = (os_id(), name) {
        // SAFETY: the name is a C string that outlives the call.
        unsafe { (tool.name_thread)(id, Text::new(name).as_ptr()) };
    }
}

/// `thread::current` panics once Rust has torn the thread down, and C's destructors run later still.
fn current() -> Option<Thread> {
    if may_have_ended() { None } else { std::panic::catch_unwind(thread::current).ok() }
}

/// The first 15 bytes of the thread's name, unless that is only its process's.
fn system_name() -> Option<String> {
    let _errno = KeptErrno::new();
    let [own, inherited] =
        ["/proc/thread-self/comm", "/proc/self/comm"].map(|path| fs::read_to_string(path).ok());
    Some(own.filter(|own| Some(own) != inherited.as_ref())?.trim_end_matches('\n').to_owned())
}

/// Where stack overflows are handled, as in any Rust program, a thread has a stack for that handler
/// until its own function returns. With another's handler, such as a sanitizer's, it may never have one.
#[cfg(target_os = "linux")]
fn may_have_ended() -> bool {
    // SAFETY: zeros are valid for both structs, and with null as the new value both calls only read.
    unsafe {
        let (mut stack, mut action): (libc::stack_t, libc::sigaction) = std::mem::zeroed();
        libc::sigaltstack(std::ptr::null(), &raw mut stack);
        libc::sigaction(libc::SIGSEGV, std::ptr::null(), &raw mut action);
        action.sa_flags & libc::SA_ONSTACK != 0 && stack.ss_flags & libc::SS_DISABLE != 0
    }
}

#[cfg(not(target_os = "linux"))]
fn may_have_ended() -> bool {
    false
}

/// The id by which NVTX knows this thread.
#[cfg(any(target_os = "linux", target_os = "android"))]
pub fn os_id() -> Option<u32> {
    // SAFETY: `gettid` takes no arguments and cannot fail.
    unsafe { libc::syscall(libc::SYS_gettid) }.try_into().ok()
}

/// The id by which NVTX knows this thread.
#[cfg(target_vendor = "apple")]
pub fn os_id() -> Option<u32> {
    let mut id = 0;
    // SAFETY: 0 means this thread, and `id` is writable.
    (unsafe { libc::pthread_threadid_np(0, &mut id) } == 0).then_some(id as u32)
}

/// The id by which NVTX knows this thread.
#[cfg(windows)]
pub fn os_id() -> Option<u32> {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        safe fn GetCurrentThreadId() -> u32;
    }
    Some(GetCurrentThreadId())
}

/// The id by which NVTX knows this thread.
#[cfg(not(any(target_os = "linux", target_os = "android", target_vendor = "apple", windows)))]
pub fn os_id() -> Option<u32> {
    None
}

//! Does each cold step (loading the tool, creating a domain, registering a name) exactly once.

mod lock;

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use lock::Lock;

static LOCK: Lock = Lock::new(AtomicU32::new(0));

static DROPPED: AtomicUsize = AtomicUsize::new(0);

thread_local!(static INSIDE: Cell<bool> = const { Cell::new(false) });

/// How long a thread waits for another's cold step before it goes on without its event.
const PATIENCE: Duration = Duration::from_secs(10);

/// Proof that this thread is the only one in a cold step.
pub(crate) struct Exclusive(());

/// What `find` gives, after running `create` if it gave nothing.
///
/// `None` if this thread is in a cold step already, as in a signal handler or an annotated allocator,
/// or has waited too long. That counts as a dropped event. So `create` must not call this again.
#[inline]
pub(crate) fn once<T>(
    find: impl Fn() -> Option<T>,
    create: impl FnOnce(&Exclusive) -> T,
) -> Option<T> {
    find().or_else(|| {
        let done = Step::begin()
            .and_then(|_step| LOCK.once(process_id(), back_off(), find, || create(&Exclusive(()))));
        if done.is_none() {
            count_dropped(1);
        }
        done
    })
}

/// Notes events that the tool will never see.
pub(crate) fn count_dropped(events: usize) {
    DROPPED.fetch_add(events, Ordering::Relaxed);
}

/// Whether [`take_dropped`] has anything to give.
#[inline]
pub(crate) fn has_dropped() -> bool {
    DROPPED.load(Ordering::Relaxed) != 0
}

/// The events that were dropped since this was last called.
pub(crate) fn take_dropped() -> usize {
    DROPPED.swap(0, Ordering::Relaxed)
}

/// Whether this thread is in a cold step.
pub(crate) fn is_inside() -> bool {
    INSIDE.get()
}

/// Marks this thread as inside.
struct Step {
    _errno: KeptErrno,
}

impl Step {
    fn begin() -> Option<Self> {
        (!INSIDE.replace(true)).then(|| Self { _errno: KeptErrno::new() })
    }
}

impl Drop for Step {
    fn drop(&mut self) {
        INSIDE.set(false);
    }
}

/// Leaves `errno` as the program had it.
pub(crate) struct KeptErrno(#[cfg(target_os = "linux")] i32);

impl KeptErrno {
    pub(crate) fn new() -> Self {
        Self(
            #[cfg(target_os = "linux")]
            std::io::Error::last_os_error().raw_os_error().unwrap_or(0),
        )
    }
}

#[cfg(target_os = "linux")]
impl Drop for KeptErrno {
    fn drop(&mut self) {
        // SAFETY: the address is this thread's `errno`.
        unsafe { *libc::__errno_location() = self.0 };
    }
}

fn process_id() -> u32 {
    if cfg!(unix) { std::process::id() } else { 1 }
}

fn back_off() -> impl FnMut() -> bool {
    let mut since = None;
    move || {
        let waited = since.get_or_insert_with(Instant::now).elapsed();
        if waited < Duration::from_micros(100) {
            std::thread::yield_now();
        } else {
            std::thread::sleep(Duration::from_micros(50));
        }
        waited < PATIENCE
    }
}

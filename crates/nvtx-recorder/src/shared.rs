//! The state that all threads share. No event touches the lock, apart from one that needs a new chunk
//! or defines a name.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use nvtx_protocol::record::ChunkKind;

use crate::clock::Clock;
use crate::definitions::Definitions;
use crate::file::MappedFile;
use crate::heap::Hub;
use crate::writer::Writer;
use crate::{heap, sys, this_thread};

/// What becomes of an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Nobody is listening.
    Idle,
    Recording,
    /// There is nowhere to put it, so it is counted.
    Failed,
    /// A stream has closed, and nobody has been told that events go nowhere now.
    JustClosed,
}

static MODE: AtomicU8 = AtomicU8::new(Mode::Idle as u8);

impl Mode {
    #[inline]
    pub(crate) fn is_in_force(self) -> bool {
        MODE.load(Relaxed) == self as u8
    }

    pub(crate) fn set(self) {
        MODE.store(self as u8, Relaxed);
    }

    /// Says whether this thread made the change.
    pub(crate) fn change_to(self, next: Self) -> bool {
        MODE.compare_exchange(self as u8, next as u8, Relaxed, Relaxed).is_ok()
    }
}

static USES_COUNTER: AtomicBool = AtomicBool::new(false);

#[inline]
pub(crate) fn clock() -> Clock {
    if USES_COUNTER.load(Relaxed) { Clock::Counter } else { Clock::Monotonic }
}

/// Where chunks come from.
#[derive(Debug)]
pub(crate) enum Store {
    Heap,
    File(MappedFile),
}

static STORE: OnceLock<Store> = OnceLock::new();

impl Store {
    /// Sets the store up. Each copy of NVTX in the process calls this, perhaps at once. Then all do
    /// the work, which is harmless: a child forked meanwhile would wait for ever for the first.
    pub(crate) fn install(open: impl FnOnce() -> Option<(Self, Clock)>) -> Option<&'static Self> {
        Self::get().or_else(|| {
            let (store, clock) = open()?;
            USES_COUNTER.store(clock == Clock::Counter, Relaxed);
            this_thread::watch_exits()?;
            // SAFETY: the handlers stay loaded, since NVTX never unloads a tool that started.
            unsafe { sys::pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) };
            if let Self::File(_) = store {
                Mode::Recording.set();
            }
            Some(STORE.get_or_init(|| store))
        })
    }

    pub(crate) fn get() -> Option<&'static Self> {
        STORE.get()
    }

    /// A writer with `room`, for a thread that has filled `written` bytes of chunks so far. A chunk
    /// from the heap must be given to the hub.
    pub(crate) fn writer(&self, kind: ChunkKind, room: usize, written: usize) -> Option<Writer> {
        let needed = Writer::chunk_size_for(room);
        let chunk = match self {
            Self::Heap => heap::chunk(kind, needed, written),
            Self::File(file) => file.chunk(kind, needed, written),
        };
        Some(Writer::new(Arc::new(chunk?), clock().now()))
    }

    pub(crate) fn count_lost(&self) {
        match self {
            Self::Heap => heap::count_lost(),
            Self::File(file) => file.count_lost(),
        }
    }
}

/// What the lock guards.
pub(crate) struct Shared {
    pub(crate) definitions: Definitions,
    pub(crate) hub: Hub,
}

static SHARED: Mutex<Shared> =
    Mutex::new(Shared { definitions: Definitions::new(), hub: Hub::new() });

/// The caller must be inside [`this_thread::exclusively`], or an annotated allocator would deadlock.
pub(crate) fn lock() -> MutexGuard<'static, Shared> {
    SHARED.lock().unwrap_or_else(PoisonError::into_inner)
}

thread_local! {
    /// Held across `fork`, so that the child does not inherit it from a thread that it lacks.
    static HELD: Cell<Option<ManuallyDrop<MutexGuard<'static, Shared>>>> = const { Cell::new(None) };
}

/// The program's own handlers may run between this one and the next. An event from one would wait for
/// the lock, or reach the parent's chunk from the child, so it is counted as lost.
extern "C" fn before_fork() {
    // A signal handler that forks may have interrupted the lock's holder.
    if this_thread::enter() {
        HELD.set(Some(ManuallyDrop::new(lock())));
    }
}

/// Gives what `before_fork` took to `work`, and then lets go of it.
fn after_fork(work: impl FnOnce(&mut Shared)) {
    if let Some(mut shared) = HELD.take().map(ManuallyDrop::into_inner) {
        work(&mut shared);
        drop(shared);
        // SAFETY: the lock is in `HELD` only after `enter` gave `true`.
        unsafe { this_thread::leave() };
    }
}

extern "C" fn after_fork_in_parent() {
    after_fork(|_| ());
}

/// The chunks that are being written are the parent's.
extern "C" fn after_fork_in_child() {
    after_fork(|shared| shared.definitions.abandon_chunk());
    this_thread::exclusively(|thread| thread.abandon_chunk());
}

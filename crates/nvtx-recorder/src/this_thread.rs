//! Each thread's own writer.

use std::cell::{Cell, UnsafeCell};
use std::ffi::{c_uint, c_void};
use std::io::Write;
use std::mem::ManuallyDrop;
use std::sync::OnceLock;
use std::sync::atomic::{Ordering, compiler_fence};

use nvtx_protocol::record::{ChunkKind, Head};

use crate::clock::Clock;
use crate::shared::{self, Mode, Store};
use crate::sys::{self, KeepErrno};
use crate::writer::{self, Fields, Room, Writer};

/// What a thread keeps.
pub(crate) struct Thread {
    writer: Option<Writer>,
    /// The bytes of the chunks that it has had, by which the next one is sized.
    written: usize,
    /// How many listeners had started when it took its chunk.
    listeners: u64,
}

/// It has no destructor, so that it still works in other thread-locals' destructors.
struct Local {
    inside: Cell<bool>,
    thread: UnsafeCell<ManuallyDrop<Thread>>,
}

thread_local! {
    static LOCAL: Local = const {
        let thread = Thread::NEW;
        Local { inside: Cell::new(false), thread: UnsafeCell::new(ManuallyDrop::new(thread)) }
    };
}

/// Keeps this thread out of the recorder until [`leave`]. `false` if it is inside already.
pub(crate) fn enter() -> bool {
    LOCAL.with(|local| !local.inside.replace(true))
}

/// # Safety
/// It must follow an [`enter`] that gave `true`.
pub(crate) unsafe fn leave() {
    LOCAL.with(|local| local.inside.set(false));
}

/// Runs `work`, unless this thread is in the recorder already: a signal handler or an annotated
/// allocator can call NVTX from there.
#[inline(always)]
pub(crate) fn exclusively<T>(work: impl FnOnce(&mut Thread) -> T) -> Option<T> {
    // SAFETY: a thread-local without a destructor lives as long as its thread.
    let local = unsafe { &*LOCAL.with(std::ptr::from_ref) };
    if local.inside.replace(true) {
        return None;
    }
    compiler_fence(Ordering::SeqCst);
    // SAFETY: `inside` makes this the only reference.
    let result = work(unsafe { &mut *local.thread.get() });
    compiler_fence(Ordering::SeqCst);
    local.inside.set(false);
    Some(result)
}

/// Whether to record an event. If not, this has dealt with it.
#[inline]
pub(crate) fn is_recording() -> bool {
    #[cold]
    fn discard() {
        if Mode::Failed.is_in_force() {
            count_lost();
        } else if Mode::JustClosed.change_to(Mode::Idle) {
            let _errno = KeepErrno::new();
            let message =
                b"nvtx-capture: the stream is closed, so further NVTX events are discarded\n";
            let _ = std::io::stderr().write_all(message);
        }
    }

    let is_recording = Mode::Recording.is_in_force();
    if !is_recording && !Mode::Idle.is_in_force() {
        discard();
    }
    is_recording
}

/// Records an event without text, if nothing unusual is needed for that. This calls no function, so
/// a callback need save no registers unless it fails.
#[inline(always)]
pub(crate) fn try_record<const N: usize>(
    in_order: bool,
    head: Head,
    fields: Fields<N>,
) -> Option<()> {
    if !Mode::Recording.is_in_force() || shared::clock() != Clock::Counter {
        return None;
    }
    let ticks = Clock::Counter.stamp(in_order);
    exclusively(
        #[inline(always)]
        |thread| thread.writer.as_mut()?.try_event(ticks, head, fields),
    )?
}

/// Records one event, with up to `text_len` bytes of text. `ticks` is asked once there is room, so
/// that a range which opens need not include the wait for a new chunk.
#[inline(always)]
pub(crate) fn record(ticks: impl FnOnce() -> u64, text_len: usize, write: impl FnOnce(Room<'_>)) {
    let written = exclusively(|thread| {
        if !thread.writer.as_ref().is_some_and(|writer| writer.has_room(text_len)) {
            thread.next_chunk(text_len);
        }
        thread.writer.as_mut()?.room(text_len, ticks()).map(write)
    });
    if written.flatten().is_none() {
        count_lost();
    }
}

#[cold]
fn count_lost() {
    if let Some(store) = Store::get() {
        store.count_lost();
    }
}

impl Thread {
    const NEW: Self = Self { writer: None, written: 0, listeners: 0 };

    #[cold]
    #[inline(never)]
    fn next_chunk(&mut self, text_len: usize) {
        let _errno = KeepErrno::new();
        self.retire_chunk();
        let Some(store) = Store::get() else { return };
        // A listener decodes each open chunk from its start, so they stay small while many come and go.
        let listeners = crate::heap::listeners_started();
        if std::mem::replace(&mut self.listeners, listeners) != listeners {
            self.written = 0;
        }
        self.writer = store.writer(ChunkKind::Events, writer::room_for(text_len), self.written);
        if let Some(writer) = &mut self.writer {
            writer.introduce_thread();
            self.written = self.written.saturating_add(writer.chunk.size());
            if let Store::Heap = store {
                shared::lock().hub.opened(&writer.chunk);
            }
            watch_exit();
        }
    }

    fn retire_chunk(&mut self) {
        let Some(writer) = self.writer.take() else { return };
        writer.chunk.fill().seal();
        if let Some(Store::Heap) = Store::get() {
            shared::lock().hub.sealed(&writer.chunk, writer.events);
        }
    }

    /// Lets go of a chunk that another process goes on writing.
    pub(crate) fn abandon_chunk(&mut self) {
        *self = Self::NEW;
    }
}

static EXIT_KEY: OnceLock<c_uint> = OnceLock::new();

/// A key's destructor runs after those of Rust's and C++'s thread-locals, and runs again if one of
/// C's emits an event after it.
pub(crate) fn watch_exits() -> Option<()> {
    extern "C" fn on_exit(_: *mut c_void) {
        exclusively(|thread| {
            thread.retire_chunk();
            if let Some(Store::Heap) = Store::get() {
                shared::lock().hub.forget_thread(sys::thread_id());
            }
        });
    }

    let mut key = 0;
    // SAFETY: `key` is writable, and NVTX never unloads a tool that started.
    (unsafe { sys::pthread_key_create(&mut key, on_exit) } == 0).then_some(())?;
    EXIT_KEY.get_or_init(|| key);
    Some(())
}

/// Asks to be told when this thread ends.
pub(crate) fn watch_exit() {
    if let Some(&key) = EXIT_KEY.get() {
        // SAFETY: the key exists, and its destructor does not read the value.
        unsafe { sys::pthread_setspecific(key, std::ptr::dangling()) };
    }
}

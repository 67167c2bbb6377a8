//! Gives a forked child locks that are free, and chunks of its own.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::MutexGuard;

use crate::definitions::{DEFINITIONS, Definitions};
use crate::heap::hub::{HUB, Hub};
use crate::local::Local;
use crate::mode::Flag;
use crate::store::{STORE, Store};
use crate::sys::process;
use crate::sys::sync::Undisturbed;
use crate::writer::Writer;

/// Held across `fork`, so that the child does not inherit a lock from a thread that it lacks.
struct Held {
    _hub: MutexGuard<'static, Hub>,
    definitions: MutexGuard<'static, Definitions>,
    /// Whether a signal handler forks, and has interrupted an event.
    was_inside: bool,
    _undisturbed: Undisturbed,
}

/// It is no thread-local, because the library has room for few of those.
struct Forking(Cell<Option<ManuallyDrop<Held>>>);

// SAFETY: only the thread that holds the locks in it touches it.
unsafe impl Sync for Forking {}

static FORKING: Forking = Forking(Cell::new(None));

/// Two threads that attach at once both call this, so each handler may run twice for one fork.
pub(crate) fn watch() {
    // SAFETY: the handlers stay loaded, since NVTX never unloads a tool that started.
    unsafe { process::pthread_atfork(before, in_parent, in_child) };
}

/// The program's own handlers may run between this one and the next. An event from one would wait for
/// a lock, or reach the parent's chunk from the child, so it is counted as lost.
extern "C" fn before() {
    let (local, _undisturbed) = (Local::get(), Undisturbed::new());
    if !local.is_forking.replace(true) {
        let definitions = DEFINITIONS.lock_while(&_undisturbed);
        let (_hub, was_inside) = (HUB.lock_while(&_undisturbed), local.inside.replace(true));
        let held = Held { _hub, definitions, was_inside, _undisturbed };
        FORKING.0.set(Some(ManuallyDrop::new(held)));
    }
}

fn after(work: impl FnOnce(&Local, &mut Held)) {
    let local = Local::get();
    if let Some(held) = local.is_forking.take().then(|| FORKING.0.take()).flatten() {
        let mut held = ManuallyDrop::into_inner(held);
        work(local, &mut held);
        local.inside.set(held.was_inside);
    }
}

extern "C" fn in_parent() {
    after(|_, _| ());
}

/// The chunks that are being written are the parent's.
extern "C" fn in_child() {
    after(|local, held| {
        held.definitions.abandon_chunk();
        let chunk = local.chunk.take();
        local.written.set(0);
        local.meter.take();
        if let Some(Store::Pool(client)) = STORE.get() {
            client.forked();
            if let Some(chunk) = chunk.filter(|_| held.was_inside) {
                client.disown(chunk);
            }
        }
        local.is_forked.set(held.was_inside);
        if held.was_inside {
            // The event goes on when the handler returns, so the writer must stay until the next.
            Flag::Forked.set();
        } else {
            Flag::Forked.clear();
            // SAFETY: nothing has the writer in use.
            unsafe { local.writer.get().write(Writer::NONE) };
        }
    });
}

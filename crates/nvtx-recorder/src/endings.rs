//! What is done when a thread or the process ends. Neither stops anything: events may still follow.

use std::ffi::{c_int, c_void};

use crate::bytes::Tail;
use crate::local::Local;
use crate::store::{STORE, Store};
use crate::sys::process::{self, ThreadName};
use crate::sys::sync::Undisturbed;
use crate::this_thread::{self, EXIT_KEY, record_with, system_name};

/// A key's destructor runs after those of Rust's and C++'s thread-locals, and runs again if one of
/// C's emits an event after it.
pub(crate) fn watch_threads() -> Option<()> {
    let mut key = 0;
    // SAFETY: `key` is writable, and NVTX never unloads a tool that started.
    (unsafe { process::pthread_key_create(&mut key, thread_ends) } == 0).then_some(())?;
    EXIT_KEY.get_or_init(|| key);
    Some(())
}

extern "C" fn thread_ends(_: *mut c_void) {
    let (Some(store), local) = (STORE.get(), Local::get()) else { return };
    let (undisturbed, name) = (Undisturbed::new(), ThreadName::own());
    if matches!(store, Store::Pool(_)) && local.chunk.get().is_some() && name != local.name.get() {
        record_with(system_name(process::thread_id()), &Tail::new(name.bytes()));
    }
    this_thread::exclusively(|local, writer| {
        this_thread::retire_chunk(local, writer, store, &undisturbed);
    });
    store.thread_ended(&undisturbed);
}

#[cfg(target_env = "gnu")]
pub(crate) fn watch_process() {
    unsafe extern "C" {
        fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
    }
    extern "C" fn handler(status: c_int, _: *mut c_void) {
        process_exits(Some(status as u8));
    }
    // SAFETY: NVTX never unloads a tool that started.
    unsafe { on_exit(handler, std::ptr::null_mut()) };
}

#[cfg(not(target_env = "gnu"))]
pub(crate) fn watch_process() {
    unsafe extern "C" {
        fn atexit(handler: extern "C" fn()) -> c_int;
    }
    extern "C" fn handler() {
        process_exits(None);
    }
    // SAFETY: NVTX never unloads a tool that started.
    unsafe { atexit(handler) };
}

fn process_exits(status: Option<u8>) {
    let Some(Store::Pool(client)) = STORE.get() else { return };
    let _undisturbed = Undisturbed::new();
    client.exiting(status);
    // A thread may have been named since it took its chunk, and those that still run will not say.
    for tid in client.threads() {
        if let Some(name) = ThreadName::of(tid) {
            record_with(system_name(tid), &Tail::new(name.bytes()));
        }
    }
}

//! Records an event in the calling thread's own chunk.

use std::ffi::c_uint;
use std::io::Write;
use std::sync::OnceLock;
use std::sync::atomic::{Ordering, compiler_fence};

use nvtx_protocol::chunk;
use nvtx_protocol::record::{Kind, WORD};

use crate::bytes::{Bytes, Tail, Words};
use crate::chunk::Request;
use crate::clock::{Clock, needs_order};
use crate::heap::hub;
use crate::local::Local;
use crate::mode::Flag;
use crate::store::{STORE, Store};
use crate::sys::process::{self, KeepErrno, ThreadName};
use crate::sys::sync::Undisturbed;
use crate::writer::{Record, Room, Writer, halves};

/// The bytes of a reading of CPU time, and of a `Time` record before it.
const READING: usize = 10 * WORD;

/// The key whose destructor tells of a thread's end.
pub(crate) static EXIT_KEY: OnceLock<c_uint> = OnceLock::new();

/// Runs `work`, unless this thread is in the recorder already: a signal handler can call NVTX from
/// there.
#[inline(always)]
pub(crate) fn exclusively<T>(work: impl FnOnce(&Local, &mut Writer) -> T) -> Option<T> {
    let local = Local::get();
    if local.inside.replace(true) {
        return None;
    }
    compiler_fence(Ordering::SeqCst);
    // SAFETY: `inside` makes this the only reference.
    let result = work(local, unsafe { &mut *local.writer.get() });
    compiler_fence(Ordering::SeqCst);
    local.inside.set(false);
    Some(result)
}

/// Whether to record an event.
#[inline]
pub(crate) fn is_recording() -> bool {
    #[cold]
    fn announce_end() {
        if Flag::JustClosed.clear() {
            let _errno = KeepErrno::new();
            let message =
                b"nvtx-capture: the stream is closed, so further NVTX events are discarded\n";
            let _ = std::io::stderr().write_all(message);
        }
    }

    let is_recording = Flag::Recording.is_set();
    if !is_recording && Flag::JustClosed.is_set() {
        announce_end();
    }
    is_recording
}

/// Records an event without text, if nothing unusual is needed for that. This calls no function, so
/// a callback need save no registers unless it fails.
#[inline(always)]
pub(crate) fn try_record<const N: usize>(in_order: bool, event: Record<N>) -> Option<()> {
    try_record_with::<N, 0>(in_order, event, None)
}

/// The same, for an event that may have a tail.
#[inline(always)]
pub(crate) fn try_record_with<const N: usize, const M: usize>(
    in_order: bool,
    event: Record<N>,
    tail: Option<Words<'_, M>>,
) -> Option<()> {
    if !Flag::Recording.is_the_only_one() {
        return None;
    }
    let ticks = Clock::Counter.stamp(in_order);
    exclusively(
        #[inline(always)]
        |_, writer| writer.try_event(ticks, event, tail),
    )?
}

/// Like [`try_record`], for an event that has the time of the one before it.
#[inline(always)]
pub(crate) fn try_follow<const N: usize>(event: Record<N>) -> Option<()> {
    Flag::Recording.is_the_only_one().then_some(())?;
    exclusively(
        #[inline(always)]
        |_, writer| writer.try_event::<N, 0>(writer.ticks, event, None),
    )?
}

/// Records one event, with `extra` bytes of text and tail. `ticks` is asked once there is room, so
/// that a range which opens need not include the wait for a new chunk, nor a reading of CPU time.
#[inline(always)]
pub(crate) fn record(ticks: impl Fn() -> u64, extra: usize, write: impl FnOnce(Room<'_>)) {
    if write_if_possible(ticks, extra, write).is_none() {
        count_lost(1);
    }
}

#[inline(always)]
fn write_if_possible(
    ticks: impl Fn() -> u64,
    extra: usize,
    write: impl FnOnce(Room<'_>),
) -> Option<()> {
    exclusively(
        #[inline(always)]
        |local, writer| {
            if !writer.has_room(extra + READING) || local.is_forked.get() {
                next_chunk(local, writer, extra + READING)?;
            }
            let mut now = ticks();
            if now >= writer.reading_due {
                record_cpu_time(local, writer, now);
                now = ticks();
            }
            writer.room(extra, now).map(write)
        },
    )?
}

/// Writes a record that has its tail with it, now. It is counted as lost only if it is an event.
pub(crate) fn record_with<const N: usize>(record: Record<N>, tail: &Tail<'_, impl Bytes + ?Sized>) {
    let write = |room: Room<'_>| room.event_with(record, tail);
    if write_if_possible(|| Clock::in_use().now(), tail.len, write).is_none() {
        count_lost(record.head.events());
    }
}

/// Records an event that has neither text nor a tail.
#[inline(always)]
pub(crate) fn record_fields<const N: usize>(kind: Kind, domain: u32, fields: [u32; N]) {
    #[inline(never)]
    fn in_any_case<const N: usize>(kind: Kind, domain: u32, fields: [u32; N]) {
        if !is_recording() {
            return;
        }
        let now = || Clock::in_use().stamp(needs_order(kind));
        // A range that closes must not include the wait for a new chunk either.
        let before = (!matches!(kind, Kind::Run | Kind::Call)).then(now);
        let event = Record::plain(kind, domain, fields);
        if write_if_possible(|| before.unwrap_or_else(now), 0, |room| room.event(event)).is_none() {
            count_lost(event.head.events());
        }
    }

    if try_record(needs_order(kind), Record::plain(kind, domain, fields)).is_none() {
        in_any_case(kind, domain, fields);
    }
}

/// The room that `tail` needs with its record, once it has gone ahead in parts if it must.
#[inline(always)]
pub(crate) fn prepare_tail<B: Bytes + ?Sized>(tail: &Tail<'_, B>) -> usize {
    #[cold]
    #[inline(never)]
    fn send_parts<B: Bytes + ?Sized>(tail: &Tail<'_, B>) -> usize {
        for part in tail.parts() {
            record_with(Record::plain(Kind::Part, 0, [part.from as u32]), &part);
        }
        0
    }

    if tail.is_long() { send_parts(tail) } else { tail.len }
}

#[cold]
#[inline(never)]
fn record_cpu_time(local: &Local, writer: &mut Writer, ticks: u64) {
    let mut meter = local.meter.get();
    let reading = meter.read();
    local.meter.set(meter);
    let ([a, b], [c, d]) = (halves(reading.cpu), halves(reading.preempted));
    if let Some(room) = writer.room(0, ticks) {
        room.event(Record::plain(Kind::CpuTime, 0, [a, b, c, d]));
    }
    writer.reading_due = ticks.saturating_add(Clock::cpu_interval());
}

#[cold]
fn count_lost(events: u64) {
    if let Some(store) = STORE.get() {
        store.count_lost(events);
    }
}

#[cold]
#[inline(never)]
fn next_chunk(local: &Local, writer: &mut Writer, extra: usize) -> Option<()> {
    // Events that are being lost should cost little.
    let store = STORE.get().filter(|store| writer.chunk().is_some() || store.may_have_room())?;
    let undisturbed = Undisturbed::new();
    retire_chunk(local, writer, store, &undisturbed);
    // A listener decodes each open chunk from its start, so they stay small while many come and go.
    let listeners = hub::listeners_started();
    if local.listeners.replace(listeners) != listeners {
        local.written.set(0);
    }
    let (needed, written) = (Writer::chunk_size_for(extra), local.written.get());
    *writer = store.writer(Request { kind: chunk::Kind::Events, needed, written }, &undisturbed)?;
    local.chunk.set(writer.chunk());
    local.written.set(written.saturating_add(writer.chunk()?.size()));
    watch_exit();
    // A thread inherits its name, so in a test most would be named after some other test.
    if let Store::Heap = store {
        return Some(());
    }
    local.name.set(ThreadName::own());
    let (name, event) = (local.name.get(), system_name(process::thread_id()));
    let name = Tail::new(name.bytes());
    writer.room(name.len, Clock::in_use().now()).map(|room| room.event_with(event, &name))
}

pub(crate) fn system_name(tid: u32) -> Record<1> {
    Record::plain(Kind::SystemName, 0, [tid])
}

pub(crate) fn retire_chunk(
    local: &Local,
    writer: &mut Writer,
    store: &Store,
    undisturbed: &Undisturbed,
) {
    if let Some(chunk) = local.chunk.take() {
        store.retire(chunk, undisturbed);
    }
    *writer = Writer::NONE;
    if local.is_forked.take() {
        local.meter.take();
        Flag::Forked.clear();
    }
}

/// Asks to be told when this thread ends.
pub(crate) fn watch_exit() {
    if let Some(&key) = EXIT_KEY.get() {
        // SAFETY: the key exists, and its destructor does not read the value.
        unsafe { process::pthread_setspecific(key, std::ptr::dangling()) };
    }
}

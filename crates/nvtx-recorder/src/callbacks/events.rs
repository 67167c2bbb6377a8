//! Turns what a caller passes with an event into a record.

use std::ffi::c_int;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use nvtx_protocol::abi::{self, EventAttributes, Handle};
use nvtx_protocol::ext::payload::PAYLOAD_TYPE;
use nvtx_protocol::record::{Head, Kind};

use super::payload_list::Payloads;
use crate::arguments::{self, Character, Versioned, domain_id, string_id};
use crate::bytes::Tail;
use crate::clock::{Clock, needs_order};
use crate::this_thread::{
    is_recording, prepare_tail, record, record_fields, try_follow, try_record, try_record_with,
};
use crate::writer::{Record, Room, halves};

/// Depths are not tracked, which is what this value tells a caller.
pub(super) const DEPTH: c_int = abi::NO_PUSH_POP_TRACKING;

/// An id for a range or resource. The `nvtx` 1.3 crate passes them through an `int`.
pub(super) fn next_id() -> u32 {
    static GIVEN: AtomicU32 = AtomicU32::new(0);
    GIVEN.fetch_add(1, Relaxed) % i32::MAX as u32 + 1
}

/// Records an event with a name, and room for `extra` bytes more.
#[inline(always)]
pub(super) unsafe fn record_named(
    ticks: impl Fn() -> u64,
    (message_type, message): (i32, usize),
    extra: usize,
    write: impl FnOnce(Room<'_>, u32),
) {
    if message_type == abi::MESSAGE_REGISTERED {
        return record(ticks, extra, |room| write(room, string_id(message)));
    }
    // SAFETY: NVTX's contract ties the message to its type.
    let text = unsafe { arguments::text(message_type, message) };
    let tail = Tail::new(&text);
    record(ticks, tail.len + extra, |mut room| {
        let name = room.name(text, &tail);
        write(room, name);
    });
}

#[inline(always)]
fn encode(
    kind: Kind,
    domain: Handle,
    event: &EventAttributes,
    name: u32,
    id: Option<u32>,
) -> Record<6> {
    let mut head = Head::named(kind, domain_id(domain));
    let (mut color, mut category, mut payload) = (None, None, [None; 2]);
    if event.color_type == abi::COLOR_ARGB {
        head.0 |= Head::COLOR;
        color = Some(event.color);
    }
    if event.category != 0 {
        head.0 |= Head::CATEGORY;
        category = Some(event.category);
    }
    if let payload_type @ 1..=6 = event.payload_type as u32 {
        head.0 |= payload_type << Head::PAYLOAD_SHIFT;
        let [low, high] = halves(event.payload);
        // A 32-bit payload leaves whatever the caller's stack held in the high half.
        payload = [Some(low), Some(if payload_type > 3 { 0 } else { high })];
    }
    Record { head, fields: [Some(name), color, category, payload[0], payload[1], id] }
}

#[inline(always)]
pub(super) unsafe fn record_attributes(
    kind: Kind,
    domain: Handle,
    given: *const EventAttributes,
    id: Option<u32>,
) {
    // SAFETY: by NVTX's contract the attributes are null or readable.
    unsafe {
        if let Some(event) = EventAttributes::in_place(given)
            && event.message_type == abi::MESSAGE_REGISTERED
        {
            if event.payload_type == PAYLOAD_TYPE {
                return match kind {
                    Kind::Push => push_with_fields(domain, event),
                    _ => other_with_fields(kind, domain, event, id),
                };
            }
            let record = encode(kind, domain, event, string_id(event.message), id);
            if try_record(needs_order(kind), record).is_some() {
                return;
            }
        }
        record_any_attributes(kind, domain, given, id);
    }
}

/// Records a mark at the time of the event before it, or else as any other.
#[inline(always)]
pub(super) unsafe fn record_follower(domain: Handle, given: *const EventAttributes) {
    // SAFETY: by NVTX's contract the attributes are null or readable.
    unsafe {
        let is_plain = |event: &&EventAttributes| {
            event.message_type == abi::MESSAGE_REGISTERED && event.payload_type != PAYLOAD_TYPE
        };
        let follow = |event: &EventAttributes| {
            try_follow(encode(Kind::Mark, domain, event, string_id(event.message), None))
        };
        if EventAttributes::in_place(given).filter(is_plain).and_then(follow).is_none() {
            record_any_attributes(Kind::Mark, domain, given, None);
        }
    }
}

/// # Safety
/// The attributes' payload must be an array as the extension has them.
#[inline(always)]
unsafe fn payloads_of(domain: Handle, event: &EventAttributes) -> Payloads<'_> {
    let list = std::ptr::with_exposed_provenance(event.payload as usize);
    // SAFETY: the caller vouches for the array.
    unsafe { Payloads::of_event(domain, list, event.reserved.try_into().unwrap_or(0)) }
}

/// Out of line, so that an event without fields saves no registers.
#[inline(never)]
unsafe fn push_with_fields(domain: Handle, event: &EventAttributes) {
    // SAFETY: the caller has seen the types of the name and the payload.
    unsafe { record_with_fields(Kind::Push, domain, event, None) }
}

#[inline(never)]
unsafe fn other_with_fields(kind: Kind, domain: Handle, event: &EventAttributes, id: Option<u32>) {
    // SAFETY: as above.
    unsafe { record_with_fields(kind, domain, event, id) }
}

/// For attributes with a registered name and payloads.
#[inline(always)]
unsafe fn record_with_fields(kind: Kind, domain: Handle, event: &EventAttributes, id: Option<u32>) {
    // SAFETY: the callers have seen the types of the name and the payload.
    unsafe {
        std::hint::assert_unchecked(event.payload_type == PAYLOAD_TYPE);
        let record = encode(kind, domain, event, string_id(event.message), id);
        let words = payloads_of(domain, event).as_words();
        if words.is_none() || try_record_with(needs_order(kind), record, words).is_none() {
            record_any_attributes(kind, domain, event, id);
        }
    }
}

#[inline(never)]
unsafe fn record_any_attributes(
    kind: Kind,
    domain: Handle,
    given: *const EventAttributes,
    id: Option<u32>,
) {
    if !is_recording() {
        return;
    }
    let ticks = || Clock::in_use().stamp(needs_order(kind));
    let copy;
    // SAFETY: by NVTX's contract the attributes are null or readable, and the message and the payload
    // are of their types.
    unsafe {
        let event = if let Some(event) = EventAttributes::in_place(given) {
            event
        } else {
            copy = EventAttributes::read(given);
            &copy
        };
        let message = (event.message_type, event.message);
        if event.payload_type != PAYLOAD_TYPE {
            return record_named(ticks, message, 0, |room, name| {
                room.event(encode(kind, domain, event, name, id));
            });
        }
        let payloads = payloads_of(domain, event);
        let tail = Tail::new(&payloads);
        record_named(ticks, message, prepare_tail(&tail), |room, name| {
            room.event_with(encode(kind, domain, event, name, id), &tail);
        });
    }
}

/// The attributes that are only a name.
#[inline(always)]
pub(super) fn named(kind: Kind, domain: Handle, name: u32, id: Option<u32>) -> Record<2> {
    Record { head: Head::named(kind, domain_id(domain)), fields: [Some(name), id] }
}

/// Records an event that has only a name, in the default domain.
#[inline(always)]
pub(super) unsafe fn record_text<C: Character>(kind: Kind, text: *const C, id: Option<u32>) {
    if !is_recording() {
        return;
    }
    let write = |room: Room<'_>, name| room.event(named(kind, 0, name, id));
    let message = (C::MESSAGE_TYPE, text.expose_provenance());
    // SAFETY: by NVTX's contract the text is null or a string.
    unsafe { record_named(|| Clock::in_use().now(), message, 0, write) };
}

#[inline(always)]
pub(super) fn record_plain<const N: usize>(kind: Kind, domain: Handle, fields: [u32; N]) {
    record_fields(kind, domain_id(domain), fields);
}

/// Records an event of the extensions.
#[inline(always)]
pub(super) fn record_payloads<const N: usize>(event: Record<N>, payloads: &Payloads<'_>) {
    if is_recording() {
        let ticks = Clock::in_use().stamp(event.head.kind().is_some_and(needs_order));
        let tail = Tail::new(payloads);
        record(|| ticks, prepare_tail(&tail), |room| room.event_with(event, &tail));
    }
}

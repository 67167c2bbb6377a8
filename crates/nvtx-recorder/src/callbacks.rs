//! One function for each NVTX call.
//!
//! Each is unsafe in the same way: its pointers must be null, or be what NVTX's headers say.

use std::ffi::{c_int, c_void};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use nvtx_protocol::abi::{self, EventAttributes, Handle, ResourceAttributes};
use nvtx_protocol::record::{Head, Kind};

use crate::arguments::{self, Character, Versioned, domain_id, string_id};
use crate::clock::needs_order;
use crate::definitions;
use crate::shared::{self, Store, clock};
use crate::sys::KeepErrno;
use crate::this_thread::{self, is_recording, record, try_record};
use crate::writer::{Fields, Room, halves};

/// Depths are not tracked, which is what this value tells a caller.
const DEPTH: c_int = abi::NO_PUSH_POP_TRACKING;

/// An id for a range or resource. The `nvtx` 1.3 crate passes them through an `int`.
fn next_id() -> u32 {
    static GIVEN: AtomicU32 = AtomicU32::new(0);
    GIVEN.fetch_add(1, Relaxed) % i32::MAX as u32 + 1
}

/// Records an event with a name.
#[inline(always)]
unsafe fn record_named(
    ticks: impl FnOnce() -> u64,
    message_type: i32,
    message: usize,
    write: impl FnOnce(Room<'_>, u32),
) {
    if message_type == abi::MESSAGE_REGISTERED {
        return record(ticks, 0, |room| write(room, string_id(message)));
    }
    // SAFETY: NVTX's contract ties the message to its type.
    let text = unsafe { arguments::text(message_type, message) };
    record(ticks, text.len(), |mut room| {
        let name = room.name(&text);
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
) -> (Head, Fields<6>) {
    let mut head = Head::new(kind, domain_id(domain));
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
    (head, Fields([Some(name), color, category, payload[0], payload[1], id]))
}

#[inline(always)]
unsafe fn record_attributes(
    kind: Kind,
    domain: Handle,
    given: *const EventAttributes,
    id: Option<u32>,
) {
    // SAFETY: by NVTX's contract the attributes are null or readable.
    if let Some(event) = unsafe { EventAttributes::in_place(given) }
        && event.message_type == abi::MESSAGE_REGISTERED
    {
        let name = string_id(event.message);
        let (head, fields) = encode(kind, domain, event, name, id);
        if try_record(needs_order(kind) && !definitions::follows_own_event(name), head, fields)
            .is_some()
        {
            return;
        }
    }
    // SAFETY: as above.
    unsafe { record_any_attributes(kind, domain, given, id) };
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
    let ticks = || clock().stamp(needs_order(kind));
    let copy;
    // SAFETY: by NVTX's contract the attributes are null or readable, and the message is of its type.
    unsafe {
        let event = if let Some(event) = EventAttributes::in_place(given) {
            event
        } else {
            copy = EventAttributes::read(given);
            &copy
        };
        record_named(ticks, event.message_type, event.message, |room, name| {
            let (head, fields) = encode(kind, domain, event, name, id);
            room.event(head, fields);
        });
    }
}

/// Records an event that has only a name, in the default domain.
#[inline(always)]
unsafe fn record_text<C: Character>(kind: Kind, text: *const C, id: Option<u32>) {
    if !is_recording() {
        return;
    }
    let write = |room: Room<'_>, name| room.event(Head::new(kind, 0), Fields([Some(name), id]));
    // SAFETY: by NVTX's contract the text is null or a string.
    unsafe { record_named(|| clock().now(), C::MESSAGE_TYPE, text.expose_provenance(), write) };
}

#[inline(always)]
fn record_plain<const N: usize>(kind: Kind, domain: Handle, words: [u32; N]) {
    #[inline(never)]
    fn in_any_case<const N: usize>(kind: Kind, head: Head, fields: Fields<N>) {
        if is_recording() {
            // A range that closes must not include the wait for a new chunk either.
            let ticks = clock().stamp(needs_order(kind));
            record(|| ticks, 0, |room| room.event(head, fields));
        }
    }

    let (head, fields) = (Head::new(kind, domain_id(domain)), Fields::of(words));
    if try_record(needs_order(kind), head, fields).is_none() {
        in_any_case(kind, head, fields);
    }
}

/// Defines callbacks whose whole body relies on NVTX's contract for their arguments.
macro_rules! callbacks {
    ($(fn $name:ident $(<$width:ident>)? ($($argument:ident: $type:ty),*) $(-> $output:ty)? $body:block)*) => {$(
        pub(crate) unsafe extern "C" fn $name $(<$width: Character>)? ($($argument: $type),*) $(-> $output)? {
            // SAFETY: the body passes on only the caller's own arguments.
            unsafe { $body }
        }
    )*};
}

callbacks! {
    fn domain_mark(domain: Handle, event: *const EventAttributes) {
        record_attributes(Kind::Mark, domain, event, None);
    }

    fn domain_start(domain: Handle, event: *const EventAttributes) -> u64 {
        let id = next_id();
        record_attributes(Kind::Start, domain, event, Some(id));
        id.into()
    }

    fn domain_push(domain: Handle, event: *const EventAttributes) -> c_int {
        record_attributes(Kind::Push, domain, event, None);
        DEPTH
    }

    fn mark(event: *const EventAttributes) {
        domain_mark(0, event);
    }

    fn start(event: *const EventAttributes) -> u64 {
        domain_start(0, event)
    }

    fn push(event: *const EventAttributes) -> c_int {
        domain_push(0, event)
    }

    fn mark_text<C>(text: *const C) {
        record_text(Kind::Mark, text, None);
    }

    fn start_text<C>(text: *const C) -> u64 {
        let id = next_id();
        record_text(Kind::Start, text, Some(id));
        id.into()
    }

    fn push_text<C>(text: *const C) -> c_int {
        record_text(Kind::Push, text, None);
        DEPTH
    }

    fn domain_name_category<C>(domain: Handle, category: u32, name: *const C) {
        definitions::name_category(domain_id(domain), category, &C::read(name));
    }

    fn name_category<C>(category: u32, name: *const C) {
        domain_name_category(0, category, name);
    }

    fn name_thread<C>(tid: u32, name: *const C) {
        record_thread_name(tid, &C::read(name));
    }

    fn register_string<C>(_domain: Handle, text: *const C) -> Handle {
        definitions::string(&C::read(text)) as Handle
    }

    fn create_domain<C>(name: *const C) -> Handle {
        let domain = definitions::domain(&C::read(name)) as Handle;
        record_plain(Kind::CreateDomain, domain, []);
        domain
    }

    fn create_resource(domain: Handle, given: *const ResourceAttributes) -> Handle {
        let (id, resource) = (next_id(), ResourceAttributes::read(given));
        if is_recording() {
            record_named(|| clock().now(), resource.message_type, resource.message, |room, name| {
                let [low, high] = halves(resource.identifier);
                let fields = Fields::of([id, name, resource.identifier_type as u32, low, high]);
                room.event(Head::new(Kind::CreateResource, domain_id(domain)), fields);
            });
        }
        id as Handle
    }
}

fn record_thread_name(tid: u32, name: &[u8]) {
    // A capture that begins later must know it too.
    if let Some(Store::Heap) = Store::get() {
        let _errno = KeepErrno::new();
        this_thread::exclusively(|_| shared::lock().hub.name_thread(tid, name));
        this_thread::watch_exit();
    }
    if is_recording() {
        record(
            || clock().now(),
            name.len(),
            |room| {
                room.event_with_text(Head::new(Kind::NameThread, 0), Fields::of([tid]), name);
            },
        );
    }
}

pub(crate) extern "C" fn domain_pop(domain: Handle) -> c_int {
    record_plain(Kind::Pop, domain, []);
    DEPTH
}

pub(crate) extern "C" fn pop() -> c_int {
    domain_pop(0)
}

pub(crate) extern "C" fn domain_end(_domain: Handle, id: u64) {
    end(id);
}

pub(crate) extern "C" fn end(id: u64) {
    record_plain(Kind::End, 0, [id.try_into().unwrap_or(0)]);
}

pub(crate) extern "C" fn destroy_resource(resource: Handle) {
    record_plain(Kind::DestroyResource, 0, [resource.try_into().unwrap_or(0)]);
}

pub(crate) extern "C" fn destroy_domain(domain: Handle) {
    record_plain(Kind::DestroyDomain, domain, []);
}

pub(crate) extern "C" fn initialize(_reserved: *const c_void) {}

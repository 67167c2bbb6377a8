//! The calls of NVTX's core.

use std::ffi::{c_int, c_void};

use nvtx_protocol::abi::{EventAttributes, Handle, ResourceAttributes};
use nvtx_protocol::record::Kind;

use super::events::{DEPTH, next_id, record_attributes, record_named, record_plain, record_text};
use crate::arguments::{Character, Versioned, domain_id};
use crate::bytes::{Tail, Text};
use crate::clock::Clock;
use crate::definitions;
use crate::local::Local;
use crate::store::STORE;
use crate::this_thread::{self, is_recording};
use crate::writer::{Record, halves};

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
        definitions::name_category(domain_id(domain), category, C::read(name));
    }

    fn name_category<C>(category: u32, name: *const C) {
        domain_name_category(0, category, name);
    }

    fn name_thread<C>(tid: u32, name: *const C) {
        record_thread_name(tid, C::read(name));
    }

    fn register_string<C>(_domain: Handle, text: *const C) -> Handle {
        definitions::string(C::read(text)) as Handle
    }

    fn create_domain<C>(name: *const C) -> Handle {
        let domain = definitions::domain(C::read(name)) as Handle;
        record_plain(Kind::CreateDomain, domain, []);
        domain
    }

    fn create_resource(domain: Handle, given: *const ResourceAttributes) -> Handle {
        let (id, resource) = (next_id(), ResourceAttributes::read(given));
        if is_recording() {
            let message = (resource.message_type, resource.message);
            record_named(|| Clock::in_use().now(), message, 0, |room, name| {
                let [low, high] = halves(resource.identifier);
                let fields = [id, name, resource.identifier_type as u32, low, high];
                room.event(Record::plain(Kind::CreateResource, domain_id(domain), fields));
            });
        }
        id as Handle
    }
}

fn record_thread_name(tid: u32, name: Text<'_>) {
    if let Some(store) = STORE.get().filter(|_| !Local::get().is_forking.get()) {
        store.thread_named(tid, name);
        this_thread::watch_exit();
    }
    if is_recording() {
        this_thread::record_with(Record::plain(Kind::NameThread, 0, [tid]), &Tail::new(&name));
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

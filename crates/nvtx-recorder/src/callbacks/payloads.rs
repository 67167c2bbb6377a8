//! The calls of the payload extension, but for its clocks.

use std::ffi::c_int;

use nvtx_protocol::abi::Handle;
use nvtx_protocol::ext::payload::{Data, EventBatch, ScopeAttributes};
use nvtx_protocol::ext::schema::{Attributes, EnumAttributes};
use nvtx_protocol::record::Kind;

use super::deep_copy;
use super::descriptions::{Description, masked, read_sized};
use super::events::{DEPTH, named, next_id, record_payloads};
use super::payload_list::Payloads;
use crate::arguments::{array, domain_id};
use crate::definitions;
use crate::writer::{Record, halves};

callbacks! {
    fn register_schema(domain: Handle, given: *const Attributes) -> u64 {
        let Some(schema) = array(given, 1).first() else { return 0 };
        let chosen = masked(schema.mask, Attributes::HAS_ID, schema.id);
        let description = Description::new(schema);
        let id = definitions::extension(Kind::DefineSchema, domain_id(domain), chosen, &description);
        deep_copy::plan(domain_id(domain), id, schema);
        id
    }

    fn register_enum(domain: Handle, given: *const EnumAttributes) -> u64 {
        let Some(given) = array(given, 1).first() else { return 0 };
        let chosen = masked(given.mask, EnumAttributes::HAS_ID, given.id);
        definitions::extension(Kind::DefineEnum, domain_id(domain), chosen, &Description::new(given))
    }

    fn register_scope(_domain: Handle, given: *const ScopeAttributes) -> u64 {
        read_sized(given).and_then(|scope| definitions::extension_id(scope.id)).unwrap_or(0)
    }

    fn mark(domain: Handle, list: *const Data, count: usize) {
        record_payloads(named(Kind::Mark, domain, 0, None), &Payloads::of_event(domain, list, count));
    }

    fn push(domain: Handle, list: *const Data, count: usize) -> c_int {
        record_payloads(named(Kind::Push, domain, 0, None), &Payloads::of_event(domain, list, count));
        DEPTH
    }

    fn pop(domain: Handle, list: *const Data, count: usize) -> c_int {
        let event = Record::plain(Kind::Pop, domain_id(domain), []);
        record_payloads(event, &Payloads::of_event(domain, list, count));
        DEPTH
    }

    fn start(domain: Handle, list: *const Data, count: usize) -> u64 {
        let id = next_id();
        record_payloads(named(Kind::Start, domain, 0, Some(id)), &Payloads::of_event(domain, list, count));
        id.into()
    }

    fn end(domain: Handle, id: u64, list: *const Data, count: usize) {
        let event = Record::plain(Kind::End, domain_id(domain), [id.try_into().unwrap_or(0)]);
        record_payloads(event, &Payloads::of_event(domain, list, count));
    }

    fn submit(domain: Handle, list: *const Data, count: usize) {
        let event = Record::plain(Kind::Deferred, domain_id(domain), []);
        record_payloads(event, &Payloads::of_event(domain, list, count));
    }

    fn submit_batch(domain: Handle, given: *const EventBatch) {
        let Some(batch) = array(given, 1).first() else { return };
        // Offsets count from the start of the data, and not from that of its usable part.
        let size = batch.flex_data_offset.saturating_add(batch.flex_data_size);
        let list = [
            Data { schema_id: batch.schema_id, size: batch.size, bytes: batch.events },
            Data { schema_id: Data::REFERENCED, size, bytes: batch.flex_data },
        ];
        let event = Record::plain(Kind::DeferredBatch, domain_id(domain), halves(batch.scope));
        record_payloads(event, &Payloads::new(list.as_ptr(), list.len()));
    }
}

/// Clients ask once and remember, and a capture may begin at any time.
pub(crate) extern "C" fn is_enabled(_domain: Handle) -> u8 {
    1
}

//! The calls of the counter extension.

use std::ffi::c_void;

use nvtx_protocol::abi::Handle;
use nvtx_protocol::ext::counter::{Attributes, Batch};
use nvtx_protocol::ext::payload::Data;
use nvtx_protocol::record::Kind;

use super::descriptions::{Description, read_sized};
use super::events::{record_payloads, record_plain};
use super::payload_list::Payloads;
use crate::arguments::{array, domain_id};
use crate::definitions;
use crate::writer::{Record, halves};

#[inline(always)]
fn fields(counter: u64, value: u64) -> [u32; 4] {
    let ([a, b], [c, d]) = (halves(counter), halves(value));
    [a, b, c, d]
}

pub(crate) extern "C" fn sample_i64(domain: Handle, counter: u64, value: i64) {
    record_plain(Kind::SampleI64, domain, fields(counter, value.cast_unsigned()));
}

pub(crate) extern "C" fn sample_f64(domain: Handle, counter: u64, value: f64) {
    record_plain(Kind::SampleF64, domain, fields(counter, value.to_bits()));
}

pub(crate) extern "C" fn sample_no_value(domain: Handle, counter: u64, reason: u8) {
    record_plain(Kind::NoSample, domain, fields(counter, reason.into()));
}

callbacks! {
    fn register(domain: Handle, given: *const Attributes) -> u64 {
        let Some(counter) = read_sized(given) else { return 0 };
        let description = Description::new(&counter);
        definitions::extension(Kind::DefineCounter, domain_id(domain), counter.id, &description)
    }

    fn sample(domain: Handle, counter: u64, bytes: *const c_void, size: usize) {
        let event = Record::plain(Kind::Sample, domain_id(domain), halves(counter));
        record_payloads(event, &Payloads::new(&Data { schema_id: Data::RAW, size, bytes }, 1));
    }

    fn submit_batch(domain: Handle, given: *const Batch) {
        let Some(batch) = array(given, 1).first() else { return };
        let list = [(batch.samples, batch.samples_size), (batch.timestamps.cast(), batch.timestamps_size)]
            .map(|(bytes, size)| Data { schema_id: Data::RAW, size, bytes });
        let fields = fields(batch.counter, batch.flags);
        let event = Record::plain(Kind::SampleBatch, domain_id(domain), fields);
        record_payloads(event, &Payloads::new(list.as_ptr(), list.len()));
    }
}

//! The calls of this project's own module.

use std::ffi::c_char;

use nvtx_protocol::abi::{EventAttributes, Handle};
use nvtx_protocol::record::Kind;
use nvtx_protocol::shortcuts::{RawPayload, Shortcuts, Style};

use super::events::record_follower;
use crate::arguments::{Character, domain_id};
use crate::definitions;
use crate::this_thread::record_fields;
use crate::writer::halves;

pub(crate) static ALL: Shortcuts =
    Shortcuts { register_site, register_style, follow, submit, run, leave, call };

callbacks! {
    fn register_site(_domain: Handle, name: *const c_char, file: *const c_char, line: u32) -> Handle {
        definitions::site(c_char::read(name), c_char::read(file), line) as Handle
    }

    fn follow(domain: Handle, event: *const EventAttributes) {
        record_follower(domain, event);
    }
}

extern "C" fn register_style(style: &Style) -> u32 {
    definitions::style(style) as u32
}

extern "C" fn submit(style: u32, id: u64) {
    record_fields(Kind::Submit, style, halves(id));
}

extern "C" fn run(style: u32, id: u64, payload: RawPayload) {
    record_opening(Kind::Run, style, halves(id), payload);
}

extern "C" fn leave(style: u32, id: u64) {
    record_fields(Kind::Leave, style, halves(id));
}

extern "C" fn call(domain: Handle, style: u32, index: u32, payload: RawPayload) {
    record_opening(Kind::Call, domain_id(domain), [style, index], payload);
}

#[inline(always)]
fn record_opening(kind: Kind, domain: u32, [first, second]: [u32; 2], payload: RawPayload) {
    match (payload.0, halves(payload.1)) {
        (0, _) => record_fields(kind, domain, [first, second]),
        (of, [low, high]) => record_fields(kind, domain, [first, second, of.into(), low, high]),
    }
}

//! The payload extension's calls: events that carry bytes, which a schema describes.

use core::ffi::{c_char, c_int, c_void};

use super::schema;
use crate::abi::{EventAttributes, Handle};

/// `NVTX_EXT_PAYLOAD_MODULEID`.
pub const MODULE: u16 = 2;
/// The compatibility id of today's headers.
pub const COMPAT_ID: u16 = 0x0104;
/// That, and NCCL's. The older has the same layouts and numbers, but no deferred events or clocks.
pub const COMPAT_IDS: [u16; 2] = [0x0103, COMPAT_ID];

/// The `payload_type` of a core call's attributes whose `payload` is the address of an array of
/// [`Data`], and whose `reserved` is its length.
pub const PAYLOAD_TYPE: i32 = 0xDFBD_0009_u32.cast_signed();

/// The module's slots. The signatures below are those that the runtime calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    RegisterSchema = 0,
    RegisterEnum,
    Mark,
    Push,
    Pop,
    Start,
    End,
    IsEnabled,
    /// Reads the tool's own clock.
    Timestamp,
    RegisterTimeDomain,
    /// Gives a function that reads a clock.
    TimerSource,
    /// Gives such a function, and an argument for it.
    TimerSourceWithData,
    RegisterScope,
    /// One instant on two clocks.
    SyncPoint,
    /// Several.
    SyncPointTable,
    /// One, and the ratio of their ticks.
    ConversionFactor,
    /// One deferred event, whose times are entries of its payloads.
    Submit,
    SubmitBatch,
}

/// Gives the schema's id, or 0 on failure.
pub type RegisterSchema = unsafe extern "C" fn(Handle, *const schema::Attributes) -> u64;
/// Gives the enum's id, or 0 on failure. A domain's schemas and enums share one set of ids.
pub type RegisterEnum = unsafe extern "C" fn(Handle, *const schema::EnumAttributes) -> u64;
pub type PushOrPop = unsafe extern "C" fn(Handle, *const Data, count: usize) -> c_int;

/// `nvtxPayloadData_t`: one of an event's payloads.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Data {
    /// A registered id, one of [`entry::types`](super::entry::types), or a constant of this type.
    pub schema_id: u64,
    /// In bytes. A payload of none is passed over.
    pub size: usize,
    pub bytes: *const c_void,
}

impl Data {
    /// The `schema_id` of bytes that are there only for other payloads to point into.
    pub const REFERENCED: u64 = 1022;
    /// The `schema_id` of bytes with no structure.
    pub const RAW: u64 = 1023;
    /// The `size` that leaves it to the tool to find the end, as of a string.
    pub const UNKNOWN_SIZE: usize = usize::MAX;
}

impl EventAttributes {
    /// The same with `payloads`, if there are any, in place of its number. They must outlive the call.
    #[inline]
    #[must_use]
    pub fn with_payloads(self, payloads: &[Data]) -> Self {
        let (reserved, payload) =
            (payloads.len() as i32, payloads.as_ptr().expose_provenance() as u64);
        if payloads.is_empty() {
            self
        } else {
            Self { payload_type: PAYLOAD_TYPE, reserved, payload, ..self }
        }
    }
}

/// `nvtxEventBatch_t`: deferred events of one schema, one after another.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct EventBatch {
    pub schema_id: u64,
    /// Of all the events, in bytes.
    pub size: usize,
    pub events: *const c_void,
    pub scope: u64,
    /// How the events are sorted.
    pub flags: u64,
    /// What the events' pointers and offsets lead into. Offsets count from here.
    pub flex_data: *const c_void,
    /// How many bytes may be read, from `flex_data_offset` on.
    pub flex_data_size: usize,
    pub flex_data_offset: usize,
}

/// `nvtxScopeAttr_t`: names where events or samples come from, such as a GPU.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ScopeAttributes {
    pub struct_size: usize,
    pub path: *const c_char,
    pub parent: u64,
    /// 0 lets the tool choose.
    pub id: u64,
}

/// The scopes that need no registering.
pub mod scope {
    pub const NONE: u64 = 0;
}

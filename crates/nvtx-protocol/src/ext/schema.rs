//! What a client registers to describe its payloads: schemas and enums.

use core::ffi::{c_char, c_void};

use super::entry::Entry;

/// `nvtxPayloadSchemaAttr_t`. Only the members that `mask` names may be read.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Attributes {
    pub mask: u64,
    pub name: *const c_char,
    /// One of [`kind`].
    pub kind: u64,
    /// Of [`flag`].
    pub flags: u64,
    pub entries: *const Entry,
    pub entry_count: usize,
    /// The size of a payload, padding included, unless the schema is dynamic.
    pub static_size: usize,
    /// No member is aligned to more than this, unless it is 0.
    pub pack_align: usize,
    /// The client's choice of an id.
    pub id: u64,
    pub extension: *mut c_void,
}

impl Attributes {
    pub const HAS_NAME: u64 = 1 << 1;
    pub const HAS_KIND: u64 = 1 << 2;
    pub const HAS_FLAGS: u64 = 1 << 3;
    pub const HAS_ENTRIES: u64 = 1 << 4;
    pub const HAS_ENTRY_COUNT: u64 = 1 << 5;
    pub const HAS_STATIC_SIZE: u64 = 1 << 6;
    pub const HAS_PACK_ALIGN: u64 = 1 << 7;
    pub const HAS_ID: u64 = 1 << 8;
    /// What every schema must have.
    pub const REQUIRED: u64 = Self::HAS_KIND | Self::HAS_ENTRIES | Self::HAS_ENTRY_COUNT;
}

/// `NVTX_PAYLOAD_SCHEMA_TYPE_*`.
pub mod kind {
    /// A struct of one size.
    pub const STATIC: u64 = 1;
    /// A struct whose strings and arrays move what follows them.
    pub const DYNAMIC: u64 = 2;
    /// A union whose member is chosen by an entry of the struct around it.
    pub const UNION: u64 = 3;
    /// A union that holds its own selector.
    pub const TAGGED_UNION: u64 = 4;
}

/// `NVTX_PAYLOAD_SCHEMA_FLAG_*`.
pub mod flag {
    pub const DEEP_COPY: u64 = 1 << 1;
    pub const REFERENCED: u64 = 1 << 2;

    /// The bits that hold one of the values below: what a payload of the schema stands for.
    pub const ROLE: u64 = 15 << 3;
    pub const COUNTER_GROUP: u64 = 1 << 3;
    pub const PUSH_POP: u64 = 2 << 3;
    pub const START_END: u64 = 3 << 3;
    pub const MARK: u64 = 4 << 3;
    pub const PUSH: u64 = 5 << 3;
    pub const POP: u64 = 6 << 3;
    pub const START: u64 = 7 << 3;
    pub const END: u64 = 8 << 3;
}

/// `nvtxPayloadEnumAttr_t`. Only the members that `mask` names may be read.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct EnumAttributes {
    pub mask: u64,
    pub name: *const c_char,
    pub variants: *const Variant,
    pub variant_count: usize,
    /// Of a value, in bytes.
    pub size: usize,
    /// The client's choice of an id.
    pub id: u64,
    pub extension: *mut c_void,
}

impl EnumAttributes {
    pub const HAS_NAME: u64 = 1 << 1;
    pub const HAS_VARIANTS: u64 = 1 << 2;
    pub const HAS_VARIANT_COUNT: u64 = 1 << 3;
    pub const HAS_SIZE: u64 = 1 << 4;
    pub const HAS_ID: u64 = 1 << 5;
    /// What every enum must have.
    pub const REQUIRED: u64 = Self::HAS_VARIANTS | Self::HAS_VARIANT_COUNT | Self::HAS_SIZE;
}

/// `nvtxPayloadEnum_t`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Variant {
    pub name: *const c_char,
    pub value: u64,
    /// Not 0 if the value is bits that combine with others.
    pub is_flag: i8,
}

//! A member of a schema: its flags, its type, and where C puts it.

use core::ffi::{c_char, c_int, c_long, c_longlong, c_short, c_void};
use core::ptr;

use super::Semantics;

/// `nvtxPayloadSchemaEntry_t`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Entry {
    /// Of [`flag`].
    pub flags: u64,
    /// One of [`types`], or the id of a schema or enum.
    pub type_id: u64,
    pub name: *const c_char,
    pub description: *const c_char,
    /// The length of an array or inline string, or the index of what holds a length or a selector.
    pub detail: u64,
    /// In bytes. After the first entry, 0 means wherever C would put it.
    pub offset: u64,
    pub semantics: *const Semantics,
    pub reserved: *const c_void,
}

impl Entry {
    /// A single value at `offset`.
    pub const fn new(type_id: u64, name: *const c_char, offset: u64) -> Self {
        Self {
            flags: 0,
            type_id,
            name,
            description: ptr::null(),
            detail: 0,
            offset,
            semantics: ptr::null(),
            reserved: ptr::null(),
        }
    }
}

/// `NVTX_PAYLOAD_ENTRY_FLAG_*`.
pub mod flag {
    /// The entry is an address within one of the event's payloads, unless it has [`DEEP_COPY`].
    pub const POINTER: u64 = 1 << 1;
    /// The entry is a distance from the start of its payload.
    pub const OFFSET_FROM_BASE: u64 = 1 << 2;
    /// The entry is a distance from its own end.
    pub const OFFSET_FROM_HERE: u64 = 1 << 3;

    /// The bits that hold one of the four kinds of array.
    pub const ARRAY: u64 = 7 << 4;
    /// `detail` is the length.
    pub const ARRAY_FIXED: u64 = 1 << 4;
    /// An element of all zeros ends it.
    pub const ARRAY_ZERO_TERMINATED: u64 = 2 << 4;
    /// `detail` is the index of an earlier entry, which holds the length or the dimensions.
    pub const ARRAY_LENGTH_INDEX: u64 = 3 << 4;
    /// `detail` is the index of the event's payload that holds them.
    pub const ARRAY_LENGTH_PAYLOAD: u64 = 4 << 4;

    /// The entry points anywhere, and the tool is to copy what is there.
    pub const DEEP_COPY: u64 = 1 << 8;
    /// Not to be shown.
    pub const HIDE: u64 = 1 << 9;
    /// The string is the event's name.
    pub const MESSAGE: u64 = 1 << 10;
    pub const TIMESTAMP: u64 = 2 << 10;

    /// The bits that hold one of the values below: what the entry belongs to.
    pub const ROLE: u64 = 7 << 12;
    pub const RANGE_BEGIN: u64 = 1 << 12;
    pub const RANGE_END: u64 = 2 << 12;
    pub const MARK: u64 = 3 << 12;
    pub const COUNTER: u64 = 4 << 12;
}

/// `NVTX_PAYLOAD_ENTRY_TYPE_*`.
pub mod types {
    pub const CHAR: u64 = 1;
    pub const UCHAR: u64 = 2;
    pub const SHORT: u64 = 3;
    pub const USHORT: u64 = 4;
    pub const INT: u64 = 5;
    pub const UINT: u64 = 6;
    pub const LONG: u64 = 7;
    pub const ULONG: u64 = 8;
    pub const LONG_LONG: u64 = 9;
    pub const ULONG_LONG: u64 = 10;
    pub const I8: u64 = 11;
    pub const U8: u64 = 12;
    pub const I16: u64 = 13;
    pub const U16: u64 = 14;
    pub const I32: u64 = 15;
    pub const U32: u64 = 16;
    pub const I64: u64 = 17;
    pub const U64: u64 = 18;
    pub const FLOAT: u64 = 19;
    pub const DOUBLE: u64 = 20;
    pub const LONG_DOUBLE: u64 = 21;
    pub const SIZE: u64 = 22;
    pub const ADDRESS: u64 = 23;
    pub const WCHAR: u64 = 24;
    pub const CHAR8: u64 = 25;
    pub const CHAR16: u64 = 26;
    pub const CHAR32: u64 = 27;
    pub const BYTE: u64 = 32;
    pub const I128: u64 = 33;
    pub const U128: u64 = 34;
    pub const F16: u64 = 42;
    pub const F32: u64 = 43;
    pub const F64: u64 = 44;
    pub const F128: u64 = 45;
    pub const BF16: u64 = 50;
    pub const TF32: u64 = 52;
    pub const RANGE_ID: u64 = 67;
    pub const CATEGORY: u64 = 68;
    pub const COLOR: u64 = 69;
    pub const SCOPE_ID: u64 = 70;
    pub const PID32: u64 = 71;
    pub const PID64: u64 = 72;
    pub const TID32: u64 = 73;
    pub const TID64: u64 = 74;
    /// A string is inline if it has a length or is an array, and otherwise a pointer.
    pub const STRING: u64 = 75;
    pub const STRING_UTF8: u64 = 76;
    pub const STRING_UTF16: u64 = 77;
    pub const STRING_UTF32: u64 = 78;
    pub const REGISTERED_STRING: u64 = 80;
    pub const UNION_SELECTOR: u64 = 100;
}

/// The bytes of a value of a predefined type, or of a string's code unit, on 64-bit Linux. It is
/// also the alignment.
pub const fn size_of_type(type_id: u64) -> Option<usize> {
    use types::*;
    Some(match type_id {
        CHAR | UCHAR | I8 | U8 | CHAR8 | BYTE | STRING | STRING_UTF8 => 1,
        SHORT | USHORT | I16 | U16 | CHAR16 | F16 | BF16 | STRING_UTF16 => 2,
        INT | UINT | I32 | U32 | FLOAT | WCHAR | CHAR32 | F32 | TF32 | STRING_UTF32 => 4,
        CATEGORY | COLOR | PID32 | TID32 | UNION_SELECTOR => 4,
        LONG | ULONG | LONG_LONG | ULONG_LONG | I64 | U64 | DOUBLE | SIZE | ADDRESS | F64 => 8,
        RANGE_ID | SCOPE_ID | PID64 | TID64 | REGISTERED_STRING => 8,
        LONG_DOUBLE | I128 | U128 | F128 => 16,
        _ => return None,
    })
}

/// Whether the type is an integer with a sign.
pub const fn is_signed(type_id: u64) -> bool {
    use types::*;
    matches!(type_id, CHAR | SHORT | INT | LONG | LONG_LONG | I8 | I16 | I32 | I64 | I128)
}

/// The length or index in the little-endian bytes of an integer. A negative one is 0.
pub fn length_in(type_id: u64, bytes: &[u8]) -> usize {
    if is_signed(type_id) && bytes.last().is_some_and(|&byte| byte >= 0x80) {
        return 0;
    }
    bytes.iter().rev().fold(0, |length, &byte| length.saturating_mul(256) | usize::from(byte))
}

/// Whether the type is one of the four strings that are not registered.
pub const fn is_string(type_id: u64) -> bool {
    matches!(type_id, types::STRING..=types::STRING_UTF32)
}

/// `nvtxPayloadEntryTypeInfo_t`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct TypeInfo {
    pub size: u16,
    pub align: u16,
}

const fn info<T>() -> TypeInfo {
    TypeInfo { size: size_of::<T>() as u16, align: align_of::<T>() as u16 }
}

/// What a client tells a tool of this target's C types, by type. The first item describes the table.
pub static TYPE_INFO: [TypeInfo; 28] = [
    TypeInfo { size: 28, align: size_of::<TypeInfo>() as u16 },
    info::<c_char>(),
    info::<c_char>(),
    info::<c_short>(),
    info::<c_short>(),
    info::<c_int>(),
    info::<c_int>(),
    info::<c_long>(),
    info::<c_long>(),
    info::<c_longlong>(),
    info::<c_longlong>(),
    info::<i8>(),
    info::<u8>(),
    info::<i16>(),
    info::<u16>(),
    info::<i32>(),
    info::<u32>(),
    info::<i64>(),
    info::<u64>(),
    info::<f32>(),
    info::<f64>(),
    if cfg!(windows) { info::<f64>() } else { info::<u128>() },
    info::<usize>(),
    info::<*const c_void>(),
    if cfg!(windows) { info::<u16>() } else { info::<u32>() },
    info::<u8>(),
    info::<u16>(),
    info::<u32>(),
];

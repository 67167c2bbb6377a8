//! The counter extension's calls.

use core::ffi::{c_char, c_void};

use super::Semantics;
use crate::abi::Handle;

/// `NVTX_EXT_COUNTERS_MODULEID`.
pub const MODULE: u16 = 4;
/// `NVTX_EXT_COUNTERS_COMPATID`.
pub const COMPAT_ID: u16 = 0x0102;

/// The module's slots. The signatures below are those that the runtime calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Register = 0,
    SampleI64,
    SampleF64,
    Sample,
    SampleNoValue,
    SubmitBatch,
}

/// Gives the counter's id, which is unique in its domain, or 0 on failure.
pub type Register = unsafe extern "C" fn(Handle, *const Attributes) -> u64;
pub type SampleI64 = unsafe extern "C" fn(Handle, counter: u64, value: i64);
pub type SampleF64 = unsafe extern "C" fn(Handle, counter: u64, value: f64);
/// The bytes have the counter's schema.
pub type Sample = unsafe extern "C" fn(Handle, counter: u64, bytes: *const c_void, size: usize);

/// Why a sample has no value.
pub mod no_value {
    pub const ZERO: u8 = 0;
    pub const UNAVAILABLE: u8 = 2;
}

/// `nvtxCounterAttr_t`: a counter, or a group that is sampled together.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Attributes {
    pub struct_size: usize,
    /// A numeric one of [`entry::types`](super::entry::types), or the schema of a group.
    pub schema_id: u64,
    pub name: *const c_char,
    pub description: *const c_char,
    pub scope: u64,
    pub semantics: *const Semantics,
    /// 0 lets the tool choose.
    pub id: u64,
}

/// `nvtxCounterBatch_t`: samples that were taken earlier.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Batch {
    pub counter: u64,
    pub samples: *const c_void,
    /// In bytes.
    pub samples_size: usize,
    pub flags: u64,
    /// One for each sample, or a pair as the flags say. Null if the samples hold their own.
    pub timestamps: *const i64,
    /// In bytes.
    pub timestamps_size: usize,
}

impl Batch {
    /// The timestamps are the first sample's, and the interval between samples.
    pub const BEGIN_AND_INTERVAL: u64 = 1 << 32;
    /// They are the last sample's, and the interval.
    pub const END_AND_INTERVAL: u64 = 2 << 32;
}

/// `nvtxSemanticsCounter_t`, on a counter or on an entry of a group.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct CounterSemantics {
    pub header: Semantics,
    pub flags: u64,
    pub unit: *const c_char,
    /// A value times this fraction is in the unit.
    pub scale_numerator: u64,
    pub scale_denominator: u64,
    /// The type of the bits of `min` and `max`; 0 for none.
    pub limit_type: i64,
    pub min: u64,
    pub max: u64,
}

impl CounterSemantics {
    pub const ID: u16 = 5;
    pub const VERSION: u16 = 2;

    /// The integer is a fraction of its type's largest value.
    pub const NORMALIZE: u64 = 1 << 1;

    /// A unit, and nothing else.
    pub const fn of_unit(unit: *const c_char) -> Self {
        let header = Semantics {
            struct_size: size_of::<Self>() as u32,
            id: Self::ID,
            version: Self::VERSION,
            next: core::ptr::null(),
        };
        let (scale_numerator, scale_denominator) = (1, 1);
        Self {
            header,
            flags: 0,
            unit,
            scale_numerator,
            scale_denominator,
            limit_type: 0,
            min: 0,
            max: 0,
        }
    }
}

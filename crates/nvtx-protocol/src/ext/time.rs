//! The clocks that stamp deferred events and batches of samples.

use super::Semantics;

/// `NVTX_TIMESTAMP_TYPE_*`: the clocks that need no registering.
pub mod clock {
    pub const NONE: u64 = 0;
    pub const TOOL: u64 = 1;
    /// `RDTSC`, or `CNTVCT` on ARM.
    pub const CPU_COUNTER: u64 = 10;
    pub const REALTIME: u64 = 12;
    pub const REALTIME_COARSE: u64 = 13;
    pub const MONOTONIC: u64 = 14;
    pub const MONOTONIC_RAW: u64 = 15;
    pub const MONOTONIC_COARSE: u64 = 16;
    pub const BOOTTIME: u64 = 17;
    pub const C_TIMESPEC: u64 = 42;
    pub const CPP_STEADY: u64 = 50;
    pub const CPP_SYSTEM: u64 = 52;
}

/// `nvtxSemanticsTime_t`, on a timestamp's entry or on a counter.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct TimeSemantics {
    pub header: Semantics,
    /// One of [`clock`], or a registered id.
    pub clock: u64,
}

impl TimeSemantics {
    pub const ID: u16 = 2;
    pub const VERSION: u16 = 1;
}

/// `nvtxTimeDomainAttr_t`: the clock of a scope.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct DomainAttributes {
    pub scope: u64,
    /// One of [`clock`].
    pub clock: u64,
    /// 0 lets the tool choose.
    pub id: u64,
    pub flags: u64,
    /// 0 if unknown.
    pub ticks_per_second: i64,
    /// What its 0 is.
    pub start: u64,
}

//! One function: bare, annotated, and with the `nvtx` 1.3 crate.

use nvtx_runtime::nvtx_range;

/// Calls in a sample. With this many, the recorder's new buffers are part of every sample.
pub const CALLS: u64 = 100_000;

#[inline(never)]
pub fn bare(x: u64) -> u64 {
    3 * x + 1
}

#[inline(never)]
#[nvtx_range(payload = x)]
pub fn annotated(x: u64) -> u64 {
    3 * x + 1
}

#[inline(never)]
pub fn nvtx_1_3(x: u64) -> u64 {
    nvtx1::range_push!("nvtx_1_3");
    let result = 3 * x + 1;
    nvtx1::range_pop!();
    result
}

/// Each function gets a copy of this loop. The cost of a call through a pointer would depend on which
/// functions the branch predictor has seen.
#[inline(never)]
pub fn call(function: impl Fn(u64) -> u64) -> u64 {
    (0..std::hint::black_box(CALLS)).map(function).sum()
}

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

/// Calls `function` where the compiler cannot see which it is.
#[inline(never)]
pub fn call(function: fn(u64) -> u64) -> u64 {
    (0..CALLS).map(std::hint::black_box(function)).sum()
}

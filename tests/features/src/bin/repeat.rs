//! `repeat FORM CALLS`, for .ci/check-instructions to count.

use std::hint::black_box;

use nvtx_runtime::{nvtx_range, nvtx_task};

fn bare(x: u64) -> u64 {
    3 * x + 1
}

#[nvtx_range]
fn range(x: u64) -> u64 {
    3 * x + 1
}

#[nvtx_range(payload = x, color = auto)]
fn payload(x: u64) -> u64 {
    3 * x + 1
}

#[nvtx_range(name = "{x}", payload = x, color = auto)]
fn call(x: u64) -> u64 {
    3 * x + 1
}

fn task(x: u64) -> u64 {
    nvtx_task!(|| 3 * x + 1)()
}

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let function: fn(u64) -> u64 = match arguments[1].as_str() {
        "bare" => bare,
        "range" => range,
        "payload" => payload,
        "call" => call,
        "task" => task,
        form => panic!("no form is named {form}"),
    };
    black_box((0..arguments[2].parse().unwrap()).map(black_box(function)).sum::<u64>());
}

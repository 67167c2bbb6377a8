//! A range with no tool attached. `nvtx-capture` is not linked, since it would be one.

mod functions;

use divan::Divan;
use functions::{CALLS, call};

#[divan::bench]
fn bare() -> u64 {
    call(functions::bare)
}

#[divan::bench]
fn annotated() -> u64 {
    call(functions::annotated)
}

#[divan::bench]
fn nvtx_1_3() -> u64 {
    call(functions::nvtx_1_3)
}

fn main() {
    Divan::default().items_count(CALLS).sample_size(1).config_with_args().main();
}

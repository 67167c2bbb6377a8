//! A range while `nvtx-capture` records it.

mod functions;

use divan::{Bencher, Divan};
use functions::{CALLS, call};
use nvtx_capture::Capture;

/// Checks that the capture kept every range. Divan drops it outside the timed part.
struct Counted(Option<Capture>);

impl Drop for Counted {
    fn drop(&mut self) {
        let kept = self.0.take().map(|capture| capture.finish().ranges().count() as u64);
        assert_eq!(kept, Some(CALLS));
    }
}

fn record(bencher: Bencher<'_, '_>, function: impl Fn(u64) -> u64 + Copy) {
    let start = || Counted(Some(Capture::start().expect("another tool is attached")));
    bencher.with_inputs(start).bench_local_refs(|_| call(function));
}

#[divan::bench]
fn bare() -> u64 {
    call(functions::bare)
}

#[cfg(target_arch = "x86_64")]
#[divan::bench]
fn two_counter_reads() -> u64 {
    call(|x| {
        // SAFETY: every x86-64 CPU has `rdtsc`.
        std::hint::black_box(unsafe { [std::arch::x86_64::_rdtsc(), std::arch::x86_64::_rdtsc()] });
        3 * x + 1
    })
}

#[divan::bench]
fn annotated(bencher: Bencher<'_, '_>) {
    record(bencher, functions::annotated);
}

#[divan::bench]
fn nvtx_1_3(bencher: Bencher<'_, '_>) {
    record(bencher, functions::nvtx_1_3);
}

fn main() {
    Divan::default().items_count(CALLS).sample_size(1).config_with_args().main();
}

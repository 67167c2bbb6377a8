//! The value of `--where`, applied to a recording with fields.
#![no_main]

#[path = "../../nvtx-cli/src/condition.rs"]
mod condition;

use std::sync::LazyLock;

use nvtx_analysis::Selection;
use nvtx_trace::Trace;

static TRACE: LazyLock<Trace> = LazyLock::new(|| {
    nvtx_fuzz::open(include_bytes!("../../crates/nvtx-trace/tests/fixtures/v2.nvtx")).unwrap()
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(parsed) = condition::condition(text) else { return };
    assert!(!parsed.field().is_empty() && text.contains(parsed.field()));
    let selection = Selection { conditions: &[parsed], ..Selection::ALL };
    std::hint::black_box(TRACE.ranges().filter(|&range| selection.accepts(range)).count());
});

//! The value of `NVTX_FILTER`.
#![no_main]

use nvtx_runtime::__private::Filter;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let parsed = |text: &str| format!("{:?}", Filter::parse(text));
    // Blank space and empty directives mean nothing.
    assert_eq!(parsed(text), parsed(&format!(" ,{} ,", text.replace(',', " , "))));
});

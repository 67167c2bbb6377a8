//! The scopes of a C++ symbol, as `nvtx summarize` reads them.
#![no_main]

use nvtx_summarize::any_scope;

libfuzzer_sys::fuzz_target!(|symbol: &str| {
    let mut candidates = 0;
    let found = any_scope(symbol, |candidate| {
        candidates += 1;
        assert!(candidate.len() <= 2 * symbol.len());
        Ok(false)
    });
    assert_ne!(found, Ok(true));
    assert_eq!(candidates == 0, symbol.is_empty());
});

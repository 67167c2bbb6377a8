//! The reader of `nvtx summarize`, beside a plain parse of the same JSON.
#![no_main]

use nvtx_summarize::read_trace;
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut events = 0;
    let read = read_trace(text.as_bytes(), |event| {
        assert!(!event.name.is_empty() && event.end.checked_sub(event.start).is_some());
        events += 1;
        Ok(())
    });
    // Of a key that is there twice, `Value` keeps the last, and the reader takes both.
    let is_plain = text.matches("traceEvents").count() < 2 && !text.contains("\\u");
    if let (Ok(_), Ok(file), true) = (read, serde_json::from_str::<Value>(text), is_plain) {
        let counts = |entry: &&Value| {
            (entry["ph"] == "X" || entry["ph"].is_null())
                && !(entry["name"] == "" || entry["name"].is_null())
                && !(entry["ts"].is_null() || entry["dur"].is_null())
        };
        let entries = file.as_array().or(file["traceEvents"].as_array());
        assert_eq!(events, entries.into_iter().flatten().filter(counts).count());
    }
});

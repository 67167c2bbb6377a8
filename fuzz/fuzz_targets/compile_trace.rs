//! The reader of `nvtx summarize`, beside a plain parse of the same JSON.
#![no_main]

use nvtx_summarize::read_trace;
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut events = 0;
    let read = read_trace(text, |event| {
        assert!(!event.name.is_empty() && event.end.checked_sub(event.start).is_some());
        events += 1;
        Ok(())
    });
    if let (Ok(_), Ok(file)) = (read, serde_json::from_str::<Value>(text)) {
        let counts = |entry: &&Value| {
            (entry["ph"] == "X" || entry["ph"].is_null())
                && !(entry["name"] == "" || entry["name"].is_null())
                && entry.get("ts").and(entry.get("dur")).is_some()
        };
        let entries = file.as_array().or(file["traceEvents"].as_array());
        assert_eq!(events, entries.into_iter().flatten().filter(counts).count());
    }
});

//! A little of each kind of field, outcome and counter.

use nvtx_runtime::{nvtx_counter, nvtx_mark, nvtx_range, nvtx_record, nvtx_scope, nvtx_task};
use nvtx_trace::Trace;

#[nvtx_range(name = "fetch", domain = "app", payload = size, color = auto, fields(path, offset = -1, cached = _), err)]
fn fetch(path: &str, size: u64) -> Result<(), String> {
    nvtx_counter!("queued", 2, domain = "app", unit = "jobs");
    for part in 0..2_u32 {
        let task = nvtx_task!(name = "part {part}", domain = "app", || {});
        std::thread::spawn(task).join().unwrap();
    }
    nvtx_record!(cached = false);
    nvtx_scope!("decode {path}", domain = "app", payload = 0.5_f32);
    nvtx_mark!("checked", domain = "app", fields(share = 0.25, valid = true));
    nvtx_counter!("queued", 0, domain = "app", unit = "jobs");
    Err("no \"such\" file".to_owned())
}

pub fn work() {
    fetch("é.bin", 4096).unwrap_err();
}

/// The payloads, fields and counters, with their types.
pub fn contents(trace: &Trace) -> Vec<String> {
    let marks = trace.marks().map(|mark| mark.as_range());
    let ranges = trace.ranges().chain(marks).map(|range| {
        format!("{} {:?} {:?}", range.name(), range.payload(), Vec::from_iter(range.fields()))
    });
    let counters = trace.counters().map(|counter| {
        let values: Vec<_> = counter.values().map(|value| value.to_string()).collect();
        format!("{} {values:?}", counter.name())
    });
    ranges.chain(counters).collect()
}

//! The Perfetto export, as its own protos parse it.

use nvtx_trace::Timeline;
use serde_json::{Value, json};

use crate::export::with_fields;
use crate::programs::{Ties, random_trace};
use crate::support::{V1, open};

/// What Perfetto's own protos find in the export.
pub fn parsed_by_perfetto(timeline: &Timeline) -> Value {
    let file = crate::support::file("");
    timeline.write_perfetto(file.as_file()).unwrap();
    let script = include_str!("perfetto_slices.py");
    let run = std::process::Command::new("python3").args(["-c", script]).arg(file.path()).output();
    let run = run.unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    serde_json::from_slice(&run.stdout).unwrap()
}

#[test]
#[ignore = "needs python3 with the perfetto package"]
fn perfetto_finds_names_attributes_and_arrows() {
    let found = parsed_by_perfetto(&open(V1));
    assert_eq!(
        found["slices"],
        json!([
            ["app", "read", 100, 400, "thread 7 of 7", {"payload": u64::MAX, "color": "#BF49CB", "category": "io", "call": 1}],
            ["", "say \"hi\"\n", 130, 300, "NVTX (start/end) in process 7", {"payload": -5_000_000_000i64, "call": 1}],
            ["app", "task", 210, 310, "wörker 8 of 7", {"payload": 1, "color": "#BF49CB", "call": 1, "wait_ns": 90}],
        ])
    );
    assert_eq!(found["arrows"], json!([[120, "thread 7 of 7", 210, "wörker 8 of 7"]]));
    assert_eq!(found["instants"], json!(["submit", "a", "b", "c", "d", "e", "🚀", ""]));
}

#[test]
#[ignore = "needs python3 with the perfetto package"]
fn perfetto_pairs_every_range_with_its_own_end() {
    for seed in 0..8 {
        let trace = random_trace(seed, Ties::Any);
        let found = parsed_by_perfetto(&trace);
        let slices = found["slices"].as_array().unwrap().iter();
        let slices: Vec<Value> =
            slices.map(|slice| json!(slice.as_array().unwrap()[..4])).collect();
        let ranges = trace.ranges().map(|range| {
            let end = range.end().map(|end| end.as_nanos() as u64);
            json!([range.domain(), range.name(), range.start().as_nanos() as u64, end])
        });
        assert_eq!(slices, ranges.collect::<Vec<_>>(), "seed {seed}");
        let shown = trace.tasks().filter(|task| task.range().is_some());
        assert_eq!(found["arrows"].as_array().unwrap().len(), shown.count(), "seed {seed}");
    }
}

#[test]
#[ignore = "needs python3 with the perfetto package"]
fn perfetto_finds_fields_sites_and_counters() {
    let found = parsed_by_perfetto(&with_fields());
    let arguments = json!({
        "file": "a.bin", "offset": -3, "call": "0.5", "cached": false, "outcome": "error",
        "nvtx.template": "read {file}", "cut_short": true, "at": "src/io.rs:12",
    });
    assert_eq!(
        found["slices"],
        json!([["app", "read a.bin", 1000, 3000, "thread 7 of 7", arguments]])
    );
    assert_eq!(
        found["samples"],
        json!([
            ["app:load (bytes) in server 7", 1000, 0.25],
            ["app:queued (bytes) in server 7", 1000, 7]
        ])
    );
}

#[test]
#[ignore = "needs python3 with the perfetto package"]
fn perfetto_finds_the_flows_of_other_programs() {
    let found = parsed_by_perfetto(&open(crate::chrome::array(&[
        "'ph':'X','name':'launch','ts':1,'dur':2,'tid':1",
        "'ph':'s','name':'go','id':1,'ts':1,'tid':1",
        "'ph':'X','name':'kernel','ts':5,'dur':2,'tid':2",
        "'ph':'f','name':'go','id':1,'ts':6,'tid':2,'bp':'e'",
    ])));
    assert_eq!(found["arrows"], json!([[1000, "thread 1 of 0", 6000, "thread 2 of 0"]]));
    assert_eq!(found["instants"], json!(["go"]));
}

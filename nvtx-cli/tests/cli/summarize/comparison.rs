use serde_json::json;

use super::{HEADER, cells, event, manifest, summarize, with_events, write_trace};
use crate::support::{Sandbox, gzip};

const COMPARE: [&str; 3] = ["--baseline-dir=base", "--baseline-repo-root=/old", "-e"];

/// `a.h` gains an include, `b.h` gets faster, and one trace of each side has no partner.
fn sandbox() -> Sandbox {
    let header = |path, ts, dur| event(HEADER, path, ts, dur);
    let sandbox = with_events(&[
        header("/repo/a.h", 0, 150),
        header("/repo/b.h", 0, 20),
        header("/repo/new.h", 50, 60),
    ]);
    write_trace(&sandbox, "base/a.json", &[header("/old/a.h", 0, 100), header("/old/b.h", 0, 30)]);
    write_trace(&sandbox, "base/gone.json", &[header("/old/new.h", 0, 1)]);
    write_trace(&sandbox, "t/sub/a.json", &[header("/repo/b.h", 0, 900)]);
    sandbox
}

fn changes(sandbox: &Sandbox, flags: &[&str]) -> [Vec<String>; 2] {
    summarize(sandbox, &[&COMPARE, flags].concat()).ok();
    let comparison = &manifest(sandbox)["slices"][0]["comparison"];
    ["worse", "better"]
        .map(|direction| cells(&comparison[direction], &["event_key", "impact_delta_s"]))
}

#[test]
fn a_new_header_shows_in_the_one_that_includes_it() {
    let sandbox = sandbox();
    assert_eq!(changes(&sandbox, &["--tag=PR 1"]), [["a.h 0.000060"], ["b.h -0.000010"]]);
    let slice = &manifest(&sandbox)["slices"][0];
    let worse = &slice["comparison"]["worse"];
    assert!(worse["csv"].as_str().unwrap().ends_with(
        "out/comparison/top-15-file-processing-exclusive-same-filter-by-total-worse-pr-1.csv"
    ));
    assert_eq!(
        (&worse["rows"][0]["current_impact_s"], &worse["rows"][0]["rank"]),
        (&json!("0.000130"), &json!(1))
    );
    assert_eq!(slice["comparison"]["matched_trace_count"], 1);
    let ordinary = cells(&slice["reports"]["current"], &["event_key", "selected_total_s"]);
    assert_eq!(ordinary, ["b.h 0.000920", "a.h 0.000070", "new.h 0.000060"]);
}

#[test]
fn a_compressed_trace_is_paired_with_a_plain_one() {
    let sandbox = sandbox();
    let plain = changes(&sandbox, &[]);
    sandbox.write("base/a.json.gz", gzip(&sandbox.read("base/a.json")));
    std::fs::remove_file(sandbox.path("base/a.json")).unwrap();
    assert_eq!(changes(&sandbox, &[]), plain);
}

#[test]
fn a_change_must_be_strictly_above_the_threshold() {
    assert_eq!(changes(&sandbox(), &["--threshold=0.00001"]).concat(), ["a.h 0.000060"]);

    // In floating point, this threshold times a million is less than 249.
    let sandbox = with_events(&[event(HEADER, "/repo/a.h", 0, 250)]);
    write_trace(&sandbox, "base/a.json", &[event(HEADER, "/old/a.h", 0, 1)]);
    assert_eq!(changes(&sandbox, &["--threshold=0.000248"]).concat(), ["a.h 0.000249"]);
    assert_eq!(changes(&sandbox, &["--threshold=0.000249"]).concat(), [""; 0]);
}

#[test]
fn what_cannot_be_compared_is_a_warning_unless_there_is_no_baseline() {
    let sandbox = sandbox();
    let warnings = |flags: &[&str]| {
        let output = summarize(&sandbox, &[&COMPARE, flags].concat()).ok();
        let listed = manifest(&sandbox)["slices"][0]["warnings"].as_array().map_or(0, Vec::len);
        assert_eq!(output.matches("warning: ").count(), listed);
        listed
    };
    write_trace(&sandbox, "elsewhere/z.json", &[event(HEADER, "/old/a.h", 0, 1)]);
    assert_eq!(
        [&[][..], &["-f=new"], &["-f=none"], &["--baseline-dir=elsewhere"]].map(warnings),
        [0, 1, 3, 1]
    );
    sandbox.write("empty/notes.txt", "");
    assert!(
        summarize(&sandbox, &["--baseline-dir=empty"]).fails(1).contains("empty: no *.json traces")
    );
}

use serde_json::json;

use super::{HEADER, event, report, summarize, totals, with_events, write_trace};
use crate::support::Sandbox;

#[test]
fn only_complete_named_and_timed_entries_count() {
    let sandbox = with_events(&[
        json!({}),
        json!({ "ph": "M", "name": "meta", "pid": "anything", "ts": [], "dur": 1 }),
        json!({ "ph": "B", "name": "begin", "ts": 0, "dur": 50 }),
        json!({ "name": "", "ts": 0, "dur": 50 }),
        json!({ "name": "endless", "ts": 0 }),
        json!({ "name": "cut", "ts": 0.9, "dur": 7.9, "args": [1] }),
        json!({ "name": "text", "ph": null, "ts": "10", "dur": " 6 ", "args": { "detail": null } }),
        json!({ "name": "number", "ts": 20, "dur": 5, "args": { "detail": 42 } }),
    ]);
    assert_eq!(totals(&sandbox, &["-f", "all"]), ["cut 0.000007", "text 0.000006", "42 0.000005"]);
}

#[test]
fn exclusive_time_follows_the_rules_of_nesting() {
    let sandbox = with_events(&[
        event("e", "grandchild", 12, 3),
        event("e", "first twin", 0, 100),
        event("e", "second twin", 0, 100),
        event("e", "child", 10, 20),
        event("e", "overlapping child", 20, 21),
        event("e", "straddling", 90, 40),
        event("e", "touching", 130, 1),
        json!({ "name": "other thread", "ts": 50, "dur": 9, "tid": 1 }),
        json!({ "name": "other process", "ts": 50, "dur": 8, "pid": 1 }),
    ]);
    let expected = [
        "first twin 0.000100",
        "second twin 0.000069",
        "straddling 0.000040",
        "overlapping child 0.000021",
        "child 0.000017",
        "other thread 0.000009",
        "other process 0.000008",
        "grandchild 0.000003",
        "touching 0.000001",
    ];
    assert_eq!(totals(&sandbox, &["-f", "all", "-e"]), expected);
}

#[test]
fn headers_get_rows_only_in_the_repository_but_all_are_children() {
    let sandbox = with_events(&[
        event(HEADER, "/repo/x/../a.h", 0, 100),
        event(HEADER, "/repo/build/gen.h", 0, 1),
        event(HEADER, "/repository/../usr/b.h", 10, 2),
        event(HEADER, "c.h", 20, 4),
        event("Other", "", 30, 20),
        event(HEADER, "/usr/within-other.h", 31, 8),
    ]);
    assert_eq!(totals(&sandbox, &["-e"]), ["a.h 0.000093"]);
    assert_eq!(totals(&sandbox, &["-e", "--exclusive-scope", "all"]), ["a.h 0.000073"]);
    assert_eq!(
        totals(&sandbox, &["-f", r"B\.H|gen"]),
        ["/repository/../usr/b.h 0.000002", "build/gen.h 0.000001"]
    );
}

#[test]
fn each_sort_ranks_by_its_figure_and_units_are_counted_once() {
    let sandbox = Sandbox::new();
    let units = ["/b/headers/t1/cuda/x.h.cu", "/b/headers/t2/cuda/x.h.cpp", "/repo/src/main.cu"];
    let durations =
        [("sum", [5, 5, 5]), ("mean", [0, 0, 6]), ("unit", [5, 4, 0]), ("peak", [1, 1, 7])];
    for (index, unit) in units.iter().enumerate() {
        let timed = durations.iter().filter(|(_, times)| times[index] > 0);
        let events: Vec<_> = timed.map(|(name, times)| event(name, "", 3, times[index])).collect();
        let trace =
            json!({ "traceEvents": events, "otherData": { "inputFiles": [unit, "second.cu"] } });
        sandbox.write(&format!("t/{index}.json"), trace.to_string());
    }
    let first = |sort| {
        report(
            &sandbox,
            &["-f=all", "-n1", "--sort", sort],
            &["event_key", "trace_count", "root_tu_count"],
        )
    };
    assert_eq!(
        ["total", "avg", "avg-root-tu", "max"].map(first).concat(),
        ["sum 3 2", "mean 1 1", "unit 2 1", "peak 3 2"]
    );
    assert_eq!(
        totals(&sandbox, &["-f", " Total-Compilation "]),
        ["cuda/x.h 0.000010", "src/main.cu 0.000007"]
    );
    summarize(&sandbox, &["-f", "Total Compilation"]).fails(1);
}

#[test]
fn many_files_give_the_same_sums_on_any_number_of_threads() {
    let sandbox = Sandbox::new();
    for index in 0..100 {
        write_trace(
            &sandbox,
            &format!("t/{}/{index}.json", index % 7),
            &[event("e", "", 0, index), event("e", "", 500, 1)],
        );
    }
    for jobs in ["1", "5"] {
        let columns =
            ["total_inclusive_s", "max_inclusive_s", "event_count", "trace_count", "root_tu_count"];
        assert_eq!(
            report(&sandbox, &["-f=all", "--jobs", jobs], &columns),
            ["0.005050 0.000099 200 100 100"]
        );
    }
}

#[test]
fn the_csv_is_ordered_by_code_points_quoted_and_safe_in_a_spreadsheet() {
    let keys = ["é", "a,\"b\"\nc", "=1+1", "Z"];
    let sandbox = with_events(&keys.map(|key| event("@e", key, 0, 1)));
    summarize(&sandbox, &["-f=all", "--output-csv=deep/x.csv"]).ok();
    let csv = sandbox.read("deep/x.csv");
    let starts: Vec<_> =
        csv.split("\r\n").skip(1).map(|row| row.split(",0.0").next().unwrap()).collect();
    assert_eq!(starts, ["1,'@e,'=1+1", "2,'@e,Z", "3,'@e,\"a,\"\"b\"\"\nc\"", "4,'@e,é", ""]);
}

#[test]
fn deep_nesting_is_no_trouble() {
    const DEPTH: i64 = 100_000;
    let entry = |level| format!(r#"{{"name":"e","ts":{level},"dur":{}}}"#, 2 * (DEPTH - level));
    let sandbox = Sandbox::new();
    sandbox.write("t/a.json", format!("[{}]", (0..DEPTH).map(entry).collect::<Vec<_>>().join(",")));
    assert_eq!(totals(&sandbox, &["-f=all", "-e"]), ["e 0.200000"]);
}

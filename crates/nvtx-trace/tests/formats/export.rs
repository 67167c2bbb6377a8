use nvtx_trace::{Attributes, Event, EventKind, ThreadId, Timeline, Trace};
use serde_json::{Value, json};

use crate::programs::{Ties, describe, random_trace};
use crate::support::{V1, ndjson, open};

fn chrome(trace: &Trace) -> String {
    let mut text = Vec::new();
    trace.write_chrome(&mut text).unwrap();
    String::from_utf8(text).unwrap()
}

fn entries(trace: &Trace) -> Vec<Value> {
    let document: Value = serde_json::from_str(&chrome(trace)).unwrap();
    document["traceEvents"].as_array().unwrap().clone()
}

fn folded(timeline: &Timeline) -> String {
    let mut text = Vec::new();
    timeline.write_folded(&mut text).unwrap();
    String::from_utf8(text).unwrap()
}

#[track_caller]
fn assert_alike(copy: &Timeline, original: &Timeline, seed: u64) {
    let (copy_lines, lines) = (describe(copy), describe(original));
    copy_lines.iter().zip(&lines).for_each(|(copy, line)| assert_eq!(copy, line, "seed {seed}"));
    assert_eq!((copy_lines.len(), copy.warnings().len()), (lines.len(), 0), "seed {seed}");
}

#[test]
fn chrome_and_ndjson_read_back_to_the_same_ranges_calls_and_tasks() {
    let mut tasks = 0;
    for seed in 0..200 {
        let trace = random_trace(seed, Ties::Any);
        assert_alike(&open(chrome(&trace)), &trace, seed);
        assert_alike(&open(ndjson(&trace)), &trace, seed);
        tasks += trace.tasks().len();
    }
    assert!(tasks > 500, "{tasks}");
}

#[test]
fn links_find_their_ranges_where_the_file_does_not_order_ties() {
    for seed in 0..200 {
        let trace = random_trace(seed, Ties::OfLinks);
        assert_alike(&open(chrome(&trace).replace("order\"", "ignored\"")), &trace, seed);
    }
}

#[test]
fn chrome_events_of_a_thread_nest() {
    let nanoseconds = |value: &Value| (value.as_f64().unwrap() * 1e3).round() as u64;
    for seed in 0..50 {
        let spans: Vec<_> = entries(&random_trace(seed, Ties::Any))
            .iter()
            .filter(|entry| entry["ph"] == "X" || entry["ph"] == "B")
            .map(|entry| {
                let start = nanoseconds(&entry["ts"]);
                let end = entry.get("dur").map_or(u64::MAX, |dur| start + nanoseconds(dur));
                (entry["tid"].clone(), start, end)
            })
            .collect();
        for (a, b) in spans.iter().flat_map(|a| spans.iter().map(move |b| (a, b))) {
            assert!(!(a.0 == b.0 && a.1 < b.1 && b.1 < a.2 && a.2 < b.2), "{seed}: {a:?} {b:?}");
        }
    }
}

#[test]
fn chrome_has_names_attributes_and_arrows() {
    let entries = entries(&open(V1));
    let find = |phase: &str, name: &str| {
        entries.iter().find(|entry| entry["ph"] == phase && entry["name"] == name).unwrap()
    };
    let named = find("M", "thread_name");
    assert_eq!((&named["tid"], &named["args"]["name"]), (&json!(8), &json!("wörker")));
    let read = find("X", "read");
    assert_eq!(
        [&read["cat"], &read["ts"], &read["dur"]],
        [&json!("app"), &json!(0.1), &json!(0.3)]
    );
    assert_eq!(read["args"], json!({"category": "io", "payload": u64::MAX, "color": "0xFFBF49CB"}));
    let (from, to) = (find("s", "submit"), find("f", "submit"));
    assert_eq!(from["id"], to["id"]);
    for (arrow, anchor) in [(from, find("i", "submit")), (to, find("X", "task"))] {
        assert_eq!([&arrow["tid"], &arrow["ts"]], [&anchor["tid"], &anchor["ts"]]);
    }
}

#[test]
fn an_empty_trace_exports() {
    let empty: Trace = std::iter::empty::<Event<&str>>().collect();
    assert!(entries(&empty).is_empty() && folded(&empty).is_empty());
}

/// Each range is inside the one before, and has 2 ns to itself.
fn nested(names: &[&str]) -> Trace {
    let pushes = names.iter().map(|&name| EventKind::Push(Attributes::new("", name)));
    let kinds = pushes.chain(names.iter().map(|_| EventKind::Pop { domain: "" }));
    let time = |step: u64| step + u64::from(step >= names.len() as u64);
    (0..).zip(kinds).map(|(step, kind)| Event::new(time(step), ThreadId::default(), kind)).collect()
}

#[test]
fn folded_stacks_put_a_task_under_its_call() {
    assert_eq!(folded(&open(V1)), "app:read 300\napp:read;say \"hi\" 170\napp:read;app:task 100\n");
}

#[test]
fn folded_names_cannot_be_misread() {
    let text = folded(&nested(&["# a", "b;c\n\x1b", "", "chunk 3"]));
    assert_eq!(text.lines().last(), Some(r"_# a;b,c\n\u{1b};(unnamed);chunk_3 2"));
}

#[test]
fn nesting_100_000_deep_exports_and_reads_back() {
    let trace = nested(&vec!["f"; 100_000]);
    let text = folded(&trace);
    assert_eq!(text.lines().count(), 1001);
    assert!(text.ends_with("f;(deeper) 198000\n"));
    trace.write_perfetto(std::io::sink()).unwrap();
    assert_eq!(open(chrome(&trace)).ranges().last().unwrap().ancestors().count(), 99_999);
}

#[test]
fn json_holds_no_raw_control_character() {
    let trace = nested(&["\x1b\x7f\u{9b}\u{202E}é"]);
    for text in [chrome(&trace), ndjson(&trace)] {
        assert!(text.contains(r"\u001b\u007f\u009b\u202eé"), "{text}");
    }
}

#[test]
fn a_failed_write_is_returned() {
    let trace = random_trace(0, Ties::Any);
    let full = || std::io::Cursor::new([0; 16]);
    assert!(trace.write_chrome(full()).is_err() && trace.write_ndjson(full()).is_err());
    assert!(trace.write_perfetto(full()).is_err() && trace.write_folded(full()).is_err());
}

/// What Perfetto's own protos find in the export.
fn parsed_by_perfetto(timeline: &Timeline) -> Value {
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

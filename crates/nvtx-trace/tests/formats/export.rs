use nvtx_model::Ending;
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
        let mut entries = entries(&trace);
        for nvtx in entries.iter_mut().filter_map(|entry| entry.get_mut("nvtx")?.as_object_mut()) {
            nvtx.retain(|key, _| !key.ends_with("order"));
            let links = nvtx.get_mut("links").and_then(Value::as_array_mut);
            links.into_iter().flatten().for_each(|link| link[3] = json!(0));
        }
        assert_alike(&open(Value::from(entries).to_string()), &trace, seed);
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
    let (from, to) = (find("X", "submit"), find("X", "task"));
    assert!(from["bind_id"].is_u64() && from["bind_id"] == to["bind_id"]);
    assert_eq!([&from["flow_out"], &to["flow_in"]], [true, true]);
    assert_eq!([&from["tid"], &from["dur"]], [&read["tid"], &json!(0.0)]);
}

#[test]
fn a_task_takes_under_400_bytes_of_chrome_json() {
    const TASKS: u64 = 1_000;
    let link = |name, id: u64| {
        let mut mark = Attributes::new("nvtx.links", name);
        (mark.category, mark.payload) = (u32::MAX, Some(id.into()));
        EventKind::Mark(mark)
    };
    let kinds = (1..=TASKS).flat_map(|call| {
        let (mut task, id) = (Attributes::new("app", "task"), call << 32);
        task.payload = Some(call.into());
        let pop = EventKind::Pop { domain: "app" };
        [link("submit", id), link("enter", id), EventKind::Push(task), pop, link("exit", id)]
    });
    let thread = ThreadId { pid: 123_456, tid: 123_456 };
    let events = (0..).zip(kinds).map(|(step, kind)| Event::new(step * 12_345, thread, kind));
    let trace: Trace = events.collect();
    let text = chrome(&trace);
    assert!(text.len() < 400 * TASKS as usize, "{}", text.len());
    assert_eq!(trace.tasks().len(), TASKS as usize);
    assert_alike(&open(text), &trace, 0);
}

#[test]
fn chrome_json_of_the_first_release_opens_whole() {
    let exported = open(include_str!("../fixtures/chrome/exported_by_0.1.json"));
    assert_alike(&exported, &open(include_str!("../fixtures/chrome/exported_by_0.1.ndjson")), 0);
    assert_eq!((exported.ranges().count(), exported.tasks().len()), (8, 1));
}

/// A range with a site, fields and a late outcome, which a clean exit cuts short, and two counters.
pub fn with_fields() -> Trace {
    let field = |name, value| EventKind::Field { name, value: Some(value) };
    let sample = |name, value| EventKind::Sample { domain: "app", name, unit: "bytes", value };
    let mut read = Attributes::new("app", "read a.bin");
    read.location = Some(("src/io.rs", 12));
    let kinds = [
        field("nvtx.template", "read {file}".into()),
        field("nvtx.key", 1u64.into()),
        field("file", "a.bin".into()),
        field("offset", (-3i64).into()),
        field("call", 0.5.into()),
        EventKind::Push(read),
        sample("queued", 7u64.into()),
        sample("load", 0.25.into()),
        field("nvtx.key", 1u64.into()),
        field("cached", false.into()),
        field("outcome", "error".into()),
        EventKind::Mark(Attributes::new("nvtx.links", "record")),
        EventKind::Process { name: "server", host: "", rank: None, wall_clock: None },
    ];
    let thread = ThreadId { pid: 7, tid: 7 };
    let exit = Event::new(3000, thread, EventKind::Exit(Ending::Exited(Some(0))));
    kinds.into_iter().map(|kind| Event::new(1000, thread, kind)).chain([exit]).collect()
}

#[test]
fn chrome_shows_late_fields_on_their_range_and_counters_as_counters() {
    let entries = entries(&with_fields());
    let find = |name: &str| entries.iter().find(|entry| entry["name"] == name).unwrap();
    let read = find("read a.bin");
    assert_eq!([&read["ph"], &read["dur"]], [&json!("X"), &json!(2.0)]);
    assert_eq!(
        read["args"],
        json!({
            "file": "a.bin", "offset": -3, "call": 0.5, "cached": false, "outcome": "error",
            "nvtx.template": "read {file}", "nvtx.file": "src/io.rs", "nvtx.line": 12,
        })
    );
    assert_eq!(
        [&find("load")["ph"], &find("load")["args"]],
        [&json!("C"), &json!({"value": 0.25})]
    );
    assert_eq!(find("process_name")["args"]["name"], "server");
}

#[test]
fn an_export_of_a_cut_off_or_lossy_file_stays_marked() {
    let event = r#"{"ph":"X","name":"a","ts":1,"dur":1}"#;
    let damaged = open(format!(r#"{{"traceEvents":[{event},7,{{"ph""#));
    for export in [chrome, ndjson] {
        for again in [chrome, ndjson] {
            let copy = open(again(&open(export(&damaged))));
            assert_eq!(
                (copy.is_cut_off(), copy.faults().lost, copy.warnings().len()),
                (true, 1, 1)
            );
        }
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

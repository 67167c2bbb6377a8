//! `nvtx summarize`, on small traces that each show one rule.

mod comparison;
mod events;
mod files;
mod flags;
mod scopes;
mod slices;

use serde_json::{Value, json};

use crate::support::{Run, Sandbox};

const HEADER: &str = "Processing Header File";

fn event(name: &str, detail: &str, ts: i64, dur: i64) -> Value {
    json!({ "ph": "X", "name": name, "ts": ts, "dur": dur, "args": { "detail": detail } })
}

fn write_trace(sandbox: &Sandbox, file: &str, events: &[Value]) {
    sandbox.write(file, json!({ "traceEvents": events }).to_string());
}

/// A sandbox with one trace in the folder `t`.
fn with_events(events: &[Value]) -> Sandbox {
    let sandbox = Sandbox::new();
    write_trace(&sandbox, "t/a.json", events);
    sandbox
}

/// Summarizes `t` into `out`, with `/repo` as the root.
fn summarize(sandbox: &Sandbox, flags: &[&str]) -> Run {
    sandbox.run(&[&["summarize", "t", "-o", "out", "--repo-root", "/repo"], flags].concat())
}

fn manifest(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&sandbox.read("out/summary.json")).unwrap()
}

/// These columns of each row of the file that an entry of the manifest names, joined by spaces.
fn cells(entry: &Value, columns: &[&str]) -> Vec<String> {
    let mut csv = csv::Reader::from_path(entry["csv"].as_str().unwrap()).unwrap();
    let header = csv.headers().unwrap().clone();
    let place = |column: &&str| header.iter().position(|name| name == *column).unwrap();
    let row = |row: csv::StringRecord| {
        columns.iter().map(|column| &row[place(column)]).collect::<Vec<_>>().join(" ")
    };
    csv.into_records().map(Result::unwrap).map(row).collect()
}

/// Runs a single report, and returns these columns.
fn report(sandbox: &Sandbox, flags: &[&str], columns: &[&str]) -> Vec<String> {
    summarize(sandbox, flags).ok();
    cells(&manifest(sandbox)["slices"][0]["reports"]["current"], columns)
}

fn totals(sandbox: &Sandbox, flags: &[&str]) -> Vec<String> {
    report(sandbox, flags, &["event_key", "selected_total_s"])
}

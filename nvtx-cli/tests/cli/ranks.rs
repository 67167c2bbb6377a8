//! Several files on one clock, and `--kind ranks`.

use std::fs::File;

use nvtx_trace::{Attributes, Ending, Event, EventKind, ThreadId, Trace};
use serde_json::json;

use crate::support::{Sandbox, columns, trace_of};

const MS: u64 = 1_000_000;
const NOON: u64 = 1_800_000_000_000 * MS;

/// Three steps of 100 ms from 1 s after `job`, in which rank 1 computes for 80 ms and the others for 20, up to a
/// barrier. Its recording begins `10 * rank` ms after `job`, on a host whose clock is `skew` ahead.
fn rank(rank: u32, job: u64, host: &str, skew: u64) -> Trace {
    let late = 10 * MS * u64::from(rank);
    let wall_clock = Some(job + late + skew);
    let mut events =
        vec![(late, EventKind::Process { name: "python", host, rank: Some(rank), wall_clock })];
    let (push, pop) =
        (|name| EventKind::Push(Attributes::new("", name)), EventKind::Pop { domain: "" });
    for start in [1000, 1100, 1200].map(|start| start * MS) {
        let arrival = start + if rank == 1 { 80 * MS } else { 20 * MS };
        events.extend([
            (start, push("compute")),
            (arrival, pop),
            (arrival, push("barrier")),
            (start + 90 * MS, pop),
        ]);
    }
    events.push((1300 * MS, EventKind::Exit(Ending::Exited(Some(0)))));
    events
        .into_iter()
        .map(|(time, kind)| Event::new(time - late, ThreadId { pid: 5, tid: 5 }, kind))
        .collect()
}

fn job(skew: u64) -> Sandbox {
    let sandbox = Sandbox::new();
    for (number, host, skew) in [(0, "a", 0), (1, "a", 0), (2, "b", skew)] {
        sandbox.save(&format!("job/{number}.ndjson"), &rank(number, NOON, host, skew));
    }
    sandbox
}

/// When, in ms, each process first left the barrier in the export of `args`; and what the command said.
fn exported(sandbox: &Sandbox, args: &[&str]) -> (Vec<u128>, String) {
    let mut command = sandbox.command(&[&["export", "--to", "ndjson"], args].concat());
    let output = command.stdin(File::open(sandbox.path("job/1.ndjson")).unwrap()).output().unwrap();
    let trace = Trace::read_ndjson(&output.stdout[..]).unwrap();
    let first = |thread| trace.ranges_named("barrier").find(|range| range.thread() == thread);
    let ends = trace.threads().map(|thread| first(thread).unwrap().end().unwrap().as_millis());
    (ends.collect(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn files_of_one_run_line_up_whatever_their_formats() {
    let sandbox = job(0);
    let pytorch = json!({"baseTimeNanoseconds": NOON - 7_000_000_000 * MS, "traceEvents": [
        {"ph": "X", "name": "barrier", "pid": 9, "tid": 9, "ts": 7_000_001_020_000u64, "dur": 70_000}
    ]});
    sandbox.write("torch.json", pytorch.to_string());
    let (ends, said) = exported(&sandbox, &["job/0.ndjson", "-", "job/2.ndjson", "torch.json"]);
    assert_eq!(ends, [1090; 4]);
    assert!(said.contains("4 files overlap in time, and are lined up as one run"), "{said}");
}

#[test]
fn other_runs_and_files_without_a_clock_each_start_at_zero() {
    let sandbox = job(0);
    sandbox.save("later", &rank(0, NOON + 60_000 * MS, "a", 0));
    sandbox.save("plain", &trace_of(&[("barrier", 5000 * MS, 5007 * MS)]));
    let (ends, said) = exported(&sandbox, &["job/0.ndjson", "later", "plain"]);
    assert_eq!(ends, [7, 1090, 1090]);
    assert!(
        said.contains("2 runs that do not overlap") && said.contains("1 file has no clock"),
        "{said}"
    );
}

const COLUMNS: [&str; 8] =
    ["name", "ranks", "min_ns", "max_ns", "slowest_rank", "last_rank", "last_count", "lost_ns"];

fn expected() -> serde_json::Value {
    json!([
        ["barrier", 3, 30 * MS, 210 * MS, 2, 1, 3, 360 * MS],
        ["compute", 3, 60 * MS, 240 * MS, 1, null, null, null]
    ])
}

#[test]
fn the_report_names_the_rank_that_the_others_wait_for() {
    assert_eq!(
        columns(&job(0), &["report", "job", "--kind", "ranks"], "ranks", &COLUMNS),
        expected()
    );
    assert!(
        job(0).run(&["report", "job", "--kind", "threads"]).ok().contains("rank 2 (python on b)")
    );
}

#[test]
fn a_named_range_corrects_a_hosts_clock() {
    let (sandbox, args) =
        (job(2500 * MS), ["report", "job", "--kind", "ranks", "--align-on", "barrier"]);
    assert_eq!(columns(&sandbox, &args[..4], "ranks", &["last_rank"]), json!([[null], [null]]));
    assert_eq!(columns(&sandbox, &args, "ranks", &COLUMNS), expected());
    let said = sandbox.run(&args).stderr;
    assert!(
        said.contains("1.ndjson on a: offset +0 ns")
            && said.contains("2.ndjson on b: offset -2.50 s"),
        "{said}"
    );
    assert_eq!(exported(&sandbox, &["job", "--align-on", "barrier"]).0, [1090; 3]);
    let message = sandbox.run(&[&args[..5], &["nothing"]].concat()).fails(1);
    assert!(message.contains("0.ndjson: cannot align on `nothing`"), "{message}");
}

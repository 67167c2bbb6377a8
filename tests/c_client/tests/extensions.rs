//! Clients of the payload and counter extensions, under the recorder that is linked in and the one
//! that is injected.

#[path = "../../support/programs.rs"]
#[allow(dead_code, reason = "no example is run")]
mod programs;

use std::process::Command;
use std::time::Duration;

use nvtx_capture::{Pace, Trace, Value, capture, replay};

fn record(command: &[&str]) -> Trace {
    let folder = tempfile::tempdir().unwrap();
    let mut nvtx = Command::new(programs::nvtx());
    nvtx.args(["record", "--"]).args(command).current_dir(&folder);
    programs::run(nvtx.env("XDG_CACHE_HOME", folder.path()));
    Trace::open(folder.path().join("run.nvtx")).unwrap()
}

/// Captured, recorded, and the capture through ndjson and through a replay.
fn traces(client: &str) -> [Trace; 4] {
    let ((), captured) = capture(|| c_client::use_extensions(client));
    let mut saved = Vec::new();
    captured.write_ndjson(&mut saved).unwrap();
    let (_, replayed) = capture(|| replay(&captured, Pace::Recorded).unwrap());
    let recorded = record(&[env!("CARGO_BIN_EXE_extensions"), client]);
    [captured, recorded, Trace::read_ndjson(&*saved).unwrap(), replayed]
}

/// A line for each range, then each mark, then each counter.
fn listing(trace: &Trace) -> Vec<String> {
    fn line<'a>(name: &str, fields: impl Iterator<Item = (&'a str, Value<&'a str>)>) -> String {
        fields.fold(format!("{name}:"), |line, (name, value)| format!("{line} {name}={value}"))
    }
    let ranges = trace.ranges().map(|range| line(range.name(), range.fields()));
    let marks = trace.marks().map(|mark| line(mark.name(), mark.fields()));
    let counters = trace.counters().map(|counter| {
        let values: Vec<_> = counter.samples().map(|(_, value)| value.to_string()).collect();
        format!("{} in {:?}: {}", counter.name(), counter.unit(), values.join(" "))
    });
    let mut counters: Vec<_> = counters.collect();
    counters.sort();
    ranges.chain(marks).chain(counters).collect()
}

fn assert_payloads(client: &str) {
    let short = "the payload is shorter than its schema says";
    let expected = [
        "renamed: step=2",
        "started: step=1 status=404",
        "ncclCommInitRank: NCCL communicator ID=2748 No. of ranks=8",
        "after:",
        "kept: undecoded=the schema `future`: an entry has the unknown type 99",
        "nested: tag=7 corners[0].x=-1 corners[0].y=0.5 corners[1].x=2 corners[1].y=1.5 weight=-2.25 label=box",
        "packed: a=1 b=18446744073709551615 c=0.1",
        "varying: count=3 sizes=[10, 20, 30] path=a/b mode=644",
        "enums: operation=none rights=read|write value.real=0.25",
        "strings: first=registered second=beside value=unmeasured",
        "copied: text=elsewhere count=2 numbers=[4, 5]",
        "marked: step=1",
        "wild: undecoded=the schema `wild`: a pointer leads outside the event's payloads",
        "odd size: value=abc",
        &format!("short: a=97 undecoded=the schema `long`: {short}"),
        &format!("endless: undecoded=the schema `endless`: {short}"),
        "empty:",
        "unmeasured: value=ab",
    ];
    let traces = traces(client);
    for trace in &traces {
        trace.assert_balanced();
        assert_eq!(listing(trace), expected);
        assert!(trace.range("after").parent().is_none(), "NCCL's pop was missed");
        let started = trace.range("started");
        assert_eq!(started.category_number(), Some(3));
        assert_eq!(started.color().unwrap().argb(), 0xFF10_2030);
    }
    let warnings: Vec<_> = traces[1].warnings().map(|warning| warning.to_string()).collect();
    assert_eq!(warnings.len(), 4, "{warnings:?}");
    assert!(warnings[1].contains("1 payload of the schema `future`"), "{warnings:?}");
}

#[test]
#[ignore = "needs NVTX's headers of the extensions"]
fn payloads_are_fields() {
    assert_payloads("payloads");
}

#[test]
#[ignore = "needs NVTX's headers of the extensions"]
fn payloads_of_nccls_compatibility_id_are_fields() {
    assert_payloads("payloads_0103");
}

#[test]
#[ignore = "needs NVTX's headers of the extensions"]
fn counters_have_their_samples_in_order_of_time() {
    for trace in traces("counters") {
        assert_eq!(
            listing(&trace),
            [
                r#"batched in "": 1 2 3"#,
                r#"board.heat in "": 40.5"#,
                r#"board.power in "W": 1.5"#,
                r#"load in "": 0.75"#,
                r#"queued in "jobs": -3 0"#,
            ]
        );
    }
}

#[test]
#[ignore = "needs NVTX's headers of the extensions"]
fn deferred_events_are_at_their_own_times() {
    let traces = traces("deferred");
    for trace in &traces {
        trace.assert_balanced();
        assert_eq!(listing(trace), ["around:", "copy: bytes=4096", "kernel: bytes=0", "instant:"]);
    }
    // A replay may be late.
    for trace in &traces[..3] {
        let [around, copy, kernel] = ["around", "copy", "kernel"].map(|name| trace.range(name));
        let instant = trace.marks().next().unwrap().time();
        assert!(around.start() < instant.min(copy.start()) && kernel.end() < around.end());
        for (length, millis) in [(copy.duration().unwrap(), 3), (kernel.start() - copy.start(), 5)]
        {
            assert!(length.abs_diff(Duration::from_millis(millis)).as_micros() < 20, "{length:?}");
        }
    }
}

#[test]
#[ignore = "needs Python with nvtx and numpy"]
fn python_has_fields_and_counters() {
    let trace =
        record(&["python3", concat!(env!("CARGO_MANIFEST_DIR"), "/src/extensions/client.py")]);
    assert_eq!(
        listing(&trace),
        [
            "step: epoch=3 loss=0.5 split=train shape[0]=8 shape[1]=16",
            "list: size=2 data=[1.5, 2.5]",
            "rows: size=1 data=[{x=1, y=2}]",
            r#"memory.share in "": 0.25"#,
            r#"memory.used in "": 4096"#,
            r#"queued in "jobs": 5 7"#,
        ]
    );
}

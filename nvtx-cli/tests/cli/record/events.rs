//! What a recording holds.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::time::{Duration, Instant};

use nvtx_protocol::{chunk, file};
use nvtx_trace::{Color, Payload, RangeKind, Timeline};

use super::{NVTX, counts};
use crate::support::{Run, Sandbox};

/// Checks a recording of `sample.c` that was made after `began`.
#[track_caller]
fn assert_is_sample(timeline: &Timeline, began: Instant) {
    assert_eq!(counts(timeline), [("read", 1), ("sleep", 1), ("transfer", 1), ("wïde", 1)]);
    assert!(timeline.faults().is_empty() && timeline.warnings().len() == 0);
    let read = timeline.range("read");
    assert_eq!((read.domain(), read.category()), ("io", Some("disk")));
    assert_eq!(read.color(), Some(Color::from_argb(0xFF11_2233)));
    assert_eq!(read.payload(), Some(Payload::I64(-4096)));
    assert_eq!(timeline.range("transfer").kind(), RangeKind::StartEnd);
    assert_eq!(timeline.range("wïde").thread().name(), Some("wörker"));
    assert_eq!(timeline.marks().map(|mark| mark.name()).collect::<Vec<_>>(), ["done"]);
    // Bounds that hold on any machine, and that a wrong rate of ticks would break.
    assert!(timeline.range("sleep").duration().unwrap() >= Duration::from_micros(19_900));
    assert!(timeline.end() <= began.elapsed());
}

#[test]
fn a_c_program_is_recorded() {
    let (sandbox, began) = (Sandbox::with(&["sample"]), Instant::now());
    assert_eq!(sandbox.record(&["--", "./sample"]).fails(0), "recorded run.nvtx\n");
    assert_is_sample(&sandbox.recording(), began);
    assert!(sandbox.run(&["report", "run.nvtx"]).ok().contains("transfer"));
}

#[test]
fn the_systems_clock_can_be_chosen() {
    let (sandbox, began) = (Sandbox::with(&["sample"]), Instant::now());
    sandbox.shell("NVTX_CLOCK=monotonic $NVTX record ./sample").ok();
    assert_is_sample(&sandbox.recording(), began);
    assert_eq!(fs::read(sandbox.path("run.nvtx")).unwrap()[file::COUNTER], 0);
}

#[test]
fn a_replay_records_as_the_program_did() {
    let sandbox = Sandbox::with(&["sample"]);
    sandbox.record(&["-o", "first.nvtx", "./sample"]).ok();
    let said = sandbox.record(&[NVTX, "replay", "first.nvtx"]).fails(0);
    assert!(said.contains("late on average, and a range is off by up to"), "{said}");
    let paced = sandbox.recording();
    assert_eq!(counts(&paced).len(), 4);
    assert!(paced.end() >= Duration::from_millis(20), "the pace is kept");

    sandbox.record(&["-f", NVTX, "replay", "--at-once", "first.nvtx"]).ok();
    let first = Timeline::open(sandbox.path("first.nvtx")).unwrap();
    assert_eq!(sandbox.recording().tree().to_string(), first.tree().to_string());
}

#[test]
fn a_replay_with_no_tool_says_how_to_attach_one() {
    let sandbox = Sandbox::new();
    sandbox.save("a.ndjson", &crate::support::trace_of(&[("a", 1, 2)]));
    let message = sandbox.shell("$NVTX replay a.ndjson").fails(1);
    assert!(message.contains("no NVTX tool is attached") && message.contains("nsys profile"));
}

#[test]
fn a_sudden_end_loses_nothing() {
    let sandbox = Sandbox::with(&["count"]);
    for (ending, code, signal) in [
        ("_exit", Some(3), None),
        ("abort", None, Some(libc::SIGABRT)),
        ("segv", None, Some(libc::SIGSEGV)),
        ("kill", None, Some(libc::SIGKILL)),
    ] {
        let status = sandbox.recorder(&["-f", "./count", ending, "12345"]).output().unwrap().status;
        assert_eq!((status.code(), status.signal()), (code, signal), "{ending}");
        let timeline = sandbox.recording();
        assert_eq!(counts(&timeline), [("step", 12_345)], "{ending}");
        assert_eq!((timeline.range("open").end(), timeline.faults().unclosed), (None, 1));
        assert_eq!(timeline.warnings().len(), 0);
    }
}

#[test]
fn a_range_takes_at_most_48_bytes() {
    const RANGES: u64 = 100_000;
    let sandbox = Sandbox::with(&["heavy"]);
    for kind in ["push", "start"] {
        sandbox.record(&["-f", "./heavy", kind, &RANGES.to_string()]).ok();
        assert_eq!(sandbox.recording().ranges().count() as u64, RANGES);
        let bytes = sandbox.path("run.nvtx").metadata().unwrap().len();
        assert!(bytes <= 48 * RANGES, "{bytes} bytes for {kind}");
    }
}

#[test]
fn a_run_with_no_events_names_the_likely_causes() {
    let sandbox = Sandbox::with(&["heavy"]);
    let message = sandbox.record(&["true"]).fails(0);
    assert!(message.starts_with("warning: run.nvtx: no events, since the program never started"));
    assert!(sandbox.recording().is_empty());
    let message = sandbox.record(&["-f", "./heavy", "push", "0"]).fails(0);
    assert!(message.contains("no events, though") && message.contains("NVTX_FILTER"), "{message}");
}

#[test]
fn ranges_are_recorded_while_threads_and_the_process_end() {
    let sandbox = Sandbox::with(&["endings"]);
    sandbox.record(&["./endings"]).ok();
    let timeline = sandbox.recording();
    let expected = [
        ("atexit", 1),
        ("cancelled", 1000),
        ("constructor", 1),
        ("destructor", 1),
        ("key", 8),
        ("thread-local", 2),
        ("work", 1),
    ];
    assert_eq!(counts(&timeline), expected);
    assert!(timeline.faults().is_empty());
}

#[test]
fn another_tool_is_replaced_with_a_warning() {
    let sandbox = Sandbox::with(&["count"]);
    let mut command = sandbox.recorder(&["./count", "return", "1"]);
    let run = Run::from(command.env("NVTX_INJECTION64_PATH", "other.so").output().unwrap());
    assert!(run.fails(0).starts_with("warning: the tool in NVTX_INJECTION64_PATH"));
    assert_eq!(counts(&sandbox.recording()), [("open", 1), ("step", 1)]);
}

#[test]
fn a_range_opens_only_once_its_thread_has_a_chunk() {
    let sandbox = Sandbox::with(&["count"]);
    sandbox.shell("NVTX_CLOCK=monotonic $NVTX record ./count return 1").ok();
    let bytes = fs::read(sandbox.path("run.nvtx")).unwrap();
    let nanos_of_anchor = |at: usize| u64::from_le_bytes(*bytes[at + 8..].first_chunk().unwrap());
    let events = bytes.windows(4).position(|word| word == b"EVNT").unwrap();
    let made = nanos_of_anchor(events + chunk::ANCHOR) - nanos_of_anchor(file::FIRST_ANCHOR);
    assert!(sandbox.recording().range("open").start() >= Duration::from_nanos(made));
}

#[test]
fn what_is_longer_than_a_chunk_comes_in_parts() {
    let sandbox = Sandbox::with(&["long"]);
    sandbox.record(&["./long"]).ok();
    let timeline = sandbox.recording();
    assert_eq!(counts(&timeline), [("long", 1), ("no size", 1)]);
    let name = timeline.marks().next().unwrap().name();
    assert!(name.bytes().eq((b'a'..b'a' + 23).cycle().take(65_536)));
    assert!(timeline.range("long").fields().any(|(_, value)| value == "last"));
    let warnings: Vec<_> = timeline.warnings().collect();
    assert!(warnings.len() == 1 && warnings[0].contains("were not recorded"), "{warnings:?}");
}

#[test]
fn a_range_has_the_cpu_time_that_getrusage_gives_and_tells_sleep_from_preemption() {
    let sandbox = Sandbox::with(&["cpu"]);
    let printed = sandbox.record(&["./cpu"]).ok();
    let timeline = sandbox.recording();
    assert_eq!(printed.lines().count(), 4);
    for (name, micros) in printed.lines().filter_map(|line| line.split_once(' ')) {
        let expected = Duration::from_micros(micros.parse().unwrap());
        let found = timeline.range(name).cpu_time().unwrap();
        let allowed = (expected / 50).max(Duration::from_micros(200));
        assert!(found.abs_diff(expected) <= allowed, "{name}: {found:?}, not {expected:?}");
    }
    let [sleep, shared] = ["sleep", "shared"].map(|name| timeline.range(name));
    let blocked = sleep.duration().unwrap() - sleep.preempted().unwrap();
    assert!(blocked >= Duration::from_millis(29), "{blocked:?}");
    // Both kinds of wait are in it, which only this file tells apart.
    if fs::exists("/proc/thread-self/schedstat").unwrap() {
        assert!(shared.preempted().unwrap() >= Duration::from_millis(10));
    }
}

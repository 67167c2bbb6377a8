//! A file that keeps only its newest events, and a window of one that keeps all.

use std::fs;
use std::time::Duration;

use nvtx_trace::Timeline;

use crate::support::Sandbox;

const REQUESTS: u64 = 60_000;

/// Checks a part of a recording of `server.c`, and gives the first and the last request in it.
#[track_caller]
fn assert_is_whole(timeline: &Timeline) -> (u64, u64) {
    let numbers =
        timeline.ranges_named("request").map(|range| range.payload().unwrap().as_u64().unwrap());
    let numbers: Vec<_> = numbers.collect();
    assert!(numbers.len() > 100 && numbers.windows(2).all(|pair| pair[0] + 1 == pair[1]));
    timeline.assert_inside("parse", "request");
    timeline.assert_inside("request", "task");
    let task = timeline.range("task");
    assert_eq!(task.thread().name(), Some("a worker with a long name"));
    assert_eq!(task.call().unwrap().name(), "main");
    assert!(task.end().is_some() && timeline.range("session").end().is_some());
    let faults = timeline.faults();
    assert_eq!((faults.lost, faults.unmatched_pops, faults.unmatched_ends), (0, 0, 0));
    assert!(faults.unclosed <= 1, "only `main` may be open");
    (numbers[0], numbers[numbers.len() - 1])
}

#[test]
fn a_ring_keeps_the_newest_events_whole_within_its_size_even_after_sigkill() {
    let sandbox = Sandbox::with(&["server"]);
    for (size, bytes) in [("256KB", 256_000), ("1M", 1 << 20)] {
        let run = sandbox.record(&["-f", "--keep-last", size, "./server", &REQUESTS.to_string()]);
        assert_eq!((run.status, &*run.stderr), (None, "recorded run.nvtx\n"));
        assert!(sandbox.path("run.nvtx").metadata().unwrap().len() <= bytes);
        let timeline = sandbox.recording();
        assert_eq!(timeline.warnings().len(), 0);
        let (first, last) = assert_is_whole(&timeline);
        assert_eq!(last, REQUESTS - 1);
        // A request takes 48 bytes.
        assert!((last - first) * 48 >= bytes * 2 / 3, "{first}");
    }
}

#[test]
fn a_ring_can_be_read_while_it_turns() {
    let sandbox = Sandbox::with(&["server", "count"]);
    let script = "./count return 9000000000 & until $NVTX report run.nvtx 2>/dev/null | grep -q step; do :; done
        for n in 1 2 3 4 5; do $NVTX export run.nvtx --to ndjson -o $n.ndjson || exit; done; kill $!";
    sandbox.write("script", format!("ulimit -S -f unlimited; {script}"));
    // The limit makes the pool small, so that an unoptimised writer is never far behind.
    sandbox.shell("ulimit -S -f 4096; $NVTX record --keep-last 256K sh script").ok();
    for number in 1..=5 {
        let timeline = Timeline::open(sandbox.path(&format!("{number}.ndjson"))).unwrap();
        timeline.assert_inside("step", "open");
        assert_eq!(timeline.faults().unmatched_pops, 0);
    }
}

#[test]
fn a_ring_that_is_truncated_begins_again() {
    let sandbox = Sandbox::with(&["hardship"]);
    let script = "$NVTX report run.nvtx >/dev/null 2>&1; : >run.nvtx";
    sandbox.record(&["--keep-last", "8M", "./hardship", "run", script]).ok();
    assert_eq!(sandbox.recording().ranges_in("early").count(), 60_000);
}

#[test]
fn a_size_that_is_too_small_or_none_is_refused() {
    for size in ["100K", "1", "big", "1X", "-1M"] {
        let message = Sandbox::new().record(&[&format!("--keep-last={size}"), "true"]).fails(2);
        assert!(message.contains("expected a size of at least 256K"), "{message}");
    }
}

#[test]
fn the_end_of_a_live_recording_can_be_cut_out() {
    let sandbox = Sandbox::with(&["server"]);
    let script = "$NVTX export run.nvtx --from=-10ms --to ndjson -o last.ndjson";
    sandbox.record(&["./server", &REQUESTS.to_string(), script]).ok();
    let end = Timeline::open(sandbox.path("last.ndjson")).unwrap();
    assert_eq!(end.ranges_named("startup").count(), 0, "it ended before");
    let (first, last) = assert_is_whole(&end);
    assert!(first > REQUESTS / 2 && last == REQUESTS - 1, "{first} to {last}");
}

#[test]
fn a_window_is_the_same_without_the_chunks_that_it_does_not_need() {
    let sandbox = Sandbox::with(&["server"]);
    // It is killed at its end, so that its last event comes before the inner one's.
    let inner = format!("$NVTX record ./server {REQUESTS} true; kill -KILL $PPID");
    sandbox.record(&["-o", "outer.nvtx", "./server", "10", &inner]);
    let whole = sandbox.recording();
    let start_of =
        |number| whole.ranges_named("request").nth(number).unwrap().start() - whole.start();
    let [from, to] = [45_500, 46_500].map(|number| start_of(number) + Duration::from_nanos(1));
    let [from, to] = [from, to].map(|time| format!("{}ns", time.as_nanos()));
    let cut =
        |file| sandbox.run(&["export", file, "--from", &from, "--to", &to, "--to", "ndjson"]).ok();
    sandbox.run(&["export", "run.nvtx", "--to", "ndjson", "-o", "all.ndjson"]).ok();
    let expected = cut("all.ndjson");
    sandbox.write("part.ndjson", &expected);
    assert_eq!(
        assert_is_whole(&Timeline::open(sandbox.path("part.ndjson")).unwrap()),
        (45_500, 46_500)
    );

    // A large chunk far from the window, which a reader of all of the file must refuse.
    let mut bytes = fs::read(sandbox.path("run.nvtx")).unwrap();
    let summaries = (0..bytes.len()).step_by(8).filter(|&at| bytes[at..].starts_with(b"SUMM"));
    let third = summaries.take(3).last().unwrap();
    let chunk = (0..third).step_by(8).find(|&at| {
        bytes[at..].starts_with(b"EVNT") && bytes[at + 16..at + 24] == bytes[third + 16..third + 24]
    });
    bytes[chunk.unwrap() + 40..][..4096].fill(0xFF);
    sandbox.write("damaged.nvtx", bytes);
    assert!(Timeline::open(sandbox.path("damaged.nvtx")).is_err());
    assert!(cut("damaged.nvtx") == expected);

    // Likewise beside a recording that began earlier.
    let beside = |file| {
        let window = ["--from=-20ms", "--to", "ndjson"];
        sandbox.run(&[&["export", "outer.nvtx", file], &window[..]].concat()).ok()
    };
    let expected = beside("all.ndjson");
    assert!(expected.contains("request") && beside("damaged.nvtx") == expected);
}

#[test]
fn an_export_and_a_page_take_filters() {
    let sandbox = Sandbox::with(&["server"]);
    sandbox.record(&["./server", "10", "true"]).ok();
    let part = |flags: &[&str]| {
        sandbox
            .run(&[&["export", "run.nvtx", "--to", "chrome", "-o", "part.json"], flags].concat())
            .ok();
        Timeline::open(sandbox.path("part.json")).unwrap()
    };
    assert_eq!(super::counts(&part(&["--where", "payload >= 7"])), [("request", 3)]);
    let kept = part(&["--thread", "worker", "--exclude", "parse"]);
    assert_eq!(super::counts(&kept), [("request", 10), ("task", 1)]);
    assert!(kept.faults().is_empty() && kept.range("task").task().is_some());
    let page = |flags: &[&str]| sandbox.run(&[&["view", "run.nvtx", "-o", "-"], flags].concat());
    assert_ne!(page(&["--filter", "main"]).ok(), page(&[]).ok());
    assert!(page(&["--from=-1ns", "--to", "0"]).fails(2).contains("--to is before --from"));
    assert!(page(&["--where", "size = 1"]).fails(2).contains("unknown field `size`"));
}

//! `nvtx record` sees what Nsight sees.

use std::fs;

use nvtx_trace::Trace;

use crate::headers::nvtx_include;
use crate::parallel_read::assert_four_reads;
use crate::programs::example;
use crate::support::Lab;

const TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests");

/// All but the times, of each range and mark.
fn contents(trace: &Trace) -> Vec<String> {
    let ranges = trace.ranges().map(|range| {
        let shape = (range.kind(), range.end().is_some(), range.category());
        format!("{:?}", (range.domain(), range.name(), range.color(), range.payload(), shape))
    });
    let marks =
        trace.marks().map(|mark| format!("{:?}", (mark.domain(), mark.name(), mark.payload())));
    let mut all: Vec<_> = ranges.chain(marks).collect();
    all.sort();
    all
}

#[track_caller]
fn assert_same_as_nsight(lab: &Lab, command: &[&str], ranges: usize) {
    lab.profile(command);
    let (ours, theirs) = (lab.record(command), lab.export("--include-blobs=true"));
    assert_eq!(ours.ranges().count(), ranges);
    assert_eq!(contents(&ours), contents(&theirs));
}

#[test]
#[ignore = "needs Nsight Systems"]
fn of_a_c_program() {
    let lab = Lab::new();
    let include = format!("-I{}", nvtx_include(&lab.path("")).display());
    let source = format!("{TESTS}/fixtures/nsys/edge.c");
    lab.run(&["cc", &include, &source, "-o", "edge", "-ldl", "-lpthread"]);
    assert_same_as_nsight(&lab, &["./edge"], 27);
}

#[test]
#[ignore = "needs Nsight Systems, and Python with nvtx"]
fn of_a_python_program() {
    assert_same_as_nsight(&Lab::new(), &["python3", &format!("{TESTS}/nsight/client.py")], 43);
}

#[test]
#[ignore = "needs Nsight Systems"]
fn of_the_parallel_read() {
    let (lab, program) = (Lab::new(), example("parallel_read"));
    fs::write(lab.path("data"), vec![1; 4 << 20]).unwrap();
    let command = [&*program, "data"];
    let ours = lab.record(&command);
    assert_four_reads(&ours, "parallel_read", 1 << 20);
    assert_same_as_nsight(&lab, &command, 36);
    assert_eq!(ours.tree(), Trace::open(lab.path("again")).unwrap().tree());
    let by_default = Trace::open(lab.path("nsight.sqlite")).unwrap();
    assert_eq!(by_default.calls().map(|call| call.tasks().count()).collect::<Vec<_>>(), [4; 4]);
    let marks = "select value, count(*) from NVTX_EVENTS join StringIds on id = textId \
                 where eventType = 34 group by value order by value";
    assert_eq!(lab.query("nsight.sqlite", marks), "call|4\nrecord|4\nrun|16\nsubmit|16\n");
}

//! What Nsight shows of the examples.

use std::fs;

use nvtx_trace::Trace;

use crate::parallel_read::assert_four_reads;
use crate::programs::{example, nvtx};
use crate::support::Lab;

fn profile_parallel_read(lab: &Lab) -> Trace {
    fs::write(lab.path("data"), vec![1; 4 << 20]).unwrap();
    lab.profile(&[&example("parallel_read"), "data"])
}

#[test]
#[ignore = "needs Nsight Systems"]
fn each_read_has_its_colour_on_every_worker() {
    let lab = Lab::new();
    assert_eq!(profile_parallel_read(&lab).tasks().count(), 16);
    let trace = lab.export("--include-blobs=true");
    assert_four_reads(&trace, "parallel_read", 1 << 20);
    let mut indices: Vec<_> = trace.calls().map(|call| call.index()).collect();
    indices.sort_unstable();
    assert_eq!(indices, [1, 2, 3, 4]);
}

#[test]
#[ignore = "needs Nsight Systems"]
fn nvtx_sum_equals_nsights_own_report() {
    let lab = Lab::new();
    profile_parallel_read(&lab);
    let theirs = lab.run(&["nsys", "stats", "-q", "-r", "nvtx_sum", "-f", "csv", "nsight.sqlite"]);
    let ours =
        lab.run(&[&nvtx(), "report", "--kind", "nvtx_sum", "--format", "csv", "nsight.sqlite"]);
    assert_eq!(ours.lines().count(), 4);
    assert_eq!(ours.lines().collect::<Vec<_>>(), theirs.trim().lines().collect::<Vec<_>>());
}

#[test]
#[ignore = "needs Nsight Systems"]
fn a_replay_shows_the_recorded_names_colours_and_payloads() {
    let (lab, program) = (Lab::new(), example("record_and_replay"));
    lab.run(&[&program, "saved.ndjson"]);
    let saved = Trace::open(lab.path("saved.ndjson")).unwrap();
    let looks = |trace: &Trace| -> Vec<_> {
        trace
            .ranges()
            .map(|range| (range.name().to_owned(), range.color(), range.payload()))
            .collect()
    };
    assert_eq!(looks(&saved).len(), 7);
    for command in [&[&*program, "saved.ndjson"][..], &[&nvtx(), "replay", "saved.ndjson"]] {
        let replayed = lab.profile(command);
        assert_eq!(looks(&replayed), looks(&saved));
        assert_eq!(replayed.tree(), saved.tree());
    }
}

#[test]
#[ignore = "needs Nsight Systems"]
fn an_annotated_function_can_be_the_capture_range() {
    let lab = Lab::new();
    fs::write(lab.path("data"), vec![1; 1 << 20]).unwrap();
    let trigger =
        ["--capture-range=nvtx", "--nvtx-capture=read@parallel_read", "--capture-range-end=none"];
    let trace = lab.profile(&[&trigger[..], &[&example("parallel_read"), "data"]].concat());
    assert!(trace.ranges_named("task").count() >= 4, "{}", trace.tree());
}

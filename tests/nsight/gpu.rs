//! GPU work around a real profile. There may be no GPU, so its rows are added to the export.

use std::fs;

use nvtx_trace::Trace;

use crate::programs::{example, nvtx};
use crate::support::Lab;

/// Gives each closed range a launch in its middle. Every third launches a copy, and the others a kernel.
fn add_launches(lab: &Lab) {
    let launches = "
        INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME
            SELECT (start + end) / 2, (start + end) / 2 + 1, 0, globalTid, rowid, 900001
            FROM NVTX_EVENTS WHERE end IS NOT NULL;
        INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL
            SELECT end + 50, end + 50 + correlationId * 1001, 0, 7, correlationId, globalTid >> 24 << 24,
                900010 + correlationId % 2, 900010
            FROM CUPTI_ACTIVITY_KIND_RUNTIME WHERE correlationId % 3 != 0;
        INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY
            SELECT end + 50, end + 999, 0, 7, correlationId, globalTid >> 24 << 24, 4096, 1
            FROM CUPTI_ACTIVITY_KIND_RUNTIME WHERE correlationId % 3 = 0;";
    let sql = [include_str!("../fixtures/nsys/cuda_tables.sql"), launches].concat();
    lab.run(&[
        "python3",
        "-c",
        "import sqlite3, sys; sqlite3.connect('nsight.sqlite').executescript(sys.argv[1])",
        &sql,
    ]);
}

#[test]
#[ignore = "needs Nsight Systems"]
fn each_call_of_the_parallel_read_has_what_its_workers_launched() {
    let lab = Lab::new();
    fs::write(lab.path("data"), vec![1; 4 << 20]).unwrap();
    let profiled = lab.profile(&[&example("parallel_read"), "data"]);
    assert_eq!(
        Trace::open(lab.path("nsight.nsys-rep")).unwrap().ranges().count(),
        profiled.ranges().count()
    );

    add_launches(&lab);
    let trace = Trace::open(lab.path("nsight.sqlite")).unwrap();
    assert_eq!(trace.calls().len(), 4);
    for call in trace.calls() {
        let own = trace.ranges().filter(|range| range.call() == Some(call));
        assert_eq!(call.gpu_work().len(), own.count());
        let on_workers = call
            .gpu_work()
            .filter(|work| work.launch().unwrap().thread() != call.range().unwrap().thread());
        assert!(on_workers.count() >= 4);
    }
}

#[test]
#[ignore = "needs Nsight Systems"]
fn the_reports_of_nsight_are_equal_digit_for_digit() {
    let lab = Lab::new();
    fs::copy(
        concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/nsys/edge.sqlite"),
        lab.path("nsight.sqlite"),
    )
    .unwrap();
    // Nsight's own figures for these are on the wrong clock, and its CSV does not escape a quote.
    let script = "import sqlite3; sqlite3.connect('nsight.sqlite').executescript(\"DELETE FROM NVTX_EVENTS \
                  WHERE text LIKE 'never%' OR instr(text, char(34))\")";
    lab.run(&["python3", "-c", script]);
    add_launches(&lab);
    for kind in ["nvtx_gpu_proj_sum", "nvtx_kern_sum", "cuda_gpu_kern_sum"] {
        let [ours, theirs] = [
            lab.run(&[&nvtx(), "report", "nsight.sqlite", "--format=csv", "--kind", kind]),
            lab.run(&["nsys", "stats", "-q", "-f", "csv", "-r", kind, "nsight.sqlite"]),
        ]
        .map(|csv| {
            std::collections::BTreeSet::from_iter(
                csv.lines().filter(|line| !line.is_empty()).map(str::to_owned),
            )
        });
        assert!(ours.len() > 2);
        assert_eq!(ours, theirs, "{kind}");
    }
}

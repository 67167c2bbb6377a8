//! One profile reads alike however it is exported.

use nvtx_trace::Trace;

use crate::support::Lab;

const OPEN: [&str; 3] = ["never ended", "outer", "inner"];

/// Profiles `exported.c`, and returns the default export.
fn profile(lab: &Lab, arguments: &[&str]) -> Trace {
    let headers = std::env::var("NVTX_TEST_HEADERS").expect("`.ci/install-tools` sets it");
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/nsight/exported.c");
    lab.run(&["cc", "-I", &headers, source, "-o", "exported", "-ldl"]);
    lab.profile(&[&["./exported"], arguments].concat())
}

fn has_warning(trace: &Trace, text: &str) -> bool {
    trace.warnings().any(|warning| warning.contains(text))
}

#[test]
#[ignore = "needs Nsight Systems, and NVTX's headers with the extensions"]
fn times_that_are_moved_or_tables_that_are_left_out_change_no_range() {
    let lab = Lab::new();
    let plain = profile(&lab, &[]);
    let cut_short = plain.ranges().filter(|range| range.is_cut_short());
    let last = plain.marks().last().map(|mark| mark.time());
    let ends: Vec<_> = cut_short.map(|range| (range.name(), range.end())).collect();
    assert_eq!(ends, OPEN.map(|name| (name, last)));
    assert!(plain.faults().is_empty() && !plain.is_cut_off());

    let times = |trace: &Trace| {
        let times = trace.ranges().map(|range| (range.start() - trace.start(), range.duration()));
        times.collect::<Vec<_>>()
    };
    for flag in [
        "--ts-normalize=true",
        "--ts-shift=5000000000000000",
        "--ts-shift=-5000000000",
        "--tables=NVTX_EVENTS,StringIds,DIAGNOSTIC_EVENT",
    ] {
        assert_eq!(times(&lab.export(flag)), times(&plain), "{flag}");
    }

    // The machine has been up for more than a minute, since this test was compiled on it.
    let bare = lab.export("--tables=NVTX_EVENTS,StringIds");
    let unclosed = bare.ranges().filter(|range| range.end().is_none());
    assert_eq!(unclosed.map(|range| range.name()).collect::<Vec<_>>(), OPEN);
    assert_eq!(bare.range("outer").start(), plain.range("outer").start());
    assert!(has_warning(&bare, "is a guess"));
}

#[test]
#[ignore = "needs Nsight Systems, and NVTX's headers with the extensions"]
fn fields_come_with_the_flag_that_the_warning_names_and_counters_without() {
    let lab = Lab::new();
    let plain = profile(&lab, &[]);
    assert!(has_warning(&plain, "--include-blobs true"));
    plain.assert_counter("queued", [-7, 9]);
    plain.assert_counter("heap.used", [4096]);
    plain.assert_counter("heap.load", [0.25]);

    let whole = lab.export("--include-blobs=true");
    assert_eq!(whole.warnings().collect::<Vec<_>>(), [""; 0]);
    let fields = |name| {
        whole
            .range(name)
            .fields()
            .map(|(name, value)| format!("{name}={value}"))
            .collect::<Vec<_>>()
            .join(" ")
    };
    for name in ["early", "late"] {
        assert_eq!(
            fields(name),
            "size=18446744073709551615 offset=-3 mode=Slow ratio=0.5 file=a.bin"
        );
    }
    assert_eq!(fields("deferred"), "");
}

#[test]
#[ignore = "needs Nsight Systems, and NVTX's headers with the extensions"]
fn a_process_that_skips_exit_leaves_a_trace_that_is_cut_off() {
    let (lab, query) =
        (Lab::new(), "SELECT 1 FROM DIAGNOSTIC_EVENT WHERE text LIKE 'Not all NVTX%'");
    // On a busy machine Nsight does not always notice.
    let mut runs = (0..5).map(|_| profile(&lab, &["at once"]));
    let trace = runs.find(|_| !lab.query("nsight.sqlite", query).is_empty()).unwrap();
    assert!(trace.is_cut_off() && has_warning(&trace, "not all NVTX events"));
    assert!(trace.ranges().all(|range| !range.is_cut_short()));
}

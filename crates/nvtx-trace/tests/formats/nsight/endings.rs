//! Which ranges never closed, and how each process ended, whatever an export moved or left out.

use nvtx_trace::Trace;

use super::{edge, edited};
use crate::support::{open, ranges, warnings};

/// When the real export's capture began on the system's clock, and how long it took.
const UPTIME: i64 = 303_819_081_195;
const DURATION: i64 = 103_447_131;
const NO_TIMES: &str = "DROP TABLE ANALYSIS_DETAILS; DROP TABLE TARGET_INFO_SESSION_START_TIME;";

/// What `--ts-shift` does.
fn shift(by: i64) -> String {
    format!(
        "UPDATE NVTX_EVENTS SET start = start + {by}, end = end + {by};
         UPDATE ANALYSIS_DETAILS SET startTime = startTime + {by}, stopTime = stopTime + {by};"
    )
}

/// As if the machine had been up for only 20 ms, so that the capture is longer than its uptime.
fn on_a_fresh_node() -> String {
    let by = UPTIME - 20_000_000;
    format!(
        "UPDATE NVTX_EVENTS SET start = start - {by} WHERE start > {by};
         UPDATE NVTX_EVENTS SET end = end - {by} WHERE end > {by};
         UPDATE ANALYSIS_DETAILS SET startTime = startTime - {by}, stopTime = stopTime - {by};
         UPDATE TARGET_INFO_SESSION_START_TIME SET systemClockNs = systemClockNs - {by};"
    )
}

fn diagnostics(texts: &[&str]) -> String {
    let insert = |text| {
        format!("INSERT INTO DIAGNOSTIC_EVENT VALUES ({DURATION}, 1, 3, 1, '{text}', 5662 << 24);")
    };
    texts.iter().map(insert).collect()
}

/// Each range's name, start after the first one's, and duration.
fn times(trace: &Trace) -> Vec<String> {
    let first = trace.ranges().next().unwrap().start();
    let all = trace.ranges().map(|range| (range.name(), range.start() - first, range.duration()));
    all.map(|range| format!("{range:?}")).collect()
}

fn unclosed(trace: &Trace) -> Vec<&str> {
    let mut names: Vec<_> =
        trace.ranges().filter(|range| range.end().is_none()).map(|range| range.name()).collect();
    names.sort_unstable();
    names
}

#[test]
fn moved_times_and_a_short_uptime_change_no_range() {
    for node in [String::new(), on_a_fresh_node()] {
        for by in [0, 1_798_176_819_652_976_032, -5_000_000_000] {
            let by_metadata = format!(
                "DROP TABLE TARGET_INFO_SESSION_START_TIME;
                 INSERT INTO META_DATA_EXPORT VALUES ('EXPORT_CONFIG_TIME_SHIFT', '{by}');"
            );
            for known in ["", &by_metadata] {
                let trace = open(edited(&format!("{node} {} {known}", shift(by))));
                assert_eq!(
                    (times(&trace), warnings(&trace)),
                    (times(&edge()), vec![]),
                    "{node} {by}"
                );
            }
        }
    }
}

#[test]
fn on_a_fresh_node_the_last_range_is_closed_if_it_was() {
    let closed = format!("DELETE FROM NVTX_EVENTS WHERE text LIKE 'never%'; {}", on_a_fresh_node());
    assert!(open(edited(&closed)).faults().is_empty());

    // The process's last call is a pop, whose time the unclosed range has for its end.
    let popped_last = format!(
        "INSERT INTO NVTX_EVENTS (start, end, eventType, globalTid, text)
             SELECT 60000000, 61000000, 59, globalTid, 'last' FROM NVTX_EVENTS WHERE text = 'never popped';
         UPDATE NVTX_EVENTS SET end = 61000000 + {UPTIME} WHERE text = 'never popped';"
    );
    for tables in [on_a_fresh_node(), NO_TIMES.to_owned()] {
        let trace = open(edited(&format!("{popped_last} {tables}")));
        assert_eq!(
            ranges(&trace)[26..],
            [":never popped 54487484..", ":last 60000000..61000000 in never popped"]
        );
    }
}

#[test]
fn without_the_table_of_times_the_diagnostics_tell() {
    let trace = open(edited(&format!("{NO_TIMES} {}", diagnostics(&["Profiling has stopped."]))));
    assert_eq!((ranges(&trace), warnings(&trace)), (ranges(&edge()), vec![]));
}

#[test]
fn with_no_such_table_a_long_silence_tells_and_that_is_said() {
    let unknown_shift = format!("{} DROP TABLE TARGET_INFO_SESSION_START_TIME", shift(1 << 60));
    for sql in [NO_TIMES, &unknown_shift] {
        let trace = open(edited(sql));
        assert_eq!(unclosed(&trace), ["never ended", "never popped"]);
        assert!(trace.end() - trace.start() < std::time::Duration::from_millis(10));
        assert!(matches!(warnings(&trace)[..], [only] if only.contains("add ANALYSIS_DETAILS")));
        let closed =
            open(edited(&format!("DELETE FROM NVTX_EVENTS WHERE text LIKE 'never%'; {sql}")));
        assert_eq!(unclosed(&closed), [""; 0]);
    }
}

#[test]
fn unclosed_ranges_are_found_in_a_table_that_is_read_in_parts() {
    let trace =
        open(edited(&format!("{} UPDATE NVTX_EVENTS SET rowid = rowid * 1000", on_a_fresh_node())));
    assert_eq!(ranges(&trace), ranges(&edge()));
}

const COLLECTED: &str = "Number of NVTX events collected: \t45.";
const NOT_ALL: &str = "Not all NVTX events might have been collected.";

#[test]
fn a_clean_exit_ends_what_is_open() {
    let trace = open(edited(&diagnostics(&[COLLECTED])));
    let last = trace.marks().last().unwrap().time();
    let cut_short = trace.ranges().filter(|range| range.is_cut_short());
    let ends: Vec<_> = cut_short.map(|range| (range.name(), range.end())).collect();
    assert_eq!(ends, [("never ended", Some(last)), ("never popped", Some(last))]);
    assert!(trace.faults().is_empty() && trace.warnings().len() == 0);
    assert_eq!(trace.processes().next().unwrap().name(), Some("edge"));
}

#[test]
fn what_nsight_says_of_lost_events_is_passed_on() {
    let said = "Nsight says that not all NVTX events of process 5662 might have been collected";
    for (more, is_cut_off) in
        [("", true), ("Stopping the profiling session using NVTX trigger.", false)]
    {
        let trace = open(edited(&diagnostics(&[NOT_ALL, COLLECTED, more])));
        assert!(matches!(warnings(&trace)[..], [only] if only.starts_with(said)));
        assert_eq!((trace.is_cut_off(), trace.faults().unclosed), (is_cut_off, 2));
    }
    let discarded = "3 NVTX annotations were discarded because they contained at least one invalid string handle.";
    assert_eq!(open(edited(&diagnostics(&[discarded]))).faults().lost, 3);
}

//! CPU time from other tools' traces.

use nvtx_trace::Trace;

use crate::support::open;

fn cpu_times(trace: &Trace) -> Vec<Option<u128>> {
    trace.ranges().map(|range| range.cpu_time().map(|time| time.as_nanos())).collect()
}

/// They are as `expected`, also there and back through Chrome's JSON.
fn check(trace: &Trace, expected: &[Option<u128>]) {
    assert_eq!(cpu_times(trace), expected);
    let mut json = Vec::new();
    trace.write_chrome(&mut json).unwrap();
    let again = open(json);
    assert_eq!(cpu_times(&again), expected);
    assert!(again.ranges().all(|range| range.fields().next().is_none()));
}

#[test]
fn tdur_is_the_cpu_time() {
    let trace = open(
        r#"[{"ph":"X","name":"a","ts":0,"dur":10,"tdur":2.5},
            {"ph":"X","name":"a","ts":20,"dur":10,"tdur":11},
            {"ph":"X","name":"a","ts":40,"dur":10,"tdur":-1},
            {"ph":"X","name":"a","ts":60,"dur":10}]"#,
    );
    check(&trace, &[Some(2500), Some(10_000), None, None]);
}

#[cfg(feature = "nsight")]
#[test]
fn context_switches_give_the_cpu_time() {
    let trace = open(crate::nsight::edited(
        "DELETE FROM NVTX_EVENTS;
         INSERT INTO NVTX_EVENTS (start, end, eventType, globalTid, text) VALUES
             (100, 900, 59, (7 << 24) + 1, 'outer'), (150, 350, 59, (7 << 24) + 1, 'inner'),
             (400, 450, 59, (7 << 24) + 2, 'late'), (500, 600, 59, (7 << 24) + 3, 'unseen');
         DROP TABLE IF EXISTS SCHED_EVENTS;
         CREATE TABLE SCHED_EVENTS (start, cpu, isSchedIn, globalTid);
         INSERT INTO SCHED_EVENTS VALUES
             (700, 0, 1, (7 << 24) + 1), (200, 0, 0, (7 << 24) + 1), (300, 1, 1, (7 << 24) + 1),
             (500, 1, 0, (7 << 24) + 1), (10, 2, 0, (7 << 24) + 2), (390, 2, 1, (7 << 24) + 2),
             (990, 2, 0, (7 << 24) + 2), (50, 3, 1, (8 << 24) + 8);",
    ));
    check(&trace, &[Some(500), Some(100), Some(50), None]);
    assert_eq!(trace.threads().len(), 3);
}

mod endings;
mod fields;
mod gpu;

use std::collections::BTreeMap;
use std::path::PathBuf;

use nvtx_trace::{EventKind, Payload, RangeKind, Timeline, Trace};
use rusqlite::Connection;

use crate::support::{file, open, ranges, refusal, warnings};

fn fixture(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "../../tests/fixtures/nsys", name].iter().collect()
}

fn edge() -> Trace {
    Trace::open(fixture("edge.sqlite")).unwrap()
}

/// The real export, after `sql` has run on it.
pub fn edited(sql: &str) -> Vec<u8> {
    let copy = file(std::fs::read(fixture("edge.sqlite")).unwrap());
    Connection::open(&copy).unwrap().execute_batch(sql).unwrap();
    std::fs::read(&copy).unwrap()
}

#[test]
fn totals_and_counts_are_those_that_nsight_reports() {
    let report = std::fs::read_to_string(fixture("edge.nvtx_sum.csv")).unwrap();
    let mut expected = BTreeMap::new();
    for row in report.lines().skip(1).filter(|row| !row.contains(":never")) {
        let fields: Vec<&str> = row.splitn(10, ',').collect();
        let key = (fields[8].to_owned(), fields[9].trim_matches('"').to_owned());
        expected.insert(key, (fields[1].parse().unwrap(), fields[2].parse().unwrap()));
    }
    let mut found = BTreeMap::<_, (u128, u32)>::new();
    for range in edge().ranges() {
        let Some(duration) = range.duration() else { continue };
        let key = (format!("{:?}", range.kind()), format!("{}:{}", range.domain(), range.name()));
        let (total, count) = found.entry(key).or_default();
        (*total, *count) = (*total + duration.as_nanos(), *count + 1);
    }
    assert_eq!(found.len(), 19);
    assert_eq!(found, expected);
}

#[test]
fn unclosed_ranges_have_their_true_start_and_no_end() {
    let trace = edge();
    let unclosed: Vec<_> =
        ranges(&trace).into_iter().filter(|range| range.contains("never")).collect();
    assert_eq!(unclosed, [":never ended 54284203.. async", ":never popped 54487484.."]);
    assert_eq!(trace.faults().to_string(), "2 unclosed ranges");
    assert_eq!(trace.marks().last().unwrap().parent().unwrap().name(), "never popped");

    let without_end = open(edited("UPDATE NVTX_EVENTS SET end = NULL WHERE text = 'start W'"));
    assert_eq!(without_end.faults().unclosed, 3);
}

#[test]
fn attributes_survive() {
    let trace = edge();
    let payloads: Vec<Payload> = trace.marks().filter_map(|mark| mark.payload()).collect();
    let expected: [Payload; 6] = [
        u64::MAX.into(),
        (-5_000_000_000i64).into(),
        std::f64::consts::E.into(),
        u32::MAX.into(),
        (-7).into(),
        0.1f32.into(),
    ];
    assert_eq!(payloads, expected);
    let styled = trace.ranges().find(|range| range.name() == "styled").unwrap();
    assert_eq!(styled.color().unwrap().argb(), 0xFF33_66CC);
    assert_eq!((styled.category(), styled.parent().unwrap().name()), (Some("io"), "outer"));
    let same = trace.ranges().filter(|range| range.name() == "same");
    assert_eq!(
        same.map(|range| (range.kind(), range.category().unwrap())).collect::<Vec<_>>(),
        [(RangeKind::PushPop, "alpha-io"), (RangeKind::PushPop, "beta-io")]
    );
    let registered = trace.events().filter_map(|event| match event.kind {
        EventKind::Push(range) if range.name == "registered" => Some(range.registered),
        _ => None,
    });
    assert_eq!(registered.collect::<Vec<_>>(), [true, false]);
}

#[test]
fn threads_are_told_apart_and_named() {
    let describe = |timeline: &Timeline| {
        timeline.threads().map(|thread| format!("{} {thread}", thread.id().tid)).collect::<Vec<_>>()
    };
    let trace = edge();
    assert_eq!(describe(&trace), ["5662 edge-main", "5671 wörker"]);
    assert!(trace.threads().all(|thread| thread.id().pid == 5662));
    let ends = trace.events().filter(|event| matches!(event.kind, EventKind::End { .. }));
    assert_eq!(ends.map(|event| event.thread.tid).collect::<Vec<_>>(), [5671, 5671, 5662, 5662]);

    let from_the_table = open(edited("DELETE FROM NVTX_EVENTS WHERE eventType = 39"));
    assert_eq!(describe(&from_the_table), describe(&trace));
}

#[test]
fn the_order_of_rows_and_columns_does_not_matter() {
    let shuffled = edited(
        "CREATE TABLE old AS SELECT textId, domainId, text, globalTid, eventType, end, start
             FROM NVTX_EVENTS ORDER BY rowid DESC;
         DROP TABLE NVTX_EVENTS;
         ALTER TABLE old RENAME TO NVTX_EVENTS",
    );
    assert_eq!(ranges(&open(shuffled)), ranges(&edge()));
}

#[test]
fn domain_ids_belong_to_their_process() {
    let trace = open(edited(
        "DELETE FROM NVTX_EVENTS WHERE eventType != 75;
         INSERT INTO NVTX_EVENTS (start, end, eventType, globalTid, domainId, text) VALUES
             (1, 2, 59, 7 << 24, 1, 'own'), (0, NULL, 75, 7 << 24, 1, 'gamma'),
             (3, 4, 59, 8 << 24, 2, 'forked'), (5, 6, 59, 8 << 24, 9, CAST(x'41FF' AS TEXT))",
    ));
    assert_eq!(
        ranges(&trace),
        ["gamma:own 1..2", "beta:forked 3..4", "(unnamed domain):A\u{FFFD} 5..6"]
    );
}

#[test]
fn what_is_absent_or_skipped_is_said() {
    let empty = open(edited("DROP TABLE NVTX_EVENTS"));
    assert!(empty.is_empty());
    assert_eq!(
        warnings(&empty),
        ["the export has no NVTX events; was it profiled with `--trace nvtx`?"]
    );
    let other = open(edited("UPDATE NVTX_EVENTS SET eventType = 99 WHERE text LIKE 'mark _'"));
    assert_eq!(warnings(&other), ["skipped 2 events of other kinds, such as eventType 99"]);
}

#[test]
fn a_wrong_or_damaged_database_is_refused() {
    for (sql, cause) in [
        (
            "DROP TABLE NVTX_EVENTS; DROP TABLE StringIds",
            "an SQLite database, but no export of Nsight Systems",
        ),
        ("ALTER TABLE NVTX_EVENTS DROP globalTid", "NVTX_EVENTS has no column `globalTid`"),
        ("DELETE FROM StringIds", "NVTX_EVENTS: row 19: StringIds lacks the string 97"),
        (
            "UPDATE NVTX_EVENTS SET start = 'soon' WHERE rowid = 3",
            "NVTX_EVENTS: row 3: `start` has a value of the wrong type",
        ),
    ] {
        assert_eq!(refusal(edited(sql)), cause);
    }
    assert_eq!(refusal(&edited("")[..50_000]), "the database is damaged or cut off");
}

#[test]
fn an_endless_view_is_not_run() {
    let endless = edited(
        "DROP TABLE NVTX_EVENTS;
         CREATE VIEW NVTX_EVENTS AS WITH RECURSIVE n(start) AS (SELECT 1 UNION ALL SELECT start FROM n)
             SELECT start, 2 AS end, 59 AS eventType, 1 AS globalTid FROM n",
    );
    assert!(open(endless).is_empty());
}

#[cfg(feature = "gzip")]
#[test]
fn a_compressed_export_reads_alike() {
    assert_eq!(ranges(&open(crate::support::gzip(edited("")))), ranges(&edge()));
}

#[test]
fn links_hold_when_their_times_tie() {
    // A call and its first submit open at once; then a worker runs two tasks back to back, the
    // first of which takes no time.
    let trace = open(edited(
        "DELETE FROM NVTX_EVENTS;
         INSERT INTO NVTX_EVENTS (start, end, eventType, globalTid, text, color) VALUES
             (10, 50, 59, 1, 'main', NULL), (10, 40, 59, 1, 'read', 1), (10, 15, 59, 1, 'open', NULL),
             (5, 20, 59, 2, 'idle', NULL), (20, 20, 59, 2, 'first', 1), (20, 30, 59, 2, 'second', 1);
         INSERT INTO NVTX_EVENTS (start, eventType, globalTid, domainId, text, uint64Value) VALUES
             (0, 75, 1, 1, 'nvtx.links', NULL), (10, 34, 1, 1, 'call', 1),
             (10, 34, 1, 1, 'submit', (1 << 32) + 1), (16, 34, 1, 1, 'submit', (1 << 32) + 2),
             (20, 34, 2, 1, 'enter', (1 << 32) + 1), (20, 34, 2, 1, 'exit', (1 << 32) + 1),
             (20, 34, 2, 1, 'enter', (1 << 32) + 2), (30, 34, 2, 1, 'exit', (1 << 32) + 2)",
    ));
    assert_eq!(
        ranges(&trace),
        [
            ":idle 5..20",
            ":main 10..50",
            ":read 10..40 in main",
            ":open 10..15 in read",
            ":first 20..20 in read",
            ":second 20..30 in read"
        ]
    );
    let call = trace.calls().next().unwrap();
    let tasks =
        call.tasks().map(|task| (task.range().unwrap().name(), task.wait().unwrap().as_nanos()));
    assert_eq!(
        (call.name(), tasks.collect::<Vec<_>>()),
        ("read", vec![("first", 10), ("second", 4)])
    );
}

#[test]
fn a_run_mark_is_a_task_for_as_long_as_the_range_after_it() {
    // No range follows the third.
    let trace = open(edited(
        "DELETE FROM NVTX_EVENTS;
         INSERT INTO NVTX_EVENTS (start, end, eventType, globalTid, text, color) VALUES
             (10, 90, 59, 1, 'read', 1), (22, 40, 59, 2, 'first', 1), (30, 35, 59, 2, 'stolen', 1),
             (45, 50, 59, 2, 'idle', NULL), (70, 80, 59, 2, 'later', NULL);
         INSERT INTO NVTX_EVENTS (start, eventType, globalTid, domainId, text, uint64Value) VALUES
             (0, 75, 1, 1, 'nvtx.links', NULL), (11, 34, 1, 1, 'call', 1),
             (12, 34, 1, 1, 'submit', (1 << 32) + 1), (13, 34, 1, 1, 'submit', (1 << 32) + 2),
             (20, 34, 2, 1, 'run', (1 << 32) + 1), (30, 34, 2, 1, 'run', (1 << 32) + 2),
             (55, 34, 2, 1, 'run', (1 << 32) + 3), (60, 34, 2, 1, 'submit', (1 << 32) + 4)",
    ));
    assert_eq!(
        ranges(&trace),
        [
            ":read 10..90",
            ":first 22..40 in read",
            ":stolen 30..35 in read",
            ":idle 45..50",
            ":later 70..80"
        ]
    );
    let call = trace.calls().next().unwrap();
    let tasks = call.tasks().map(|task| {
        (
            task.range().unwrap().name(),
            [task.wait(), task.end()].map(|time| time.unwrap().as_nanos()),
        )
    });
    assert_eq!(tasks.collect::<Vec<_>>(), [("first", [10, 40]), ("stolen", [17, 35])]);
}

#[test]
fn a_filter_of_domains_is_reported_if_it_left_link_marks() {
    let filter =
        "INSERT INTO META_DATA_CAPTURE VALUES ('NVTX_OPTIONS:NVTX_DOMAIN_FILTER_STRING', 'io');";
    let table = "CREATE TABLE IF NOT EXISTS META_DATA_CAPTURE (name, value);";
    let links = "INSERT INTO NVTX_EVENTS (start, eventType, globalTid, domainId, text, uint64Value)
        VALUES (0, 75, 1, 99, 'nvtx.links', NULL), (11, 34, 1, 99, 'call', 1);";
    let is_reported = |sql: &[&str]| {
        open(edited(&sql.concat())).warnings().any(|line| line.contains("left out some domains"))
    };
    assert!(is_reported(&[table, filter, links]));
    assert!(!is_reported(&[table, filter]) && !is_reported(&[links]));
}

#[test]
fn a_table_that_is_read_in_parts_reads_as_one() {
    // Rowids far apart make for several parts, which divide the domains, names and range ids.
    let changes = "UPDATE NVTX_EVENTS SET eventType = 99 WHERE text IN ('mark A', 'a,b');
                   UPDATE NVTX_EVENTS SET eventType = 60 WHERE text = 'styled';";
    let whole = open(edited(changes));
    let in_parts = open(edited(&format!("{changes} UPDATE NVTX_EVENTS SET rowid = rowid * 1000")));
    assert_eq!(in_parts.events().collect::<Vec<_>>(), whole.events().collect::<Vec<_>>());
    assert_eq!(warnings(&in_parts), ["skipped 2 events of other kinds, such as eventType 99"]);
}

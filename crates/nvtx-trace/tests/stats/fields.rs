//! Fields, outcomes, sites and counters.

use std::panic::{AssertUnwindSafe, catch_unwind};

use nvtx_protocol::link::{DOMAIN, Id, Link};
use nvtx_trace::{Attributes, EventKind, Outcome, Payload, Range, RangeKind, Trace, stats};

use crate::script::{job, ns, script};

fn fields(range: Range<'_>) -> String {
    Vec::from_iter(range.fields().map(|(name, value)| format!("{name}={value}"))).join(" ")
}

fn failure(assertion: impl FnOnce()) -> String {
    let message = catch_unwind(AssertUnwindSafe(assertion)).unwrap_err();
    message.downcast::<String>().unwrap().lines().next().unwrap().to_owned()
}

fn read() -> Trace {
    let mut script = script();
    script.field(0, "offset", 4096u64).field(0, "file", "a b.txt").field(0, "ratio", 0.1f32);
    script.field(0, "cached", false).field(0, "gone", -1).push_with(0, "read", Payload::I32(-7));
    script.field(9, "cached", true).event(9, EventKind::Field { name: "gone", value: None });
    script.field(9, "outcome", "error").pop(9).range("plain", 10, 11);
    for (time, value) in [(30, 1u64), (20, 3), (25, 2)] {
        script.event(
            time,
            EventKind::Sample { domain: "app", name: "queued", unit: "jobs", value: value.into() },
        );
    }
    script.trace()
}

#[test]
fn fields_keep_their_types_and_late_values_replace_them() {
    let trace = read();
    let read = trace.range("read");
    assert_eq!(fields(read), "offset=4096 file=a b.txt ratio=0.1 cached=true outcome=error");
    assert_eq!((read.payload(), read.outcome()), (Some(Payload::I32(-7)), Some(Outcome::Error)));
    assert_eq!(read.field("offset").unwrap().as_u64(), Some(4096));
    assert!(read.field("offset").unwrap() == 4096 && read.field("offset").unwrap() != "4096");
    let tree = "read [app] payload=-7 offset=4096 file=\"a b.txt\" ratio=0.1 cached=true outcome=error\nplain [app]";
    assert_eq!(trace.tree(), tree);
}

#[test]
fn assertions_pass_and_say_what_they_found() {
    let trace = read();
    trace.assert_field("read", "ratio", 0.1);
    trace.assert_field("read", "file", "a b.txt");
    trace.assert_outcome("read", Outcome::Error);
    trace.assert_outcome("plain", None);
    trace.assert_counter("queued", [3, 2, 1]);
    assert_eq!(trace.counter("queued").unit(), "jobs");
    assert_eq!(
        [
            failure(|| trace.assert_field("read", "offset", "4096")),
            failure(|| trace.assert_field("plain", "offset", 1)),
            failure(|| trace.assert_outcome("read", None)),
            failure(|| trace.assert_counter("queued", [3, 2])),
            failure(|| _ = trace.counter("queue")),
        ],
        [
            r#"expected every "read" to have offset = "4096", but one has 4096"#,
            r#"expected every "plain" to have offset = 1, but one has only the fields []"#,
            r#"expected every "read" to have no outcome, but one has the outcome error"#,
            r#"expected "queued" to be [3, 2], but it was [3, 2, 1]"#,
            r#"expected 1 counter named "queue", but found 0 among ["queued"]"#,
        ]
    );
}

#[test]
fn late_values_find_their_range_whichever_thread_is_read_first() {
    let mut script = script();
    script.on(1).field(0, "nvtx.key", 7u64).field(0, "state", "new").push(0, "keyed");
    script.start(1, "moved", 3).field(1, "size", 2).mark(1, DOMAIN, "opened");
    script.field(30, "state", "last").field(30, "nvtx.key", 7u64).mark(30, DOMAIN, "record");
    script.field(40, "payload", 5u64).mark(40, DOMAIN, "closing").pop(40);
    script
        .on(2)
        .field(20, "state", "earlier")
        .field(20, "nvtx.key", 7u64)
        .mark(20, DOMAIN, "record");
    script.field(50, "outcome", "cancelled").mark(50, DOMAIN, "closing").end(50, 3);
    let expected = "keyed [app] payload=5 state=last\n  moved size=2 outcome=cancelled";
    assert_eq!(script.by_thread().tree(), expected);
    assert_eq!(script.trace().tree(), expected);
}

#[test]
fn a_future_has_one_name_and_one_outcome_over_all_its_polls() {
    let future = job(1, 1).with(Id::FUTURE);
    let mut name = Attributes::new(DOMAIN, "name chunk 3");
    (name.category, name.payload) = (1, Some(future.0.into()));
    let mut script = script();
    script.call(0, "read", 1).submit(1, future).event(1, EventKind::Mark(name)).pop(2);
    for start in [10, 20] {
        script.link(start, Link::Enter, future.0).push(start, "chunk {i}").exit(start + 5, future);
    }
    script.field(30, "outcome", "cancelled").field(30, "nvtx.id", future.0).link(
        30,
        Link::Record,
        0,
    );
    let trace = script.link(30, Link::Done, future.0).trace();
    assert_eq!(trace.tree(), "read [app] call 1\n  chunk 3 outcome=cancelled");
    let report = stats::ranges(&trace);
    let row = report.named("chunk {i}").unwrap();
    assert_eq!((row.durations.count(), row.cancelled, row.errors), (2, 1, 0));
}

#[test]
fn a_row_is_a_site_and_the_tree_does_not_repeat_what_names_show() {
    let mut script = script();
    for (time, template, name, field) in [
        (0, "index {path:?}", "index \"a\"", "path"),
        (10, "index {path:?}", "index \"b\"", "path"),
        (20, "serve", "serve{id=1}", "id"),
        (30, "{{path}} {other}", "{path} 1", "path"),
    ] {
        script.field(time, "nvtx.template", template).field(time, "nvtx.file", "src/a.rs");
        script.field(time, "nvtx.line", 12).field(time, field, 1).range(name, time, time + 5);
    }
    let trace = script.trace();
    assert_eq!(
        trace.tree(),
        "index \"a\" [app]\nindex \"b\" [app]\nserve{id=1} [app]\n{path} 1 [app] path=1"
    );
    let serve = trace.range("serve{id=1}");
    assert_eq!(
        (serve.template(), serve.file(), serve.line()),
        (Some("serve"), Some("src/a.rs"), Some(12))
    );
    assert_eq!(fields(serve), "id=1");
    assert_eq!(stats::ranges(&trace).named("index {path:?}").unwrap().durations.count(), 2);
    assert_eq!(
        (stats::ranges(&trace).rows().len(), stats::ranges_by_exact_name(&trace).rows().len()),
        (3, 4)
    );
}

#[test]
fn deferred_ranges_nest_by_their_own_times() {
    let mut script = script();
    script.on(1).push(0, "live");
    for (name, kind, start, end) in [
        ("inner", Some(RangeKind::PushPop), 20, 30),
        ("tick", None, 25, 25),
        ("outer", Some(RangeKind::PushPop), 10, 50),
    ] {
        let attributes = Attributes::new("app", name);
        script
            .field(90, "end", end)
            .event(90, EventKind::Deferred { attributes, tid: 1, kind, start, end });
    }
    let trace = script.pop(100).trace();
    assert_eq!(trace.tree(), "live [app]\nouter [app] end=50\n  inner end=30\n    • tick end=25");
    assert_eq!(trace.range("outer").exclusive(), Some(ns(30)));
}

#[test]
fn assert_inside_is_quick_100_000_deep() {
    let mut script = script();
    script.push(0, "root");
    (1..100_000).for_each(|time| _ = script.push(time, "deep"));
    script.trace().assert_inside("deep", "root");
}

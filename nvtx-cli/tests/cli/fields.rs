//! `report` and `diff` by site and by field, and the reports of marks and counters.

use nvtx_trace::{Attributes, Event, EventKind, ThreadId, Trace, Value};
use serde_json::json;

use crate::support::{Sandbox, columns, trace_of};

type Fields<'a> = Vec<(&'a str, Value<&'a str>)>;

/// Ranges named `read`, one after another, each with its duration and fields.
fn reads<'a>(ranges: impl IntoIterator<Item = (u64, Fields<'a>)>) -> Trace {
    let (mut events, mut time) = (Vec::new(), 0);
    let mut add = |time, kind| events.push(Event::new(time, ThreadId { pid: 1, tid: 7 }, kind));
    add(0, EventKind::NameThread { tid: 7, name: "io" });
    add(0, EventKind::Process { name: "app", host: "", rank: Some(3), wall_clock: None });
    for (duration, fields) in ranges {
        fields
            .into_iter()
            .for_each(|(name, value)| add(time, EventKind::Field { name, value: Some(value) }));
        add(time, EventKind::Push(Attributes::new("", "read")));
        time += duration;
        add(time, EventKind::Pop { domain: "" });
    }
    events.into_iter().collect()
}

fn files(slow: u64) -> Trace {
    let read = |duration, file: &'static str, cached: bool, size: u64| {
        (duration, vec![("file", file.into()), ("cached", cached.into()), ("size", size.into())])
    };
    let mut failed = read(8, "=b", false, 10);
    failed.1.push(("outcome", "error".into()));
    reads([
        read(1, "a", true, 9),
        read(slow, "a", false, 100),
        read(4, "=b", false, 2),
        failed,
        (16, vec![]),
    ])
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.save("run", &files(2));
    sandbox
}

#[test]
fn where_compares_by_the_fields_type() {
    let sandbox = sandbox();
    // Each range's duration is a bit of the total.
    for (condition, total) in [
        ("cached = false", 14),
        ("cached!=false", 1),
        ("size >= 10", 10),
        ("size < 9.5", 5),
        ("size == big", 0),
        ("file = '=b'", 12),
        ("file ~ ^a", 3),
        ("size !~ 0$", 5),
        ("outcome = error", 8),
        ("outcome != error", 23),
        ("thread = io", 31),
        ("thread = 7", 31),
        ("rank > 3", 0),
        ("rank = 3", 31),
        ("payload > 0", 0),
    ] {
        let rows = columns(
            &sandbox,
            &["report", "run", "--where", condition],
            "ranges",
            &["inclusive_ns"],
        );
        assert_eq!(rows[0][0].as_u64().unwrap_or(0), total, "{condition}");
    }
    let both = ["report", "run", "--where", "cached = false", "--where", "file = a"];
    assert_eq!(columns(&sandbox, &both, "ranges", &["inclusive_ns"]), json!([[2]]));
    let busy = ["report", "run", "--kind", "threads", "--where", "file = a"];
    assert_eq!(columns(&sandbox, &busy, "threads", &["busy_ns"]), json!([[3]]));
}

#[test]
fn group_by_splits_rows_and_errors_are_counted() {
    let sandbox = sandbox();
    let by = |field| {
        columns(
            &sandbox,
            &["report", "run", "--group-by", field],
            "ranges",
            &[field, "count", "errors"],
        )
    };
    assert_eq!(by("file"), json!([[null, 1, 0], ["=b", 2, 1], ["a", 2, 0]]));
    assert_eq!(by("cached"), json!([[null, 1, 0], [false, 3, 1], [true, 1, 0]]));
    assert_eq!(by("rank"), json!([[3, 5, 1]]));
    assert!(
        sandbox
            .run(&["report", "run", "--group-by", "file", "--format", "csv"])
            .ok()
            .contains(",'=b,")
    );
    assert!(sandbox.run(&["report", "run"]).ok().contains("Errors"));
    assert!(!sandbox.run(&["report", "run", "--where", "file = a"]).ok().contains("Errors"));
}

#[test]
fn many_numbers_over_all_files_go_into_buckets() {
    let sandbox = Sandbox::new();
    for (name, numbers) in [("low", -3..17), ("high", 17..37)] {
        sandbox.save(name, &reads(numbers.map(|number: i64| (1, vec![("count", number.into())]))));
    }
    let by = |files: &[&str]| {
        columns(
            &sandbox,
            &[&["report", "--group-by", "count"], files].concat(),
            "ranges",
            &["field_count", "count"],
        )
    };
    assert_eq!(by(&["low"]).as_array().unwrap().len(), 20);
    let expected = json!([
        ["[16, 32)", 16],
        ["[8, 16)", 8],
        ["[32, 64)", 5],
        ["[4, 8)", 4],
        ["(-4, -2]", 2],
        ["[2, 4)", 2],
        ["(-2, -1]", 1],
        [0, 1],
        ["[1, 2)", 1]
    ]);
    assert_eq!(by(&["low", "high"]), expected);
}

#[test]
fn a_wrong_field_or_condition_is_explained() {
    let sandbox = sandbox();
    for flags in [["--where", "cachd = 1"], ["--group-by", "cachd"]] {
        for command in [&["report", "run"][..], &["diff", "run", "run"]] {
            let message = sandbox.run(&[command, &flags].concat()).fails(2);
            let known =
                "`cachd`; the known fields are cached, file, outcome, payload, rank, size, thread";
            assert!(message.contains(known), "{message}");
        }
    }
    for condition in ["cached", "= 1", "size =", "size => 1", "size ! 1"] {
        assert!(
            sandbox
                .run(&["report", "run", "--where", condition])
                .fails(2)
                .contains("FIELD OP VALUE,")
        );
    }
    sandbox.run(&["report", "run", "--kind", "threads", "--group-by", "file"]).fails(2);
}

#[test]
fn diff_names_the_group_that_got_slower() {
    let sandbox = sandbox();
    sandbox.save("new", &files(3));
    let gate = ["diff", "run", "new", "--fail-over", "10%", "--floor", "0"];
    sandbox.run(&gate).ok();
    let message = sandbox.run(&[&gate[..], &["--group-by", "file"]].concat()).fails(1);
    assert!(message.contains("read (file = a): inclusive time 3 ns -> 4 ns"), "{message}");
    sandbox.run(&[&gate[..], &["--where", "size > 50"]].concat()).fails(1);
}

#[test]
fn a_row_is_a_site_unless_exact_names_are_asked_for() {
    let sandbox = Sandbox::new();
    let names = [
        "aten::add, op_id = 1",
        "aten::add, seq = 4, op_id = 2",
        "ProfilerStep#7",
        "ProfilerStep#8",
        "layer 3",
        "layer 4",
    ];
    sandbox.save(
        "run",
        &trace_of(&Vec::from_iter((0..).zip(names).map(|(at, name)| (name, 2 * at, 2 * at + 1)))),
    );
    let rows = |flags: &[&str]| {
        columns(&sandbox, &[&["report", "run"], flags].concat(), "ranges", &["name", "count"])
    };
    assert_eq!(
        rows(&[]),
        json!([["ProfilerStep#{n}", 2], ["aten::add", 2], ["layer 3", 1], ["layer 4", 1]])
    );
    assert_eq!(rows(&["--filter", "add$"]), json!([["aten::add", 2]]));
    assert_eq!(rows(&["--filter", "#8"]), json!([["ProfilerStep#{n}", 1]]));
    assert_eq!(rows(&["--exact-names"]).as_array().unwrap().len(), 6);
    let sum = columns(&sandbox, &["report", "run", "--kind", "nvtx_sum"], "nvtx_sum", &["Range"]);
    assert_eq!(sum.as_array().unwrap().len(), 6);
}

#[test]
fn marks_and_counters_have_reports() {
    let sample = |value: i64| EventKind::Sample {
        domain: "app",
        name: "queued",
        unit: "jobs",
        value: value.into(),
    };
    let mark = |name| EventKind::Mark(Attributes::new("app", name));
    let late = EventKind::Field { name: "late", value: Some(true.into()) };
    let events = [
        (10, mark("tick")),
        (10, sample(8)),
        (20, sample(-1)),
        (30, mark("done")),
        (50, late),
        (50, mark("tick")),
        (50, sample(2)),
    ];
    let sandbox = Sandbox::new();
    sandbox.save(
        "run",
        &events
            .into_iter()
            .map(|(time, kind)| Event::new(time, ThreadId::default(), kind))
            .collect(),
    );
    let report = |kind, flags: &[&str], names: &[&str]| {
        columns(&sandbox, &[&["report", "run", "--kind", kind], flags].concat(), kind, names)
    };

    let of_marks = ["name", "count", "first_ns", "last_ns"];
    assert_eq!(report("marks", &[], &of_marks), json!([["tick", 2, 0, 40], ["done", 1, 20, 20]]));
    assert_eq!(
        report("marks", &["--where", "late = true"], &of_marks),
        json!([["tick", 1, 40, 40]])
    );
    let of_counters = ["name", "unit", "samples", "min", "mean", "mean_over_time", "max", "last"];
    assert_eq!(
        report("counters", &[], &of_counters),
        json!([["queued", "jobs", 3, -1, 3, 1.25, 8, 2]])
    );
    assert_eq!(report("counters", &["--to", "10ns"], &["samples", "last"]), json!([[2, -1]]));
}

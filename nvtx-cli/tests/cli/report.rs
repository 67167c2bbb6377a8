use nvtx_trace::{Attributes, Event, EventKind, Payload, ThreadId, Trace};
use serde_json::{Value, json};

use crate::support::{Sandbox, fixture, trace_of};

const MS: u64 = 1_000_000;

fn with_trace(trace: &Trace) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.save("run.ndjson", trace);
    sandbox
}

fn nested() -> Sandbox {
    with_trace(&trace_of(&[
        ("main", 0, 100 * MS),
        ("parse", MS, 11 * MS),
        ("parse", 20 * MS, 40 * MS),
        ("日本語", 50 * MS, 90 * MS),
    ]))
}

/// One call of 100 ns, with three tasks on two workers, and a second call with none.
fn calls() -> Sandbox {
    let mut events = Vec::new();
    let mut add = |time, tid, kind| events.push(Event::new(time, ThreadId { pid: 1, tid }, kind));
    let with = |domain, name, payload| {
        let mut attributes = Attributes::new(domain, name);
        attributes.payload = Some(Payload::U64(payload));
        attributes
    };
    let link = |name, value| EventKind::Mark(with("nvtx.links", name, value));
    for (index, start, end) in [(1, 0, 20), (2, 150, 200)] {
        add(start, 1, EventKind::Push(with("app", "read", 1500)));
        add(start, 1, link("call", index));
        add(end, 1, EventKind::Pop { domain: "app" });
    }
    for (serial, tid, start, end) in [(1, 2, 10, 50), (2, 3, 12, 72), (3, 2, 50, 100)] {
        let id = 1 << 32 | serial;
        add(serial, 1, link("submit", id));
        add(start, tid, link("enter", id));
        add(start, tid, EventKind::Push(with("app", "task", 1)));
        add(end, tid, EventKind::Pop { domain: "app" });
        add(end, tid, link("exit", id));
    }
    for (tid, name) in [(1, "main"), (2, "worker-0"), (3, "worker-1")] {
        add(0, tid, EventKind::NameThread { tid, name });
    }
    with_trace(&events.into_iter().collect())
}

fn report(sandbox: &Sandbox, flags: &str) -> String {
    let args: Vec<&str> =
        ["report", "run.ndjson"].into_iter().chain(flags.split_whitespace()).collect();
    sandbox.run(&args).ok()
}

fn as_json(sandbox: &Sandbox, flags: &str) -> Value {
    serde_json::from_str(&report(sandbox, &format!("{flags} --format json"))).unwrap()
}

/// One member of each row of a table.
fn column(sandbox: &Sandbox, flags: &str, table: &str, key: &str) -> Value {
    as_json(sandbox, flags)[table].as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

fn records(csv: &str) -> Vec<Vec<String>> {
    let records = csv::Reader::from_reader(csv.as_bytes()).into_records();
    records.map(|record| record.unwrap().iter().map(str::to_owned).collect()).collect()
}

#[test]
fn the_table_is_aligned_and_has_units() {
    let expected = "\
Range   Count  Inclusive  Exclusive  Share           Mean   Median      p99      Max
main        1     100 ms    30.0 ms  30.0%  ███    100 ms   100 ms   100 ms   100 ms
日本語      1    40.0 ms    40.0 ms  40.0%  ████  40.0 ms  40.0 ms  40.0 ms  40.0 ms
parse       2    30.0 ms    30.0 ms  30.0%  ███   15.0 ms  15.0 ms  20.0 ms  20.0 ms
";
    assert_eq!(report(&nested(), ""), expected);
    assert!(report(&nested(), "--top 1").ends_with("100 ms\n… and 2 more\n"));
}

#[test]
fn a_long_name_is_kept_whole_on_a_line_of_its_own() {
    let long = "x".repeat(70);
    let table = report(&with_trace(&trace_of(&[(&long, 0, 9), ("short", 10, 11)])), "");
    let lines: Vec<&str> = table.lines().collect();
    assert_eq!(
        (lines[1], &lines[2][..12], &lines[3][..12]),
        (&*long, "           1", "short      1")
    );
}

#[test]
fn csv_is_exact() {
    let expected = "\
domain,name,kind,count,inclusive_ns,exclusive_ns,mean_ns,median_ns,p99_ns,max_ns,min_ns,unclosed,\
errors,panics,cancelled,cut_short,stolen_ns,cpu_ns,preempted_ns,gpu_ns,kernels,backward_gpu_ns,\
source_file,source_line
,parse,PushPop,2,30000000,30000000,15000000,15000000,20000000,20000000,10000000,0,0,0,0,0,0,,,,,,,
";
    assert_eq!(report(&nested(), "--format csv --sort count -n 1"), expected);
}

#[test]
fn a_call_after_many_plain_ranges_is_reported_with_all_of_them() {
    let plain = trace_of(&Vec::from_iter((0..100).map(|at| ("plain", 2 * at, 2 * at + 1))));
    let with_calls = Trace::open(calls().path("run.ndjson")).unwrap();
    let later =
        with_calls.events().map(|event| Event::new(event.time + 200, event.thread, event.kind));
    let sandbox = with_trace(&plain.events().chain(later).collect());
    assert_eq!(column(&sandbox, "--sort count", "ranges", "count"), json!([100, 3, 2]));
}

#[test]
fn rows_are_sorted_and_filtered() {
    let (nested, calls) = (nested(), calls());
    let names = |flags| column(&nested, flags, "ranges", "name");
    assert_eq!(names("--sort exclusive"), json!(["日本語", "main", "parse"]));
    assert_eq!(names("--sort name"), json!(["main", "parse", "日本語"]));
    assert_eq!(names("--filter a --exclude ^m"), json!(["parse"]));
    assert_eq!(names("--domain app"), json!([]));
    assert_eq!(
        column(&nested, "--from 20ms --to 0.089s", "ranges", "inclusive_ns"),
        json!([20 * MS])
    );
    assert_eq!(column(&calls, "--thread worker --domain app", "ranges", "count"), json!([3]));
    assert_eq!(column(&calls, "--thread 3 --thread ^main", "ranges", "count"), json!([2, 1]));
    let warning = nested.run(&["report", "run.ndjson", "--filter", "none"]).stderr;
    assert_eq!(warning, "warning: the filters leave no closed range\n");
    let warning = nested.run(&["report", "run.ndjson", "--filter", "app:parse"]).stderr;
    assert!(warning.ends_with("; --filter sees only the name, and --domain the rest\n"));
    let refusal = nested.run(&["report", "run.ndjson", "--top", "0"]).fails(2);
    assert!(refusal.contains("expected a whole number of at least 1"), "{refusal}");
}

#[test]
fn several_files_are_pooled_with_an_exact_median() {
    let sandbox = with_trace(&trace_of(&[("a", 0, 1), ("a", 10, 12)]));
    sandbox.save("more é/b.ndjson", &trace_of(&[("a", 0, 90)]));
    let csv = sandbox.run(&["report", "run.ndjson", "more é", "--format", "csv"]).ok();
    assert_eq!(records(&csv)[0][3..8], ["3", "93", "93", "31", "2"]);
}

#[test]
fn payloads_have_a_sum_and_a_rate() {
    assert_eq!(column(&calls(), "--payloads", "ranges", "payload_sum"), json!([null, 3000]));
    assert!(report(&calls(), "--payloads").ends_with("3.00 k  42.9 G/s\n"));
}

#[test]
fn calls_are_summed_up_and_the_slowest_listed() {
    let expected = "\
Call  Count   Total  Median     p99     Max  Tasks  Threads  Mean wait  Max wait  Parallelism  Peak
read      2  150 ns   75 ns  100 ns  100 ns      3        2      22 ns     47 ns         1.0×     2

Slowest calls:
Call  Index   Start  Duration  Tasks  Threads  Max wait  Parallelism  Peak  Last task  On        Waited    Ran  Payload
read      1    0 ns    100 ns      3        2     47 ns         1.5×     2  task       worker-0   47 ns  50 ns     1500
read      2  150 ns     50 ns      0        0         -         0.0×     0  -          -              -      -     1500

Critical path of the slowest:
Step   Range  On        After  Duration  Share
run    read   main       0 ns      3 ns   3.0%  ▎
queue  task   worker-0   3 ns     47 ns  47.0%  ████▊
run    task   worker-0  50 ns     50 ns  50.0%  █████
";
    let sandbox = calls();
    assert_eq!(report(&sandbox, "--kind calls"), expected);
    assert_eq!(column(&sandbox, "--kind calls --from 1ns", "slowest", "index"), json!([2]));
    let list = records(&report(&sandbox, "--kind calls --slowest 1 --format csv"));
    assert_eq!(
        list.iter().map(|row| row.join(" ")).collect::<Vec<_>>(),
        ["run.ndjson app read 1 0 100 3 2 22 47 1.5 2 task worker-0 47 50 0  1500      "]
    );
}

#[test]
fn threads_are_busy_or_idle_within_the_window() {
    let sandbox = calls();
    let figures =
        |flags: &str, key| column(&sandbox, &format!("--kind threads {flags}"), "threads", key);
    assert_eq!(figures("", "busy_ns"), json!([70, 90, 60]));
    assert_eq!(figures("", "idle_ns"), json!([130, 110, 140]));
    assert_eq!(figures("--sort busy", "name"), json!(["worker-0", "main", "worker-1"]));
    assert_eq!(figures("--from 40ns --to 80ns", "busy_percent"), json!([0, 100, 80]));
    assert_eq!(figures("--filter task --thread main", "busy_ns"), json!([0]));
    assert_eq!(figures("--from 1s", "idle_ns"), json!([0, 0, 0]));
}

#[test]
fn a_window_counts_from_the_first_range_whatever_the_file_s_clock() {
    let (sandbox, boot) = (Sandbox::new(), 7_300_000_000 * MS);
    let ranges = [("early", boot, boot + 5 * MS), ("late", boot + 10 * MS, boot + 30 * MS)];
    sandbox.save("run.ndjson", &trace_of(&ranges));
    assert_eq!(column(&sandbox, "--to 5ms", "ranges", "name"), json!(["early"]));
    assert_eq!(column(&sandbox, "--from 10ms", "ranges", "name"), json!(["late"]));
    assert_eq!(column(&sandbox, "--kind threads --to 12ms", "threads", "busy_ns"), json!([7 * MS]));
    let gate = sandbox.run(&["diff", "run.ndjson", "run.ndjson", "--to=1s", "--fail-over=1%"]);
    assert!(gate.stderr.contains("a slower run fits less in it"), "{gate:?}");
}

#[test]
fn a_hang_is_named_only_if_it_began_before_the_window_ended() {
    let sandbox = Sandbox::new();
    let trace = trace_of(&[("first", 0, 10), ("stuck", 20, 30)]);
    sandbox.save("run.ndjson", &trace.events().take(3).collect());
    let is_named = |window| {
        sandbox.run(&["report", "run.ndjson", "--kind=threads", window]).stderr.contains("stuck")
    };
    assert!(!is_named("--to=15ns"));
    assert!(is_named("--to=25ns") && is_named("--from=25ns"));
}

#[test]
fn the_range_that_a_thread_hung_in_is_named() {
    let sandbox = Sandbox::new();
    sandbox.save("run.ndjson", &trace_of(&[("stuck", 0, 9)]).events().take(1).collect());
    let warnings = sandbox.run(&["report", "run.ndjson", "--kind=threads"]).stderr;
    assert!(warnings.ends_with("left out 1 unclosed range: stuck on thread 1\n"), "{warnings}");
    for filter in ["--thread=2", "--exclude=stuck"] {
        assert!(
            !sandbox
                .run(&["report", "run.ndjson", "--kind=threads", filter])
                .stderr
                .contains("stuck")
        );
    }
}

#[test]
fn nvtx_sum_has_the_figures_of_nsight_systems() {
    let run = Sandbox::new().run(&[
        "report",
        &fixture("nsys/edge.sqlite"),
        "--kind",
        "nvtx_sum",
        "--format",
        "csv",
    ]);
    let theirs = std::fs::read_to_string(fixture("nsys/edge.nvtx_sum.csv")).unwrap();
    assert_eq!(run.stdout.lines().next(), theirs.lines().next());
    // Their share of the time counts the unclosed ranges.
    let without_share =
        |rows: Vec<Vec<String>>| rows.iter().map(|row| row[1..].join(",")).collect::<Vec<_>>();
    let closed = records(&theirs).into_iter().filter(|row| !row[9].starts_with(":never"));
    assert_eq!(without_share(records(&run.stdout)), without_share(closed.collect()));
    assert!(
        run.stdout.contains("\n13.5,2390011,") && run.stdout.contains(r#"":say ""hi"" 'there'""#)
    );
    for name in ["never ended", "never popped"] {
        assert!(run.stderr.contains(&format!("left out 1 unclosed range: {name}\n")), "{run:?}");
    }
}

#[test]
fn names_stay_text_in_every_format() {
    let names = ["=cmd|' /C calc'!A0", "\u{1b}[2J\n", "<img src=x>*a*_b_ c_d|[e](f)", "@all #1"];
    let ranges: Vec<_> =
        names.iter().zip(0..).map(|(&name, at)| (name, at * 10, at * 9 + 9)).collect();
    let sandbox = with_trace(&trace_of(&ranges));
    assert_eq!(column(&sandbox, "", "ranges", "name"), json!(names));
    let csv = records(&report(&sandbox, "--format csv"));
    assert_eq!([&csv[0][1], &csv[1][1]], ["'=cmd|' /C calc'!A0", names[1]]);
    assert!(report(&sandbox, "").contains("\n\\u{1b}[2J\\n "));
    let markdown = report(&sandbox, "--format markdown");
    assert!(markdown.contains(r"| &lt;img src=x>\*a\*\_b\_ c_d\|\[e\](f) | 1 |"), "{markdown}");
    assert!(markdown.contains("| ` @all #1 ` | 1 |"), "{markdown}");
}

#[test]
fn wrong_usage_says_what_is_right() {
    let sandbox = nested();
    for (flags, hint) in [
        (["--kind=threads", "--sort=p99"], "one of busy, idle, count, name"),
        (["--kind=calls", "--payloads"], "needs --kind ranges"),
        (["--slowest", "3"], "needs --kind calls"),
        (["--from", "3"], "such as 1.5s"),
        (["--from=2s", "--to=1s"], "--to is before --from"),
        (["--filter", "("], "unclosed group"),
    ] {
        let error = sandbox.run(&[&["report", "run.ndjson"], &flags[..]].concat()).fails(2);
        assert!(error.contains(hint), "{error}");
    }
}

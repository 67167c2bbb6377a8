use nvtx_trace::{Event, EventKind, ThreadId};
use serde_json::{Value, json};

use crate::support::{Run, Sandbox, fixture, gzip, trace_of};

const MS: u64 = 1_000_000;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    let save = |file, read: u64, write: u64, third| {
        let ranges =
            [("read", 0, read), ("write", 50, 50 + write), (third, 90, 91), ("same", 95, 96)];
        sandbox
            .save(file, &trace_of(&ranges.map(|(name, start, end)| (name, start * MS, end * MS))));
    };
    save("base", 10, 30, "old");
    save("new", 15, 20, "young");
    for (file, read) in
        [("a/1", 10), ("a/2", 11), ("a/3", 9), ("b/1", 10), ("b/2", 40), ("b/3", 11)]
    {
        save(file, read, 30, "old");
    }
    sandbox
}

fn diff(sandbox: &Sandbox, line: &str) -> Run {
    sandbox.run(&["diff"].into_iter().chain(line.split(' ')).collect::<Vec<_>>())
}

#[test]
fn changes_are_ranked_and_do_not_fail_without_a_gate() {
    let expected = "\
By inclusive time: 1 worse, 1 better, 1 new, 1 gone, 1 same
Range  Status     Base      New    Change       %  Base count  New count
write  better  30.0 ms  20.0 ms  -10.0 ms  -33.3%           1          1
read   worse   10.0 ms  15.0 ms  +5.00 ms  +50.0%           1          1
old    gone    1.00 ms        -  -1.00 ms       -           1          0
young  new           -  1.00 ms  +1.00 ms       -           0          1
";
    assert_eq!(diff(&sandbox(), "base new").ok(), expected);
}

#[test]
fn csv_keeps_negative_numbers_as_numbers() {
    let csv = diff(&sandbox(), "base new --format csv --top 1").ok();
    let row = ",write,PushPop,better,30000000,20000000,-10000000,-33.333,10000000,1,1,30000000,30000000,20000000,20000000,,,,";
    assert_eq!(csv.lines().skip(1).collect::<Vec<_>>(), [row]);
}

#[test]
fn the_gate_names_a_regression_that_top_cuts_off() {
    let expected = "\
The gate failed (inclusive time +10%, floor 100 µs)
  read: inclusive time 10.0 ms -> 15.0 ms (+50.0%)
";
    assert_eq!(diff(&sandbox(), "base new --fail-over 10% --top 1").fails(1), expected);
}

#[test]
fn the_limit_the_floor_and_filters_let_a_change_pass() {
    let sandbox = sandbox();
    diff(&sandbox, "base new --fail-over 50%").ok();
    diff(&sandbox, "base new --fail-over 10% --exclude read").ok();
    let run = diff(&sandbox, "base new --fail-over 10% --floor 6ms");
    assert!(run.stderr.ends_with("; 1 range is over the limit but below the floor\n"), "{run:?}");
    run.ok();
}

#[test]
fn the_verdict_is_in_json_and_markdown_too() {
    let sandbox = sandbox();
    let run = diff(&sandbox, "base new --fail-count-over 0% --format json");
    let output: Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!(
        output["gate"],
        json!({ "passed": false, "failures": ["young: count 0 -> 1"], "undecided": [] })
    );
    assert_eq!((run.status, &output["changes"][4]["status"]), (Some(1), &json!("same")));
    let markdown = diff(&sandbox, "base new --fail-count-over 0% --format markdown").stdout;
    assert!(
        markdown.starts_with("**The gate failed (count +0%)**\n\n- young: count 0 -> 1\n\nBy ")
    );
}

#[test]
fn folders_that_scatter_too_much_are_undecided() {
    let sandbox = sandbox();
    let run = diff(&sandbox, "a b --fail-over 10%");
    let words = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    let row = "read worse (noisy) 10.0 ms 11.0 ms +1.00 ms +10.0% -99.4% to +1043.7% undecided 1 1";
    assert!(
        run.stdout.starts_with("By inclusive time, medians of 3 and 3 runs: 1 worse, 3 same\n")
    );
    assert_eq!(run.stdout.lines().skip(2).map(words).collect::<Vec<_>>(), [row]);
    assert!(run.fails(3).starts_with(
        "The gate is undecided (inclusive time +10%, floor 100 µs)\n  undecided: read: "
    ));
    diff(&sandbox, "a b --fail-over 2000%").ok();
    diff(&sandbox, "a b").ok();
}

#[test]
fn a_range_that_is_gone_fails_unless_that_is_allowed() {
    let sandbox = sandbox();
    sandbox.save(
        "less",
        &trace_of(&[("read", 0, 10 * MS), ("old", 90 * MS, 91 * MS), ("same", 95 * MS, 96 * MS)]),
    );
    let error = diff(&sandbox, "base less --fail-over 10%").fails(1);
    assert!(error.contains("write: took 30.0 ms and is gone"), "{error}");
    diff(&sandbox, "base less --fail-over 10% --allow-gone").ok();
}

#[test]
fn an_export_of_a_cut_off_or_failed_run_fails_as_the_run_does() {
    let sandbox = sandbox();
    sandbox.write("cut", sandbox.read("base") + r#"{"time":"#);
    let exit = r#"{"time":99000000,"pid":1,"tid":1,"event":"exit","status":4}"#;
    sandbox.write("failed", sandbox.read("base") + exit + "\n");
    for (run, reason) in [("cut", "is cut off"), ("failed", "exited with status 4")] {
        for format in ["ndjson", "chrome"] {
            let export = format!("{run}.{format}");
            sandbox.run(&["export", run, "--to", format, "-o", &export]).ok();
            let error = diff(&sandbox, &format!("base {export} --fail-over 10%")).fails(1);
            assert!(error.contains(&format!("{export}: new run 1 {reason}")), "{error}");
        }
    }
}

#[test]
fn cpu_time_that_was_not_recorded_is_not_taken_for_zero() {
    let error = diff(&sandbox(), "base new --by cpu --fail-over 10%").fails(1);
    assert!(error.contains("base: base run 1 has no CPU time to compare"), "{error}");
}

#[test]
fn a_trace_passes_against_itself_even_with_unclosed_ranges() {
    let file = fixture("nsys/edge.sqlite");
    let strict = ["--fail-over=0%", "--floor=0", "--fail-count-over=0%"];
    Sandbox::new().run(&[&["diff", &file, &file], &strict[..]].concat()).ok();
}

#[test]
fn a_gate_fails_on_what_it_cannot_judge_and_says_why() {
    let sandbox = sandbox();
    sandbox.save("empty", &trace_of(&[]));
    sandbox.save("other", &trace_of(&[("other", 0, 1)]));
    let read = trace_of(&[("read", 0, 1)]);
    let lost = Event::new(2, ThreadId::default(), EventKind::Lost { count: 7 });
    sandbox.save("b/lossy", &read.events().chain([lost]).collect());
    sandbox.write("cut", sandbox.read("base") + r#"{"time":"#);
    sandbox.write("cut.json", r#"{"traceEvents":[{"ph":"X","name":"read","ts":0,"dur":1},{"ph"#);
    let recording = include_bytes!("../../../crates/nvtx-trace/tests/fixtures/v1.nvtx");
    sandbox.write("cut.nvtx", &recording[..recording.len() - 1]);
    let packed = gzip(&sandbox.read("base"));
    sandbox.write("cut.gz", &packed[..packed.len() - 1]);
    for (sides, reason) in [
        ("base empty", "empty: new run 1 is empty"),
        ("empty empty", "empty: base run 1 is empty"),
        ("base new --filter=none", "is empty"),
        ("base other", "no range in common"),
        ("a b", "lossy: new run 4 lost 7 events"),
        ("base cut", "cut: new run 1 is cut off"),
        ("cut.json cut.json", "cut.json: base run 1 is cut off"),
        ("cut.nvtx cut.nvtx", "cut.nvtx: base run 1 is cut off"),
        ("base cut.gz", "cut.gz: new run 1 is cut off"),
    ] {
        let error = diff(&sandbox, &format!("{sides} --fail-over 1000%")).fails(1);
        let warning = diff(&sandbox, sides);
        assert!(error.contains(reason) && warning.stderr.contains(reason), "{error}\n{warning:?}");
        warning.ok();
    }
}

#[test]
fn a_warning_that_only_quotes_the_words_cut_off_fails_no_gate() {
    let sandbox = sandbox();
    sandbox.write(
        "later",
        sandbox.read("base") + "{\"time\":0,\"pid\":1,\"tid\":1,\"event\":\"cut off\"}\n",
    );
    let run = diff(&sandbox, "base later --fail-over 0%");
    assert!(run.stderr.contains("such as `cut off`"), "{run:?}");
    run.ok();
}

#[test]
fn a_limit_that_could_mean_two_things_is_refused() {
    let sandbox = sandbox();
    for flag in ["--fail-over=0.1", "--fail-over=NaN%", "--fail-over=-5%", "--floor=1ms"] {
        diff(&sandbox, &format!("base new {flag}")).fails(2);
    }
}

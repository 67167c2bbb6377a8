use super::{HEADER, event, manifest, summarize, with_events};
use crate::support::Sandbox;

fn sandbox() -> Sandbox {
    with_events(&[event(HEADER, "/repo/a.h", 0, 5)])
}

#[test]
fn flags_may_be_cut_short_and_the_last_one_wins() {
    let sandbox = sandbox();
    let flags = [
        "--filt=none",
        "--filt",
        "A\\.h|b",
        "-n0",
        "--to",
        "2",
        "-e",
        "-e",
        "--so",
        "max",
        "--exclusive-s=all",
    ];
    let output = summarize(&sandbox, &flags).ok();
    assert!(
        output.contains("out/top-2-regex-a-.h-b-exclusive-all-by-max.csv (1 row)\n"),
        "{output}"
    );
    assert_eq!(manifest(&sandbox)["slices"][0]["id"], "a-.h-b");
}

#[test]
fn wrong_usage_exits_with_2_and_writes_nothing() {
    let sandbox = sandbox();
    let slices = r#"[{"id":"a","title":"a","filter":"all","timing":"inclusive","sort":"max","top":1,"threshold":0}]"#;
    sandbox.write("s", slices);
    let alone = [
        "-i -e",
        "-n 0",
        "-n -1",
        "--sort=min",
        "--t=1",
        "-f (",
        "--scope-filter=*",
        "--threshold=1",
        "--slices=missing",
    ];
    let compared = ["--threshold -1", "--threshold=nan", "--output-csv=x"]
        .map(|flags| format!("--baseline-dir=t {flags}"));
    let sliced = [
        "-f=all",
        "-e",
        "-n1",
        "--sort=max",
        "--exclusive-scope=all",
        "--scope-filter=",
        "--tag=",
        "--output-csv=x",
    ]
    .map(|flag| format!("--slices=s {flag}"));
    for flags in alone.into_iter().chain(compared.iter().chain(&sliced).map(String::as_str)) {
        summarize(&sandbox, &flags.split(' ').collect::<Vec<_>>()).fails(2);
    }
    sandbox.run(&["summarize"]).fails(2);
    assert_eq!(sandbox.names(), ["s", "t"]);
}

#[test]
fn a_report_that_matches_nothing_fails_and_writes_nothing() {
    let sandbox = sandbox();
    assert!(
        summarize(&sandbox, &["--repo-root=/elsewhere"]).fails(1).contains("below the repo root")
    );
    assert_eq!(sandbox.names(), ["t"]);
}

#[test]
fn the_filters_are_listed_in_order() {
    let list = Sandbox::new().run(&["summarize", "--list"]).ok();
    assert!(list.lines().count() == 12 && list.lines().is_sorted());
    assert_eq!(list.lines().next().unwrap(), format!("all{}every timed event", " ".repeat(30)));
}

//! `nvtx gate` on real programs. Counts and endings decide these, and no time does.

use std::io::Read;
use std::os::unix::process::ExitStatusExt;

use serde_json::Value;

use super::NVTX;
use crate::support::{Run, Sandbox};

const COUNTS: &str = "--fail-count-over=0%";

fn gate(sandbox: &Sandbox, base: &str, new: &str, flags: &[&str]) -> Run {
    let args = [&["gate", "--base", base, "--new", new], flags].concat();
    sandbox.program(NVTX, &args).output().unwrap().into()
}

fn leaves_nothing(sandbox: &Sandbox) -> bool {
    !sandbox.names().iter().any(|name| name.starts_with("nvtx-gate-"))
}

#[test]
fn both_commands_run_once_a_round_until_all_is_settled() {
    let sandbox = Sandbox::with(&["count"]);
    let [base, new] = ["b", "n"].map(|side| format!("printf {side} >> order; ./count return 3"));
    let output = gate(&sandbox, &base, &new, &[COUNTS, "--format=json"]).ok();
    let output: Value = serde_json::from_str(&output).unwrap();
    assert_eq!((&output["new_runs"], &output["gate"]["passed"]), (&5.into(), &true.into()));
    let order = sandbox.read("order");
    assert!(
        order.len() == 10 && order.as_bytes().chunks(2).all(|round| round[0] != round[1]),
        "{order}"
    );
    assert!(leaves_nothing(&sandbox));
}

#[test]
fn a_regression_fails_and_diff_finds_it_again_in_the_runs_that_were_kept() {
    let sandbox = Sandbox::with(&["count"]);
    let run =
        || gate(&sandbox, "./count return 3", "./count return 4", &[COUNTS, "--keep", "100%p"]);
    let expected = "The gate failed (count +0%)\n  step: count 3 -> 4 (+33.3%)\n";
    assert_eq!(run().fails(1), expected);
    assert_eq!(sandbox.run(&["diff", "100%p/base", "100%p/new", COUNTS]).fails(1), expected);
    assert!(run().fails(1).contains("100%p/base: the folder is not empty"));
}

#[test]
fn a_command_that_fails_fails_the_gate_and_its_output_is_shown() {
    let sandbox = Sandbox::with(&["count"]);
    for (new, reason) in [
        ("./count return 3; exit 7", "| finished\n"),
        ("./count return 3; exit 7", "new run 1 ended with exit status: 7: ./count"),
        ("exec ./count segv 3", "new run 1 ended with signal: 11"),
        ("./count abort 3; true", "new run 1 was ended by signal 6"),
        ("./missing", "missing"),
        ("true", "warning: new run 1: no events, since the program never started NVTX"),
        ("true", "new run 1 is empty"),
    ] {
        let error = gate(&sandbox, "./count return 3", new, &[]).fails(1);
        assert!(error.contains(reason), "{new}: {error}");
    }
}

#[test]
fn a_budget_that_runs_out_leaves_it_undecided() {
    let sandbox = Sandbox::with(&["count"]);
    let error = gate(&sandbox, "./count return 3", "./count return 3", &["--max-runs=1"]).fails(3);
    assert!(error.starts_with("The gate is undecided (inclusive time +10%"), "{error}");
    let error = gate(&sandbox, "sleep 600", "sleep 600", &["--max-time=10ms"]).fails(3);
    assert!(error.ends_with("run 1 was stopped after 10.0 ms (--max-time)\n"), "{error}");
}

#[test]
fn a_signal_ends_the_run_and_leaves_nothing_behind() {
    let sandbox = Sandbox::new();
    sandbox.shell("mkfifo alive").ok();
    let command = "exec > alive; sleep 600 & sleep 600";
    let mut gate =
        sandbox.program(NVTX, &["gate", "--base", command, "--new", command]).spawn().unwrap();
    let mut alive = std::fs::File::open(sandbox.path("alive")).unwrap();
    sandbox.shell(&format!("kill {}", gate.id())).ok();
    assert_eq!(gate.wait().unwrap().signal(), Some(15));
    // It ends when no process has it open any more.
    assert_eq!(alive.read(&mut [0]).unwrap(), 0);
    assert!(leaves_nothing(&sandbox));
}

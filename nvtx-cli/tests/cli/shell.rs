//! What all subcommands have in common.

use crate::support::{Run, Sandbox};

#[test]
fn wrong_usage_exits_with_2() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run(&[]).fails(2).contains("Usage: nvtx"));
    assert!(sandbox.run(&["completions", "dos"]).fails(2).contains("bash"));
}

#[test]
fn completions_name_the_subcommands() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(Sandbox::new().run(&["completions", shell]).ok().contains("completions"));
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Sandbox::new().command(&["completions", "bash"]).stdout(writer).output();
    let run = Run::from(output.unwrap());
    assert_eq!((run.status, run.stderr.as_str()), (Some(0), ""));
}

//! `nvtx export`.

use crate::support::{Sandbox, fixture, trace_of};

#[test]
fn an_export_of_nsight_converts_to_each_format_with_the_same_times() {
    let (sandbox, edge) = (Sandbox::new(), fixture("nsys/edge.sqlite"));
    let direct = sandbox.run(&["export", &edge, "--to", "folded"]);
    assert_eq!(direct.stderr, format!("warning: {edge}: 2 unclosed ranges\n"));
    let direct = direct.ok();
    assert!(direct.contains("outer;recurse;recurse;recurse;recurse 175740\n"), "{direct}");
    for format in ["chrome", "ndjson"] {
        assert_eq!(sandbox.run(&["export", &edge, "--to", format, "-o", "cópy 1"]).ok(), "");
        assert_eq!(sandbox.run(&["export", "cópy 1", "--to", "folded"]).ok(), direct, "{format}");
    }
    assert!(sandbox.run(&["export", &edge, "--to", "perfetto"]).ok().contains("wide 日本語 🚀"));
}

#[test]
fn several_files_are_exported_as_one() {
    let sandbox = Sandbox::new();
    sandbox.save("a", &trace_of(&[("outer", 0, 10), ("inner", 2, 5)]));
    sandbox.save("b", &trace_of(&[("outer", 1, 101)]));
    let stacks = sandbox.run(&["export", "a", "b", "--to", "folded"]).ok();
    assert_eq!(stacks, "outer 107\nouter;inner 3\n");
}

#[test]
fn a_cut_off_file_is_exported_with_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.save("run", &trace_of(&[("whole", 0, 10)]));
    sandbox.write("run", sandbox.read("run") + "{\"time\":1");
    for format in ["perfetto", "chrome", "ndjson", "folded"] {
        let run = sandbox.run(&["export", "run", "--to", format]);
        assert_eq!(run.stderr, "warning: run: cut off in line 4; the lines before it were read\n");
        assert!(run.ok().contains("whole"));
    }
}

#[test]
fn a_damaged_file_leaves_no_output() {
    let sandbox = Sandbox::new();
    sandbox.save("run", &trace_of(&[("whole", 0, 10)]));
    sandbox.write("run", sandbox.read("run") + "\x1b[2J\n");
    sandbox.write("old", "kept");
    for format in ["perfetto", "chrome", "ndjson", "folded"] {
        for output in ["old", "new", "-"] {
            let run = sandbox.run(&["export", "run", "--to", format, "-o", output]);
            assert_eq!(run.stdout, "");
            assert_eq!(run.fails(1), "error: run: line 4: column 1: expected value\n");
        }
    }
    assert_eq!(sandbox.names(), ["old", "run"]);
    assert_eq!(sandbox.read("old"), "kept");
}

#[test]
fn a_filter_sees_the_name_of_a_reports_row() {
    let sandbox = Sandbox::new();
    sandbox.save("run", &trace_of(&[("step#7", 0, 10), ("add, op_id = 7", 20, 25)]));
    let stacks = |flag, regex| sandbox.run(&["export", "run", "--to", "folded", flag, regex]).ok();
    assert_eq!(stacks("--filter", r"^step#\{n\}$"), stacks("--exclude", "^add$"));
    assert!(stacks("--filter", "^add$").ends_with(" 5\n"));
}

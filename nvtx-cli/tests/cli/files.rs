//! The inputs and outputs that every subcommand takes, tried through `export`.

use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::fd::OwnedFd;
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::os::unix::net::UnixStream;
use std::process::{Command, Stdio};

use crate::support::{Run, Sandbox, fixture, gzip, trace_of};

const STACKS: &str = "work 10\n";

fn with_a_trace() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.save("run", &trace_of(&[("work", 0, 10)]));
    sandbox
}

fn export(sandbox: &Sandbox, input: &str, output: &str) -> Run {
    sandbox.run(&["export", input, "--to", "folded", "-o", output])
}

#[test]
fn any_format_comes_through_a_pipe() {
    let (sandbox, edge) = (with_a_trace(), fixture("nsys/edge.sqlite"));
    sandbox.run(&["export", "run", "--to", "chrome", "-o", "chrome"]).ok();
    for (file, name) in [("run", "-"), ("chrome", "/dev/stdin"), (&edge, "-")] {
        let mut command = sandbox.command(&["export", name, "--to", "folded"]);
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = piped.spawn().unwrap();
        child.stdin.take().unwrap().write_all(&fs::read(sandbox.path(file)).unwrap()).unwrap();
        let expected = export(&sandbox, file, "-").ok();
        assert_eq!(Run::from(child.wait_with_output().unwrap()).ok(), expected);

        let redirected = command.stdin(File::open(sandbox.path(file)).unwrap()).output();
        assert_eq!(Run::from(redirected.unwrap()).ok(), expected);
    }
}

#[test]
fn a_folder_stands_for_the_traces_in_it() {
    let sandbox = Sandbox::new();
    sandbox.write("runs/notes.txt", "no trace");
    assert_eq!(export(&sandbox, "runs", "-").fails(1), "error: runs: the folder holds no trace\n");
    for name in ["runs/a.ndjson", "runs/rank.7", "runs/.hidden.ndjson", "runs/old/b.ndjson"] {
        sandbox.save(name, &trace_of(&[("work", 0, 10)]));
    }
    assert_eq!(export(&sandbox, "runs", "-").ok(), "work 20\n");

    sandbox.write("runs/c.nsys-rep", "NVIDIA Tegra Profiler Report");
    assert!(
        export(&sandbox, "runs", "-")
            .fails(1)
            .contains("nsys export --type sqlite --include-blobs true runs/c.nsys-rep")
    );
    sandbox.write("runs/c.sqlite", "");
    assert_eq!(export(&sandbox, "runs", "-").fails(1), "error: runs/c.sqlite: the file is empty\n");
}

#[test]
fn a_folder_is_read_by_content_and_a_copy_counts_once() {
    let trace = r#"{"otherData":{},"traceEvents":[{"ph":"X","name":"work","ts":0,"dur":0.01}]}"#;
    let read = |files: &[(&str, &str)]| {
        let sandbox = Sandbox::new();
        for &(name, text) in files {
            let content = if name.ends_with(".gz") { gzip(text) } else { text.into() };
            sandbox.write(&format!("t/{name}"), content);
        }
        let run = export(&sandbox, "t", "-");
        (run.stderr.clone(), run.ok())
    };
    // TypeScript's side file, and others that are no traces.
    for other in [r#"[{"id":1,"flags":["Any"]}]"#, "[1]", r#"{"a":1}"#, "{}\n{}", "{ // note\n}"] {
        let warning = "warning: t/types.json: left out, since it is no trace\n";
        let files = [("trace.json", trace), ("types.json", other), ("notes", other)];
        assert_eq!(read(&files), (warning.into(), STACKS.into()), "{other}");
    }
    let bazel = read(&[("first.json", trace), ("command.profile.gz", trace)]);
    assert_eq!(
        bazel,
        ("2 files have no clock, so each starts at zero\n".into(), "work 20\n".into())
    );
    for (original, copy) in
        [("host.trace.json.gz", "perfetto_trace.json.gz"), ("a.json", "a.json.gz")]
    {
        let warning = format!("warning: t/{copy}: left out as a copy of t/{original}\n");
        assert_eq!(read(&[(original, trace), (copy, trace)]), (warning, STACKS.into()));
        assert_eq!(read(&[(copy, trace)]), (String::new(), STACKS.into()));
    }
}

#[test]
fn a_damaged_trace_in_a_folder_is_refused() {
    for damaged in [r#"[{"ph":"X","name":"work"}]"#, r#"{"traceEv"#, "\0\0\0"] {
        let sandbox = with_a_trace();
        sandbox.write("b.json", damaged);
        assert!(export(&sandbox, ".", "-").fails(1).starts_with("error: ./b.json: "), "{damaged}");
    }
}

#[test]
fn an_output_that_is_an_input_is_refused() {
    let sandbox = with_a_trace();
    let before = sandbox.read("run");
    symlink("run", sandbox.path("soft")).unwrap();
    fs::hard_link(sandbox.path("run"), sandbox.path("hard")).unwrap();
    for (input, output) in [("run", "./run"), ("run", "soft"), ("run", "hard"), (".", "run")] {
        let message = export(&sandbox, input, output).fails(2);
        assert_eq!(message, format!("error: {output}: the output is also an input\n"));
    }
    assert_eq!(sandbox.read("run"), before);
}

#[test]
fn a_replaced_file_keeps_its_links_and_permissions() {
    let sandbox = with_a_trace();
    let mode = |name| fs::metadata(sandbox.path(name)).unwrap().permissions().mode() & 0o777;
    symlink("target", sandbox.path("link")).unwrap();
    export(&sandbox, "run", "link").ok();
    assert_eq!((sandbox.read("target").as_str(), mode("target")), (STACKS, mode("run")));

    fs::set_permissions(sandbox.path("target"), Permissions::from_mode(0o640)).unwrap();
    export(&sandbox, "run", "link").ok();
    assert!(sandbox.path("link").is_symlink());
    assert_eq!(mode("target"), 0o640);
}

#[test]
fn a_fifo_or_a_stream_is_written_in_place() {
    let sandbox = with_a_trace();
    let fifo = sandbox.path("fifo");
    assert!(Command::new("mkfifo").arg(&fifo).status().unwrap().success());
    let mut child =
        sandbox.command(&["export", "run", "--to", "folded", "-o", "fifo"]).spawn().unwrap();
    assert_eq!(sandbox.read("fifo"), STACKS);
    assert!(child.wait().unwrap().success() && fifo.metadata().unwrap().file_type().is_fifo());

    sandbox.write("log", "before\n");
    let log = File::options().append(true).open(sandbox.path("log")).unwrap();
    let mut command = sandbox.command(&["export", "run", "--to", "folded", "-o", "/dev/stdout"]);
    assert!(command.stdout(log).status().unwrap().success());
    assert_eq!(sandbox.read("log"), format!("before\n{STACKS}"));
}

#[test]
fn a_failed_write_names_the_output() {
    let sandbox = with_a_trace();
    assert_eq!(
        export(&sandbox, "run", "missing/out").fails(1),
        "error: cannot write missing/out: No such file or directory (os error 2)\n"
    );
    assert!(export(&sandbox, "run", ".").fails(1).starts_with("error: cannot write .: "));
    #[cfg(target_os = "linux")]
    {
        let full = File::options().write(true).open("/dev/full").unwrap();
        let run = sandbox.command(&["export", "run", "--to", "ndjson"]).stdout(full).output();
        let message = Run::from(run.unwrap()).fails(1);
        assert!(message.starts_with("error: cannot write standard output: No space"), "{message}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_command_that_is_killed_leaves_nothing_behind() {
    let sandbox = with_a_trace();
    let mut command = sandbox.command(&["export", "-", "--to", "ndjson", "-o", "out"]);
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    // It is more than a pipe holds, so once this returns the command is writing.
    child.stdin.as_ref().unwrap().write_all(sandbox.read("run").repeat(5_000).as_bytes()).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(sandbox.names(), ["run"]);
}

#[test]
fn standard_input_may_be_a_socket() {
    let (ours, theirs) = UnixStream::pair().unwrap();
    trace_of(&[("read\u{9b}", 0, 1)]).write_ndjson(ours).unwrap();
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&["report", "-", "--format=json"]);
    let output = command.stdin(OwnedFd::from(theirs)).output().unwrap();
    assert!(Run::from(output).ok().contains(r#""name": "read\u009b""#));
}

//! The program's input, output, signals and children.

use std::collections::BTreeSet;
use std::io::Read;
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::{NVTX, counts};
use crate::support::{Run, Sandbox};

#[test]
fn arguments_streams_and_status_pass_through() {
    let script = r#"echo in | $NVTX record sh -c 'cat; echo "$@"; echo err >&2; exit 42' sh -o 'a b' --help"#;
    let run = Sandbox::new().shell(script);
    assert_eq!((run.status, &*run.stdout), (Some(42), "in\n-o a b --help\n"));
    assert!(run.stderr.starts_with("err\n"));
}

#[test]
fn the_program_inherits_only_what_it_would_without_us() {
    let sandbox = Sandbox::new();
    for probe in ["grep -E '^Sig(Blk|Ign)' /proc/self/status", "ls /proc/self/fd"] {
        for setup in [":", "trap '' HUP PIPE XFSZ"] {
            let plain = sandbox.shell(&format!("{setup}; exec {probe}")).ok();
            let recorded = sandbox.shell(&format!("{setup}; exec $NVTX record -f {probe}")).ok();
            assert_eq!(recorded, plain, "{setup}");
        }
    }
}

/// `nvtx record`, once its program waits for a signal.
fn waiting(sandbox: &Sandbox, group: &str) -> Child {
    let mut command = sandbox.recorder(&["-f", "./signals", group]);
    command.process_group(0);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    child
}

#[test]
fn signals_reach_the_program() {
    let sandbox = Sandbox::with(&["signals"]);
    for signal in [Signal::TERM, Signal::INT, Signal::HUP, Signal::USR1] {
        let mut child = waiting(&sandbox, "same-group");
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(signal.as_raw()));
    }
}

#[test]
fn a_signal_to_the_group_reaches_the_program_once() {
    let sandbox = Sandbox::with(&["signals"]);
    // Unlike the others, a real-time signal that comes twice is never merged into one.
    for signal in [libc::SIGTERM, libc::SIGINT, libc::SIGRTMIN()] {
        for group in ["same-group", "own-group"] {
            let mut child = waiting(&sandbox, group);
            // SAFETY: the C library leaves this signal to programs.
            let sent = unsafe { Signal::from_raw_unchecked(signal) };
            kill_process_group(Pid::from_child(&child), sent).unwrap();
            assert_eq!(child.wait().unwrap().code(), Some(signal), "{group}");
        }
    }
}

#[test]
fn the_terminals_signals_reach_the_program_once() {
    let sandbox = Sandbox::with(&["signals", "terminal"]);
    for (action, signal) in [("interrupt", libc::SIGINT), ("hang-up", libc::SIGHUP)] {
        for group in ["same-group", "own-group"] {
            let args = [action, NVTX, "record", "-f", "./signals", group];
            let run = Run::from(sandbox.program("./terminal", &args).output().unwrap());
            assert_eq!(run.status, Some(signal), "{action} {group}: {run:?}");
        }
    }
}

#[test]
fn killing_the_command_kills_the_program_and_keeps_the_file() {
    let sandbox = Sandbox::with(&["signals"]);
    let mut child = waiting(&sandbox, "same-group");
    child.kill().unwrap();
    // The pipe closes when the program ends, which prints more if it outlives its wait.
    assert_eq!(child.wait_with_output().unwrap().stdout, b"");
    assert_eq!(counts(&sandbox.recording()), [("ready", 1)]);
}

#[test]
fn children_are_recorded_under_their_own_ids() {
    let sandbox = Sandbox::with(&["family"]);
    let printed = sandbox.record(&["./family", "tree"]).ok();
    let timeline = sandbox.recording();
    assert_eq!(counts(&timeline), [("after", 1), ("before", 1), ("executed", 3), ("forked", 1)]);
    let ids = ["after", "forked", "executed"].map(|name| {
        let id = timeline.ranges_named(name).next().unwrap().thread().id();
        assert_eq!(id.pid, id.tid);
        id.pid.to_string()
    });
    assert_eq!(ids.join(" "), printed);
    assert_eq!(timeline.range("forked").domain(), "inherited");
}

#[test]
fn forking_while_another_thread_records_loses_nothing() {
    let sandbox = Sandbox::with(&["family"]);
    let busy = sandbox.record(&["./family", "busy"]).ok().parse().unwrap();
    let timeline = sandbox.recording();
    assert_eq!(
        counts(&timeline),
        [("before", 1), ("busy", busy), ("child", 2000), ("parent", 200)]
    );
    let children = timeline.ranges_named("child").map(|range| range.thread().id().pid);
    assert_eq!(children.collect::<BTreeSet<_>>().len(), 200);
    assert!(timeline.faults().is_empty());
}

#[test]
fn annotated_fork_handlers_neither_hang_nor_write_to_the_parents_chunk() {
    let sandbox = Sandbox::with(&["family"]);
    let message = sandbox.record(&["./family", "handlers"]).fails(0);
    let timeline = sandbox.recording();
    assert_eq!(counts(&timeline), [("before", 1), ("child", 10), ("handler", 3), ("parent", 1)]);
    assert_eq!(timeline.faults().lost, 6);
    assert!(message.contains("6 events are lost"), "{message}");
}

#[test]
fn a_child_that_is_forked_while_the_recorder_starts_records_too() {
    let sandbox = Sandbox::with(&["starting", "plugin.so"]);
    sandbox.record(&["./starting"]).ok();
    assert_eq!(counts(&sandbox.recording()), [("parent", 1), ("work", 1)]);
}

//! What may be done to the file, the program and the writer while a recording runs.

use std::fs;
use std::io::Read;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Stdio;

use nvtx_trace::Timeline;

use super::counts;
use crate::support::Sandbox;

/// What `hardship.c` emits.
const WHOLE: [(&str, usize); 2] = [("after", 60_000), ("before", 20_000)];

#[track_caller]
fn assert_whole(timeline: &Timeline) {
    assert_eq!(counts(timeline), WHOLE);
    assert_eq!(timeline.ranges_in("early").count(), 60_000);
    assert!(timeline.faults().is_empty() && timeline.warnings().len() == 0);
}

/// Records `hardship.c`, which runs `script` halfway, and gives the messages.
fn disturbed(script: &str) -> (Sandbox, String) {
    let sandbox = Sandbox::with(&["hardship", "count"]);
    // Reading waits for the writer, so the file has all that came before.
    let script = format!("$NVTX report run.nvtx >/dev/null 2>&1; {script}");
    let messages = sandbox.record(&["./hardship", "run", &script]).fails(0);
    (sandbox, messages)
}

#[test]
fn a_move_loses_nothing_and_leaves_a_successor_alone() {
    let (sandbox, messages) = disturbed("mv run.nvtx moved.nvtx; echo mine >run.nvtx");
    assert!(
        messages.starts_with("recorded /") && messages.ends_with("/moved.nvtx\n"),
        "{messages}"
    );
    assert_eq!(sandbox.read("run.nvtx"), "mine\n");
    assert_whole(&Timeline::open(sandbox.path("moved.nvtx")).unwrap());
}

#[test]
fn a_file_that_is_deleted_or_moved_to_another_disk_is_put_back_whole() {
    let (sandbox, messages) = disturbed("cp run.nvtx copy.nvtx; rm run.nvtx");
    assert!(messages.contains("The whole recording is at this path again"), "{messages}");
    assert_whole(&sandbox.recording());
    let copy = Timeline::open(sandbox.path("copy.nvtx")).unwrap();
    assert_eq!(counts(&copy), WHOLE[1..]);
    assert!(copy.warnings().any(|warning| warning.contains("not finished")));
}

#[test]
fn a_truncated_file_begins_again_with_its_names() {
    for size in [0, 10, 5000] {
        // A file that is still shorter would only grow.
        let wait = "until [ $(stat -c %s run.nvtx) -gt 400000 ]; do sleep 0.05; done";
        let (sandbox, messages) = disturbed(&format!("{wait}; truncate -s {size} run.nvtx"));
        assert!(messages.contains("the file was truncated"), "{messages}");
        let timeline = sandbox.recording();
        assert!(timeline.warnings().any(|warning| warning.contains("truncated")));
        assert_eq!(counts(&timeline)[0], WHOLE[0]);
        assert_eq!(timeline.ranges_in("early").count(), 60_000);
    }
}

#[test]
fn what_is_written_over_the_file_is_left_there() {
    let (sandbox, messages) = disturbed("echo mine 1<>run.nvtx");
    assert!(messages.contains("something else was written to the file"), "{messages}");
    assert!(fs::read(sandbox.path("run.nvtx")).unwrap().starts_with(b"mine\n"));
}

#[test]
fn a_second_recording_that_is_forced_harms_neither_program() {
    let (sandbox, messages) = disturbed("$NVTX record -f ./count return 5");
    assert!(messages.contains("deleted or replaced"), "{messages}");
    assert_eq!(counts(&sandbox.recording()), [("open", 1), ("step", 5)]);
}

#[test]
fn descriptors_may_be_closed_or_used_up() {
    let sandbox = Sandbox::with(&["hardship"]);
    for action in ["close", "exhaust"] {
        sandbox.record(&["-f", "./hardship", action]).ok();
        assert_whole(&sandbox.recording());
    }
}

#[test]
#[ignore = "needs to be root"]
fn the_user_the_root_folder_and_the_namespaces_may_change() {
    let sandbox = Sandbox::with(&["hardship"]);
    for command in [
        "./hardship user",
        "./hardship root",
        "setpriv --reuid 65534 ./hardship none",
        "unshare --net ./hardship none",
        "unshare --pid --fork --mount-proc ./hardship none",
    ] {
        let setup = "mkdir -p empty; chmod a+rx .";
        let messages = sandbox.shell(&format!("{setup}; $NVTX record -f {command}")).fails(0);
        assert_eq!(messages, "recorded run.nvtx\n", "{command}");
        assert_whole(&sandbox.recording());
    }
}

#[test]
fn killing_the_whole_group_loses_nothing() {
    let sandbox = Sandbox::with(&["hardship"]);
    let status = sandbox.recorder(&["./hardship", "kill-group"]).process_group(0).status().unwrap();
    assert_eq!(status.signal(), Some(libc::SIGKILL));
    assert_eq!(counts(&sandbox.recording()), WHOLE);
    assert_whole(&sandbox.finished_recording());
}

#[test]
fn a_child_may_start_after_the_command_has_ended() {
    let sandbox = Sandbox::with(&["count"]);
    let script = "exec 3<&0; (read line <&3; ./count return 7) 2>/dev/null &";
    let mut command = sandbox.recorder(&["sh", "-c", script]);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (go, mut output) = (child.stdin.take(), child.stdout.take().unwrap());
    // This would not return if the writer kept the command's standard error open.
    assert!(child.wait_with_output().unwrap().status.success());
    drop(go);
    output.read_to_end(&mut Vec::new()).unwrap();
    assert_eq!(counts(&sandbox.finished_recording()), [("open", 1), ("step", 7)]);
}

#[test]
fn a_writer_that_stalls_holds_the_program_up_only_so_long_and_the_loss_is_counted() {
    const STEPS: u64 = 300_000;
    let sandbox = Sandbox::with(&["stalled"]);
    // The limit makes the pool small. The file stays below it, since most events are lost.
    let messages =
        sandbox.shell(&format!("ulimit -f 4096; $NVTX record ./stalled {STEPS}")).fails(0);
    assert!(
        messages.contains("events are lost") && !messages.contains("stopped early"),
        "{messages}"
    );
    let timeline = sandbox.recording();
    assert_eq!(timeline.marks().count() as u64 + timeline.faults().lost, STEPS);
    assert_eq!(timeline.range("late").category(), Some("category"), "defining still worked");
}

#[test]
fn a_writer_that_dies_leaves_the_program_alone() {
    let sandbox = Sandbox::new();
    let run = sandbox.record(&["sh", "-c", "kill -KILL $PPID; sleep 0.1; echo alive; exit 7"]);
    assert_eq!(run.stdout, "alive\n");
    assert!(run.fails(7).contains("the recording's writer died"));
}

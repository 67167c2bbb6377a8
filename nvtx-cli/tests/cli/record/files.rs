//! The output file, and the folder that the recorder is unpacked to.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use crate::support::{Run, Sandbox};

#[test]
fn the_name_takes_the_process_the_host_and_variables() {
    let sandbox = Sandbox::new();
    let script =
        "RANK=7 $NVTX record -o 'é %p-%h-%q{RANK}-%%p' sh -c 'printf \"é $$-$(uname -n)\"'";
    let name = sandbox.shell(script).ok() + "-7-%p";
    assert_eq!(sandbox.names(), ["cache", &name]);
}

#[test]
fn a_wrong_name_is_refused_before_the_program_runs() {
    let sandbox = Sandbox::new();
    for (name, status, cause) in [
        ("%x", 2, "expected %p, %h, %q{VAR} or %%"),
        ("a%", 2, "expected %p"),
        ("%q{A", 2, "lacks its }"),
        ("%q{NOT_SET}", 2, "the variable NOT_SET is not set"),
        ("%q{}", 2, "is not set"),
        ("-", 1, "a real file"),
        (".", 1, "not a regular file"),
        ("missing/run.nvtx", 1, "No such file"),
    ] {
        let message = sandbox.record(&["--force", "-o", name, "touch", "ran"]).fails(status);
        assert!(message.contains(name) && message.contains(cause), "{message}");
        assert_eq!(message.lines().count(), 1);
    }
    assert_eq!(sandbox.names(), ["cache"]);
}

#[test]
fn an_existing_file_is_kept_unless_forced() {
    let sandbox = Sandbox::new();
    sandbox.write("run.nvtx", "old");
    assert!(sandbox.record(&["touch", "ran"]).fails(1).contains("--force"));
    assert_eq!(sandbox.read("run.nvtx"), "old");
    sandbox.record(&["--force", "true"]).ok();
    assert!(sandbox.recording().is_empty());
    assert_eq!(sandbox.names(), ["cache", "run.nvtx"]);
}

#[test]
fn a_link_is_followed_whether_or_not_its_file_exists() {
    let sandbox = Sandbox::new();
    symlink("target.nvtx", sandbox.path("run.nvtx")).unwrap();
    for _ in 0..2 {
        sandbox.record(&["--force", "true"]).ok();
        assert!(sandbox.path("run.nvtx").is_symlink() && sandbox.recording().is_empty());
    }
}

#[test]
fn a_program_that_cannot_run_changes_no_file() {
    let sandbox = Sandbox::new();
    assert!(sandbox.record(&["./missing"]).fails(127).starts_with("error: cannot run ./missing: "));
    assert_eq!(sandbox.names(), ["cache"]);
    sandbox.write("run.nvtx", "old");
    sandbox.record(&["--force", "./missing"]).fails(127);
    sandbox.record(&["--force", "./cache"]).fails(126);
    assert_eq!(sandbox.read("run.nvtx"), "old");
    assert_eq!(sandbox.names(), ["cache", "run.nvtx"]);
}

/// Checks a run of `count return 200000` whose recording ran out of room.
#[track_caller]
fn assert_stopped(sandbox: &Sandbox, run: Run, cause: &str) {
    assert!(run.stderr.contains(&format!("the recording stopped early: {cause}")), "{run:?}");
    assert_eq!(run.ok(), "finished\n");
    let timeline = sandbox.recording();
    assert!(timeline.warnings().any(|warning| warning.contains("stopped early")));
    let (ranges, faults) = (timeline.ranges().count() as u64, timeline.faults());
    assert!(ranges > 1000);
    assert_eq!(2 * ranges - faults.unclosed + faults.lost, 2 * 200_001, "each event is counted");
}

#[test]
fn a_limit_on_file_size_stops_the_recording_and_not_the_program() {
    let sandbox = Sandbox::with(&["count"]);
    let message = sandbox.shell("ulimit -f 128; $NVTX record true").fails(1);
    assert!(message.contains("cannot unpack the recorder") && message.contains("ulimit -f"));
    sandbox.record(&["true"]).ok();
    let run = sandbox.shell("ulimit -f 1024; $NVTX record -f ./count return 200000");
    assert_stopped(&sandbox, run, "File too large");
}

#[test]
#[ignore = "needs the right to mount a tmpfs in a namespace of its own"]
fn a_full_disk_stops_the_recording_and_not_the_program() {
    let sandbox = Sandbox::with(&["count"]);
    let script = "mkdir disk && unshare --map-root-user --mount sh -ec '
        mount -t tmpfs -o size=256k none disk
        $NVTX record -o disk/run.nvtx ./count return 200000
        cp disk/run.nvtx .'";
    assert_stopped(&sandbox, sandbox.shell(script), "No space left on device");
}

fn unpacked(sandbox: &Sandbox) -> PathBuf {
    sandbox.record(&["-f", "printenv", "NVTX_INJECTION64_PATH"]).ok().trim_end().into()
}

fn set_mode(path: PathBuf, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

#[test]
fn the_recorder_is_unpacked_where_only_the_user_can_write_and_is_repaired() {
    let sandbox = Sandbox::new();
    let library = unpacked(&sandbox);
    assert_eq!(library.parent().unwrap(), sandbox.path("cache/nvtx"));
    for path in [&library, &sandbox.path("cache/nvtx")] {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o022, 0);
    }
    let whole = fs::read(&library).unwrap();
    fs::write(&library, &whole[..100]).unwrap();
    assert!(fs::read(unpacked(&sandbox)).unwrap() == whole);
}

#[test]
fn a_folder_that_others_can_write_is_not_used() {
    let sandbox = Sandbox::new();
    unpacked(&sandbox);
    set_mode(sandbox.path("cache/nvtx"), 0o777);
    let fallback = sandbox.path(&format!("nvtx-{}", rustix::process::geteuid().as_raw()));
    assert_eq!(unpacked(&sandbox).parent().unwrap(), fallback);
    set_mode(fallback, 0o770);
    assert!(sandbox.record(&["-f", "true"]).fails(1).contains("other users can write"));
}

//! Runs the examples as a user does.

#[allow(dead_code)]
#[path = "support/programs.rs"]
mod programs;

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::process::Command;

use programs::{example, nvtx, run};

#[test]
fn parallel_read_prints_zlibs_checksum_and_the_tree() {
    let folder = tempfile::tempdir().unwrap();
    let (file, page) = (folder.path().join("é x.bin"), folder.path().join("page.html"));
    // The sums are zlib's. The last file needs several buffers for each task.
    let cases = [
        (vec![], "00000001"),
        (b"Wikipedia".to_vec(), "11e60398"),
        (vec![0xFF; 20_000_003], "a046a6c1"),
    ];
    for (bytes, sum) in cases {
        fs::write(&file, bytes).unwrap();
        let output =
            run(Command::new(example("parallel_read")).arg(&file).arg("--html").arg(&page));
        assert!(output.starts_with(&format!("adler32 {sum} ")), "{output}");
        assert_eq!(output.matches("\nread [parallel_read] call ").count(), 4, "{output}");
        assert_eq!(output.matches(" offset=").count(), 4, "{output}");
        assert_eq!(output.matches(" adler32=").count(), 4, "{output}");
        assert_eq!(output.matches("\n  task ").count(), 16, "{output}");
        assert!(fs::read_to_string(&page).unwrap().contains("<canvas"));
    }
}

#[test]
fn parallel_read_names_a_missing_file() {
    let output = Command::new(example("parallel_read")).arg("no-such-file").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(message, "error: no-such-file: No such file or directory (os error 2)\n");
}

#[test]
#[ignore = "needs root, or sudo without a password"]
fn a_privileged_program_loads_no_tool_that_its_environment_names() {
    let folder = tempfile::tempdir().unwrap();
    let is_root = folder.path().metadata().unwrap().uid() == 0;
    let is_recorded_with = |groups: &str| {
        let mut command = Command::new(if is_root { "env" } else { "sudo" });
        command.args([&nvtx(), "record", "--force", "setpriv", "--keep-groups", groups]);
        run(command.args([&example("parallel_read"), "/etc/passwd"]).current_dir(&folder));
        !nvtx_trace::Timeline::open(folder.path().join("run.nvtx")).unwrap().is_empty()
    };
    assert!(is_recorded_with("--regid=1"));
    assert!(!is_recorded_with("--egid=1"));
}

#[test]
fn the_gate_names_a_task_that_was_slowed() {
    let folder = tempfile::tempdir().unwrap();
    let in_folder = |args: &[&str]| {
        let mut command = Command::new(nvtx());
        command.args(args).current_dir(&folder).env("XDG_CACHE_HOME", folder.path());
        command
    };
    // One of the sixteen reads sleeps, for far longer than any noise.
    let slow = "#define _GNU_SOURCE\n#include <sys/syscall.h>\n#include <unistd.h>\n\
                ssize_t pread64(int fd, void *to, size_t size, off_t at) {\n\
                    if (at == 1000) sleep(2);\n\
                    return syscall(SYS_pread64, fd, to, size, at);\n}";
    fs::write(folder.path().join("slow.c"), slow).unwrap();
    run(Command::new("cc")
        .args(["-shared", "-fPIC", "-o", "slow.so", "slow.c"])
        .current_dir(&folder));
    fs::write(folder.path().join("data"), [7; 16_000]).unwrap();
    let program = example("parallel_read");
    run(&mut in_folder(&["record", "-o", "base.nvtx", "--", &program, "data"]));
    run(&mut in_folder(&[
        "record",
        "-o",
        "new.nvtx",
        "--",
        "env",
        "LD_PRELOAD=./slow.so",
        &program,
        "data",
    ]));

    run(&mut in_folder(&["diff", "base.nvtx", "base.nvtx", "--fail-over", "10%"]));
    let gate =
        in_folder(&["diff", "base.nvtx", "new.nvtx", "--fail-over", "10%"]).output().unwrap();
    assert_eq!(gate.status.code(), Some(1));
    let message = String::from_utf8(gate.stderr).unwrap();
    assert!(message.contains("parallel_read:task: net inclusive time"), "{message}");
}

#[test]
fn the_nvtx_crates_events_reach_a_sink() {
    let output = run(&mut Command::new(example("stream_to_sink")));
    assert!(output.starts_with("  3 batch\n  3 checkpoint\n 12 step\n"), "{output}");
    assert!(output.ends_with("delivered, 0 lost\n"), "{output}");
}

#[test]
fn a_saved_capture_replays() {
    let folder = tempfile::tempdir().unwrap();
    let output = run(Command::new(example("record_and_replay")).arg(folder.path().join("saved")));
    assert_eq!(output.matches("category=storage").count(), 2, "{output}");
    assert_eq!(output.matches("• merged").count(), 5, "{output}");
}

//! A program that exits as soon as its job has signalled, under `nvtx record`.

#[allow(dead_code)]
#[path = "support/programs.rs"]
mod programs;

use std::process::Command;
use std::sync::mpsc;

use nvtx_runtime::{nvtx_range, nvtx_task};
use nvtx_trace::Timeline;
use programs::{nvtx, run};

/// Set where this binary is the recorded program: `stall` has the job lose the race for certain.
const ROLE: &str = "NVTX_TEST_EXIT";

#[nvtx_range(name = "read", color = auto)]
fn read(stalls: bool) {
    let (signal, result) = mpsc::channel();
    rayon::spawn(nvtx_task!(move || {
        signal.send(()).unwrap();
        if stalls {
            loop {
                std::thread::park();
            }
        }
    }));
    result.recv().unwrap();
}

#[test]
fn a_count_gate_passes_whoever_wins_the_race_with_the_exit() {
    if let Ok(role) = std::env::var(ROLE) {
        read(role == "stall");
        std::process::exit(0);
    }
    let (folder, thread) = (tempfile::tempdir().unwrap(), std::thread::current());
    for (place, role) in ["stall"].into_iter().chain(["race"; 30]).enumerate() {
        let file = folder.path().join(format!("{place}.nvtx"));
        let mut record = Command::new(nvtx());
        record.args(["record", "-o"]).arg(&file).arg("--").arg(std::env::current_exe().unwrap());
        run(record.args(["--exact", thread.name().unwrap()]).env(ROLE, role));

        let timeline = Timeline::open(&file).unwrap();
        timeline.assert_balanced();
        assert!(role == "race" || timeline.range("task").is_cut_short());
        let stalled = folder.path().join("0.nvtx");
        for sides in [[&stalled, &file], [&file, &stalled]] {
            run(Command::new(nvtx()).arg("diff").args(sides).args(["--fail-count-over", "0%"]));
        }
    }
}

//! A folder in which to profile and record.

use std::path::PathBuf;
use std::process::Command;

use nvtx_trace::Trace;

use crate::programs::{self, run};

pub struct Lab(tempfile::TempDir);

impl Lab {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Runs a command in the folder, and returns its standard output.
    #[track_caller]
    pub fn run(&self, command: &[&str]) -> String {
        let mut process = Command::new(command[0]);
        run(process.args(&command[1..]).current_dir(&self.0).env("XDG_CACHE_HOME", self.0.path()))
    }

    /// Runs `command` under Nsight Systems, which exports to `nsight.sqlite`.
    #[track_caller]
    pub fn profile(&self, command: &[&str]) -> Trace {
        let nsys = "nsys profile -t nvtx -s none --cpuctxsw=none --resolve-symbols=false -f true \
                    -o nsight --export=sqlite";
        self.run(&nsys.split(' ').chain(command.iter().copied()).collect::<Vec<_>>());
        Trace::open(self.path("nsight.sqlite")).unwrap()
    }

    /// Profiles the calling test, which in that process runs `program` and gets `None`.
    #[track_caller]
    pub fn profiling_this_test(program: impl FnOnce()) -> Option<Self> {
        if std::env::var_os("NVTX_INJECTION64_PATH").is_some() {
            program();
            return None;
        }
        let (lab, test, thread) =
            (Self::new(), std::env::current_exe().unwrap(), std::thread::current());
        lab.profile(&[test.to_str().unwrap(), "--ignored", "--exact", thread.name().unwrap()]);
        Some(lab)
    }

    /// Exports the last profile once more, to `again`.
    #[track_caller]
    pub fn export(&self, flag: &str) -> Trace {
        self.run(&["nsys", "export", "-tsqlite", "-ftrue", "-oagain", flag, "nsight.nsys-rep"]);
        Trace::open(self.path("again")).unwrap()
    }

    /// The rows of an export, read without our reader, with `|` between their values.
    #[track_caller]
    pub fn query(&self, export: &str, sql: &str) -> String {
        let script = "import sqlite3, sys\n\
                      for row in sqlite3.connect(sys.argv[1]).execute(sys.argv[2]): print(*row, sep='|')";
        self.run(&["python3", "-c", script, export, sql])
    }

    /// Runs `command` under `nvtx record`.
    #[track_caller]
    pub fn record(&self, command: &[&str]) -> Trace {
        self.run(&[&[&*programs::nvtx(), "record", "--force", "--"], command].concat());
        Trace::open(self.path("run.nvtx")).unwrap()
    }
}

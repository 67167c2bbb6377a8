//! `nvtx record`, on programs that are compiled as the tests run.

mod events;
mod files;
mod gate;
mod handlers;
mod hardship;
#[path = "../../../../tests/support/headers.rs"]
mod headers;
mod identity;
mod libraries;
mod long_runs;
mod process;
mod soak;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use nvtx_trace::Timeline;

use crate::support::{Run, Sandbox};

const NVTX: &str = env!("CARGO_BIN_EXE_nvtx");

fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/record/programs").join(name)
}

static HEADERS: LazyLock<PathBuf> =
    LazyLock::new(|| headers::nvtx_include(&Sandbox::new().path("")));

impl Sandbox {
    /// A sandbox that holds these C programs. A name that ends in `.so` is a shared library.
    pub fn with(programs: &[&str]) -> Self {
        let sandbox = Self::new();
        for program in programs {
            let (name, flags) = match program.strip_suffix(".so") {
                Some(name) => (name, &["-shared", "-fPIC"][..]),
                None => (*program, &[][..]),
            };
            let mut cc = Command::new(std::env::var_os("CC").unwrap_or("cc".into()));
            cc.arg(source(name).with_extension("c")).arg("-I").arg(&*HEADERS).args(flags);
            cc.args(["-pthread", "-ldl", "-o"]).arg(sandbox.path(program));
            Run::from(cc.output().unwrap()).ok();
        }
        sandbox
    }

    /// Any program, set up so that an `nvtx record` under it writes only to the sandbox.
    fn program(&self, program: &str, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(args).current_dir(self.path("")).env("NVTX", NVTX);
        command.env("XDG_CACHE_HOME", self.path("cache")).env("TMPDIR", self.path(""));
        std::fs::create_dir_all(self.path("cache")).unwrap();
        for name in ["NVTX_INJECTION64_PATH", "NVTX_FILTER", "NVTX_CLOCK", "RANK"] {
            command.env_remove(name);
        }
        command
    }

    fn recorder(&self, args: &[&str]) -> Command {
        self.program(NVTX, &[&["record"], args].concat())
    }

    pub fn record(&self, args: &[&str]) -> Run {
        self.recorder(args).output().unwrap().into()
    }

    /// Runs a script in which `$NVTX` is the command.
    fn shell(&self, script: &str) -> Run {
        self.program("sh", &["-c", script]).output().unwrap().into()
    }

    #[track_caller]
    pub fn recording(&self) -> Timeline {
        Timeline::open(self.path("run.nvtx")).unwrap()
    }

    /// The recording, once a writer that has outlived the command is done with it.
    fn finished_recording(&self) -> Timeline {
        let mut attempts = (0..200).map(|_| self.recording());
        attempts.find(|timeline| timeline.warnings().len() == 0).unwrap_or_else(|| self.recording())
    }
}

/// How many closed ranges have each name.
fn counts(timeline: &Timeline) -> Vec<(&str, usize)> {
    let mut counts = BTreeMap::new();
    for range in timeline.ranges().filter(|range| range.end().is_some()) {
        *counts.entry(range.name()).or_default() += 1;
    }
    counts.into_iter().collect()
}

//! What the tests of every subcommand need.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use flate2::write::GzEncoder;
use nvtx_trace::{Attributes, Event, EventKind, ThreadId, Trace};

/// A file under the repository's `tests/fixtures`.
pub fn fixture(path: &str) -> String {
    format!("{}/../tests/fixtures/{path}", env!("CARGO_MANIFEST_DIR"))
}

pub fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

/// An empty folder for the command to run in.
pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap_or(Path::new("."))).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Writes `trace` as ndjson.
    pub fn save(&self, name: &str, trace: &Trace) {
        self.write(name, "");
        trace.save(self.path(name)).unwrap();
    }

    /// The names in the folder, sorted.
    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_nvtx"));
        command.args(args).current_dir(self.0.path());
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        self.command(args).output().unwrap().into()
    }
}

/// How a run ended.
#[derive(Debug)]
pub struct Run {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let (stdout, stderr) = (text(&output.stdout), text(&output.stderr));
        Self { status: output.status.code(), stdout, stderr }
    }
}

impl Run {
    /// Asserts success, and returns standard output.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, Some(0), "{self:#?}");
        self.stdout
    }

    /// Asserts the exit status, and returns standard error.
    #[track_caller]
    pub fn fails(self, status: i32) -> String {
        assert_eq!(self.status, Some(status), "{self:#?}");
        self.stderr
    }
}

/// Pushed ranges, as name, start and end in nanoseconds, on one thread in the default domain.
/// Outer ranges come first, and a range's start and end differ.
pub fn trace_of(ranges: &[(&str, u64, u64)]) -> Trace {
    let event = |time, kind| Event::new(time, ThreadId { pid: 1, tid: 1 }, kind);
    let pops = ranges.iter().map(|&(_, _, end)| event(end, EventKind::Pop { domain: "" }));
    let push = |name| EventKind::Push(Attributes::new("", name));
    pops.chain(ranges.iter().map(|&(name, start, _)| event(start, push(name)))).collect()
}

/// These columns of the rows under `table`.
pub fn columns(sandbox: &Sandbox, args: &[&str], table: &str, names: &[&str]) -> serde_json::Value {
    let text = sandbox.run(&[args, &["--format", "json"]].concat()).ok();
    let document: serde_json::Value = serde_json::from_str(&text).unwrap();
    let rows = document[table].as_array().unwrap().iter();
    rows.map(|row| {
        serde_json::json!(Vec::from_iter(names.iter().map(|&name| row.get(name).unwrap())))
    })
    .collect()
}

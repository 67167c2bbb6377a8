//! The workspace's own programs, built as the tests were.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--quiet", "--workspace", "--bins", "--examples"]);
    cargo.args((!cfg!(debug_assertions)).then_some("--release"));
    // Build scripts watch some of the variables that cargo sets for a test, and would run again.
    for (name, _) in std::env::vars_os() {
        if name.to_str().is_some_and(|name| {
            name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")
        }) {
            cargo.env_remove(name);
        }
    }
    assert!(cargo.current_dir(env!("CARGO_MANIFEST_DIR")).status().unwrap().success());
    std::env::current_exe().unwrap().ancestors().nth(2).unwrap().to_owned()
});

pub fn example(name: &str) -> String {
    BUILT.join("examples").join(name).display().to_string()
}

pub fn nvtx() -> String {
    BUILT.join("nvtx").display().to_string()
}

/// Runs `command`, asserts that it succeeds, and returns its standard output.
#[track_caller]
pub fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    assert!(output.status.success(), "{command:?}: {}\n{stdout}\n{stderr}", output.status);
    stdout.into_owned()
}

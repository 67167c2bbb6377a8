//! Shared libraries, each with its own copy of NVTX or of the runtime.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use super::{counts, source};
use crate::support::{Run, Sandbox};

/// `plugin.rs`, built with the runtime and with its source again as another version.
static RUST_PLUGIN: LazyLock<PathBuf> = LazyLock::new(|| {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("plugin");
    let (plugin, runtime) = (source("plugin.rs"), root.join("nvtx-runtime"));
    let (macros, protocol) = (root.join("nvtx-macros"), root.join("crates/nvtx-protocol"));
    let library = runtime.join("src/lib.rs");
    let manifest = format!(
        r#"package = {{ name = "plugin", edition = "2024" }}
        lib = {{ path = {plugin:?}, crate-type = ["cdylib"] }}
        dependencies.nvtx-runtime.path = {runtime:?}
        dependencies.other = {{ package = "nvtx-runtime", path = "other" }}
        profile.dev.debug = false
        [workspace]"#
    );
    let other = format!(
        r#"package = {{ name = "nvtx-runtime", version = "0.0.1", edition = "2024" }}
        lib.path = {library:?}
        [dependencies]
        libc = {{ version = "0.2", default-features = false }}
        libloading = "0.8"
        pin-project-lite = "0.2"
        nvtx-macros.path = {macros:?}
        nvtx-protocol.path = {protocol:?}
        once_cell = {{ version = "1", default-features = false, features = ["alloc"] }}"#
    );
    fs::create_dir_all(folder.join("other")).unwrap();
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::write(folder.join("other/Cargo.toml"), other).unwrap();
    fs::copy(root.join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--offline", "--target-dir=target"]).current_dir(&folder);
    Run::from(cargo.output().unwrap()).ok();
    folder.join("target/debug/libplugin.so")
});

#[test]
fn c_libraries_are_recorded_into_their_hosts_ranges() {
    let sandbox = Sandbox::with(&["host", "plugin.so"]);
    fs::copy(sandbox.path("plugin.so"), sandbox.path("copy.so")).unwrap();
    sandbox.record(&["./host", "./plugin.so", "./copy.so", "./plugin.so"]).ok();
    let timeline = sandbox.recording();
    assert_eq!(counts(&timeline), [("closed", 3), ("host", 3), ("work", 3)]);
    assert_eq!(timeline.ranges_in("plugin").count(), 3);
    timeline.assert_inside("work", "host");
}

#[test]
fn copies_of_the_runtime_are_all_seen_and_can_be_closed_before_their_threads_end() {
    let sandbox = Sandbox::with(&["host"]);
    for name in ["first.so", "second.so"] {
        fs::copy(&*RUST_PLUGIN, sandbox.path(name)).unwrap();
    }
    sandbox.record(&["./host", "./first.so", "./second.so"]).ok();
    let timeline = sandbox.recording();
    timeline.assert_count("closed", 2);
    assert!(timeline.faults().is_empty());
    let mut calls: Vec<_> = timeline
        .calls()
        .map(|call| {
            let tasks = call.tasks().map(|task| task.range().unwrap().name());
            (call.name(), call.index(), tasks.collect::<Vec<_>>())
        })
        .collect();
    calls.sort();
    let (inner, outer) = (("inner", 1, vec!["inner task"; 2]), ("outer", 1, vec!["outer task"; 2]));
    assert_eq!(calls, [inner.clone(), inner, outer.clone(), outer]);
}

#[test]
fn a_tool_that_fails_to_start_is_asked_once_and_never_called() {
    let sandbox = Sandbox::with(&["host", "failing_tool.so"]);
    let mut host = sandbox.program("./host", &[RUST_PLUGIN.to_str().unwrap()]);
    let run = Run::from(host.env("NVTX_INJECTION64_PATH", "./failing_tool.so").output().unwrap());
    assert_eq!(run.ok(), "tool failed\n".repeat(3), "once for C, and once for each runtime");
}

#[test]
fn a_recorder_that_cannot_reach_the_command_says_so_and_leaves_the_program_alone() {
    let sandbox = Sandbox::with(&["host"]);
    let plugin = RUST_PLUGIN.to_str().unwrap();
    let run =
        sandbox.record(&["env", "NVTX_RECORD_POOL=/missing,missing,secret", "./host", plugin]);
    assert!(run.fails(0).contains("cannot reach `nvtx record`, and is not recorded"));
}

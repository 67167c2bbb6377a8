//! Finds NVTX's C headers, which the `nvtx` 1.3 crate carries in its package.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The folder to give a C compiler with `-I`. `scratch` is any folder that may be written to.
pub fn nvtx_include(scratch: &Path) -> PathBuf {
    // Asking about the workspace itself would download every member's dependencies.
    let manifest = scratch.join("nvtx-headers/Cargo.toml");
    fs::create_dir_all(manifest.with_file_name("")).unwrap();
    let package = "[package]\nname = 'headers'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n\
                   [dependencies]\nnvtx = '1.3'\n[workspace]\n";
    fs::write(&manifest, package).unwrap();
    let metadata = |network: &[&str]| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["metadata", "--format-version=1", "--manifest-path"]).arg(&manifest);
        cargo.args(network).output().unwrap()
    };
    let output = Some(metadata(&["--offline"])).filter(|output| output.status.success());
    let output = output.unwrap_or_else(|| metadata(&[]));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let mut packages = metadata["packages"].as_array().unwrap().iter();
    let nvtx = packages.find(|package| package["name"] == "nvtx").unwrap();
    Path::new(nvtx["manifest_path"].as_str().unwrap()).with_file_name("nvtx-sys/NVTX/c/include")
}

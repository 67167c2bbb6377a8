//! Compiles the C and C++ parts, with the headers in the peers' own packages.

use std::path::{Path, PathBuf};
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=c");
    let metadata = Command::new(env!("CARGO")).args(["metadata", "--format-version=1"]).output();
    let metadata: serde_json::Value = serde_json::from_slice(&metadata.unwrap().stdout).unwrap();
    let folder_of = |name: &str| -> PathBuf {
        let mut packages = metadata["packages"].as_array().unwrap().iter();
        let package = packages.find(|package| package["name"] == name).unwrap();
        Path::new(package["manifest_path"].as_str().unwrap()).with_file_name("")
    };

    cc::Build::new()
        .file("c/ranges.c")
        .include(folder_of("nvtx-sys").join("c/include"))
        .flag("-falign-functions=64")
        .compile("ranges");
    cc::Build::new()
        .cpp(true)
        .file("c/tracy_zones.cpp")
        .include(folder_of("tracy-client-sys").join("tracy/common"))
        .compile("tracy_zones");
}

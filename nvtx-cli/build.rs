//! Compiles the recorder as the shared library that `nvtx record` carries and injects.
//!
//! Stable cargo cannot depend on a `cdylib`. The recorder and its one dependency need nothing else,
//! so `rustc` alone builds them, also from packaged crates.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

fn main() {
    println!("cargo::rustc-check-cfg=cfg(manual, recorder)");
    println!("cargo::rerun-if-changed=build.rs");
    // A package has neither the manual nor its test.
    if Path::new("src/documented.rs").exists() {
        println!("cargo::rustc-cfg=manual");
    }
    let is_supported = setting("CARGO_CFG_TARGET_OS") == "linux"
        && setting("CARGO_CFG_TARGET_POINTER_WIDTH") == "64"
        && setting("CARGO_CFG_TARGET_ENDIAN") == "little"
        && ["x86_64", "aarch64"].contains(&setting("CARGO_CFG_TARGET_ARCH").as_str());
    if !is_supported {
        return;
    }
    println!("cargo::rustc-cfg=recorder");

    let protocol = PathBuf::from(setting("OUT_DIR")).join("libnvtx_protocol.rlib");
    compile("nvtx_protocol", nvtx_protocol::SOURCE_DIR, &["--crate-type=rlib"]);
    let dependency = format!("--extern=nvtx_protocol={}", protocol.display());
    let library = ["--crate-type=cdylib", "--cfg=nvtx_injected", "-Clto=fat", "-Cstrip=debuginfo"];
    compile("nvtx_recorder", nvtx_recorder::SOURCE_DIR, &[&library[..], &[&dependency]].concat());
}

fn setting(name: &str) -> String {
    env::var(name).unwrap_or_else(|error| panic!("cargo gave no {name}: {error}"))
}

fn compile(name: &str, folder: &str, flags: &[&str]) {
    let source = Path::new(folder).join("src");
    println!("cargo::rerun-if-changed={}", source.display());
    let status = Command::new(setting("RUSTC"))
        .arg(source.join("lib.rs"))
        .args(["--crate-name", name, "--edition=2024", "--cap-lints=allow"])
        .args(["--target", &setting("TARGET"), "--out-dir", &setting("OUT_DIR")])
        .args([
            "-Copt-level=3",
            "-Ccodegen-units=1",
            "-Cpanic=abort",
            "-Ctarget-feature=-crt-static",
        ])
        .args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")))
        .args(flags)
        .status();
    assert!(
        status.as_ref().is_ok_and(|status| status.success()),
        "cannot compile {name}: {status:?}"
    );
}

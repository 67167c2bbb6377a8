//! What each feature leaves in a program.

use std::process::Command;

const PROGRAM: &str = env!("CARGO_BIN_EXE_nvtx-features");

fn holds(text: &str) -> bool {
    std::fs::read(PROGRAM).unwrap().windows(text.len()).any(|bytes| bytes == text.as_bytes())
}

#[test]
fn it_runs_without_a_tool() {
    assert!(Command::new(PROGRAM).status().unwrap().success());
}

#[test]
fn off_leaves_no_name_and_no_loader() {
    for text in ["telltale", "NVTX_INJECTION64_PATH"] {
        assert_eq!(holds(text), !cfg!(feature = "off"), "{text}");
    }
}

#[test]
fn nvidias_loader_is_there_only_if_it_is_chosen() {
    assert_eq!(holds("nvtxGlobals_v3"), cfg!(all(feature = "nvtx", not(feature = "off"))));
}

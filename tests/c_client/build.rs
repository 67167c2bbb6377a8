//! Compiles the C clients against NVTX's own headers.

#[path = "../support/headers.rs"]
mod headers;

use std::env;

/// Names a folder of headers that have the extensions. `.ci/install-tools` sets it.
const EXTENSION_HEADERS: &str = "NVTX_TEST_HEADERS";

fn main() {
    let sources = ["../fixtures/nsys/edge.c", "src/careless.c"];
    sources.iter().for_each(|source| println!("cargo::rerun-if-changed={source}"));
    let include = headers::nvtx_include(env::var("OUT_DIR").unwrap().as_ref());
    cc::Build::new()
        .files(sources)
        .include(include)
        .define("main", "edge")
        .warnings(false)
        .compile("clients");

    println!("cargo::rerun-if-changed=src/extensions");
    println!("cargo::rerun-if-env-changed={EXTENSION_HEADERS}");
    println!("cargo::rustc-check-cfg=cfg(has_extensions)");
    let Some(include) = env::var_os(EXTENSION_HEADERS) else { return };
    println!("cargo::rustc-cfg=has_extensions");
    let client = |name: &str| {
        let mut build = cc::Build::new();
        build.file(format!("src/extensions/{name}.c")).include(&include).warnings(false);
        build
    };
    client("timed").compile("timed");
    client("payloads").define("CLIENT", "payloads").compile("payloads");
    let mut older = client("payloads");
    older.define("CLIENT", "payloads_0103").define("NVTX_EXT_PAYLOAD_COMPATID", "0x0103");
    older.compile("payloads_0103");
}

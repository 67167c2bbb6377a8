//! Compiles the C clients against NVTX's own headers.

#[path = "../support/headers.rs"]
mod headers;

fn main() {
    let sources = ["../fixtures/nsys/edge.c", "src/careless.c"];
    sources.iter().for_each(|source| println!("cargo::rerun-if-changed={source}"));
    let include = headers::nvtx_include(std::env::var("OUT_DIR").unwrap().as_ref());
    cc::Build::new()
        .files(sources)
        .include(include)
        .define("main", "edge")
        .warnings(false)
        .compile("clients");
}

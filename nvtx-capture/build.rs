//! Refuses, by name, the targets that the recorder does not support.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let setting = |name: &str| std::env::var(name).unwrap_or_default();
    let is_supported = setting("CARGO_CFG_TARGET_OS") == "linux"
        && setting("CARGO_CFG_TARGET_POINTER_WIDTH") == "64"
        && setting("CARGO_CFG_TARGET_ENDIAN") == "little"
        && ["x86_64", "aarch64"].contains(&setting("CARGO_CFG_TARGET_ARCH").as_str());
    if !is_supported {
        println!(
            "cargo::error=nvtx-capture supports 64-bit Linux on x86-64 and aarch64, not {}. List it \
             under [target.'cfg(target_os = \"linux\")'.dev-dependencies]; nvtx-runtime builds everywhere.",
            setting("TARGET")
        );
    }
}

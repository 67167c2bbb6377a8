//! A tool that is linked in, and so defines the symbols that point to its entry points.

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
macro_rules! entry_point {
    ($function:ident: $type:ty = $pointer:ident to $symbol:ident) => {
        // Stable Rust has no weak symbols. `.weak` on the tool's symbol would clash with its
        // definition under fat LTO, which `.weakref` does not. The pointer itself is weak, and
        // defined only once in a module, so that two copies of this crate can share it.
        std::arch::global_asm!(
            concat!(".ifndef ", stringify!($pointer)),
            concat!(".weakref ", stringify!($pointer), "_target, ", stringify!($symbol)),
            concat!(".pushsection .data.rel.ro.", stringify!($pointer), ", \"aw\""),
            concat!(".weak ", stringify!($pointer)),
            concat!(".hidden ", stringify!($pointer)),
            ".balign 8",
            concat!(stringify!($pointer), ": .8byte ", stringify!($pointer), "_target"),
            ".popsection",
            ".endif",
        );

        pub(super) fn $function() -> Option<$type> {
            unsafe extern "C" {
                static $pointer: *const Option<$type>;
            }

            // SAFETY: the linker sets the pointer to null or to the symbol, whose type NVTX fixes.
            // C code in the same binary defines that symbol as null when there is no tool.
            unsafe { $pointer.as_ref().copied().flatten() }
        }
    };
}

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
macro_rules! entry_point {
    ($function:ident: $type:ty = $pointer:ident to $symbol:ident) => {
        pub(super) fn $function() -> Option<$type> {
            None
        }
    };
}

entry_point! {
    core: nvtx_protocol::abi::Initialize
        = nvtx_runtime_static_tool to InitializeInjectionNvtx2_fnptr
}
entry_point! {
    extensions: nvtx_protocol::ext::Initialize
        = nvtx_runtime_static_extensions to InitializeInjectionNvtxExtension_fnptr
}

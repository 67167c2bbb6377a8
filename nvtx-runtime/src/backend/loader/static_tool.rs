//! A tool that is linked in, and so defines `InitializeInjectionNvtx2_fnptr`.

use nvtx_protocol::abi::Initialize;

// Stable Rust has no weak symbols. `.weak` on the tool's symbol would clash with its definition
// under fat LTO, which `.weakref` does not. The pointer itself is weak, and defined only once in
// a module, so that two copies of this crate can share it.
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
std::arch::global_asm!(
    ".ifndef nvtx_runtime_static_tool",
    ".weakref nvtx_runtime_static_tool_target, InitializeInjectionNvtx2_fnptr",
    ".pushsection .data.rel.ro.nvtx_runtime_static_tool, \"aw\"",
    ".weak nvtx_runtime_static_tool",
    ".hidden nvtx_runtime_static_tool",
    ".balign 8",
    "nvtx_runtime_static_tool: .8byte nvtx_runtime_static_tool_target",
    ".popsection",
    ".endif",
);

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
pub(super) fn find() -> Option<Initialize> {
    unsafe extern "C" {
        static nvtx_runtime_static_tool: *const Option<Initialize>;
    }

    // SAFETY: the linker sets the pointer to null or to the symbol, whose type NVTX fixes. C code
    // in the same binary defines that symbol as null when there is no tool.
    unsafe { nvtx_runtime_static_tool.as_ref().copied().flatten() }
}

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
pub(super) fn find() -> Option<Initialize> {
    None
}

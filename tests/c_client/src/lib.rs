//! NVTX clients in C.

unsafe extern "C" {
    /// Every kind of core call, as Nsight recorded it in `edge.sqlite`.
    pub safe fn edge() -> i32;
    /// Null pointers, short structs, unknown types and bad text.
    pub safe fn careless();
}

#[cfg(has_extensions)]
unsafe extern "C" {
    safe fn payloads();
    safe fn payloads_0103();
    safe fn counters();
    safe fn deferred();
}

/// Runs the function of this name in `src/extensions`.
pub fn use_extensions(client: &str) {
    match client {
        #[cfg(has_extensions)]
        "payloads" => payloads(),
        #[cfg(has_extensions)]
        "payloads_0103" => payloads_0103(),
        #[cfg(has_extensions)]
        "counters" => counters(),
        #[cfg(has_extensions)]
        "deferred" => deferred(),
        _ => panic!("`{client}` was not compiled; source .ci/install-tools for its headers"),
    }
}

//! NVTX clients in C.

unsafe extern "C" {
    /// Every kind of core call, as Nsight recorded it in `edge.sqlite`.
    pub safe fn edge() -> i32;
    /// Null pointers, short structs, unknown types and bad text.
    pub safe fn careless();
}

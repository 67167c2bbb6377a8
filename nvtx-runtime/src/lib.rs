//! NVTX annotations for Rust that cost nothing without a profiler and follow work across threads.

//! The annotation macros of nvtx-runtime.

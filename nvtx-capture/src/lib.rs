//! Capture, assert on and replay NVTX ranges in ordinary Rust tests, with no GPU.

//! The `nvtx` command.

fn main() {}

//! The examples, tests and benchmarks of the workspace.

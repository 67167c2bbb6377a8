//! What the probes share. Each probe prints a JSON object of nanoseconds per call, by subject.

pub mod functions;
mod timing;

pub use timing::{Subject, compare, on_two_threads, time};

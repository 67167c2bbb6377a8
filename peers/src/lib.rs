//! What the probes share. Each probe prints a JSON object of nanoseconds per call, by subject.

pub mod functions;
mod timing;

pub use timing::{Subject, compare, time, time_on_two_threads};

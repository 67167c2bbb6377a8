//! Runs programs under the real Nsight Systems, which needs no GPU for NVTX. `nsys` must be on PATH.

#[path = "../support/headers.rs"]
mod headers;
#[path = "../support/parallel_read.rs"]
mod parallel_read;
#[path = "../support/programs.rs"]
mod programs;
#[path = "../support/with_fields.rs"]
mod with_fields;

mod annotations;
mod examples;
mod exports;
mod fields;
mod gpu;
mod recorder;
mod replay;
mod support;

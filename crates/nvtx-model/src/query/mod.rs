//! What users ask of a timeline, through small `Copy` views of its rows.

mod assertions;
mod call;
mod counter;
mod edge;
mod failure;
mod fields;
mod gpu;
mod gpu_shares;
mod range;
mod seams;
mod thread;
mod time;
mod timeline;
mod tree;
mod views;
mod walk;

pub use edge::{Anchor, Edge};
pub use fields::Outcome;
pub use gpu_shares::GpuTotals;
pub use timeline::nanos;
pub use tree::Tree;
pub use views::{Call, Counter, CudaCall, GpuStream, GpuWork, Mark, Process, Range, Task, Thread};
pub use walk::Step;

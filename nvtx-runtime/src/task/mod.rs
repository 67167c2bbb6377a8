//! `nvtx_task!`: picks up a call where a job is wrapped, and makes it current where the job runs.

mod carried;
mod held;
mod job;
mod prepared;
mod ring;

pub use held::{IsClosure, IsFuture, IsNeither, Probe};
pub use prepared::Prepared;

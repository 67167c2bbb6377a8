//! The sums and distributions that reports are made of.

mod cpu;
mod distribution;
mod durations;
mod payloads;
mod rank;
mod stretches;
mod time;

pub(crate) use cpu::CpuTally;
pub use distribution::Distribution;
pub(crate) use durations::Durations;
pub use payloads::PayloadSum;
pub(crate) use payloads::PayloadTally;
pub use rank::keep_top;
pub(crate) use stretches::Stretches;
pub(crate) use time::{duration, fraction};

//! The sums and distributions that reports are made of.

mod distribution;
mod payloads;
mod rank;
mod stretches;
mod time;

pub use distribution::Distribution;
pub use payloads::PayloadSum;
pub(crate) use payloads::PayloadTally;
pub use rank::keep_top;
pub(crate) use stretches::Stretches;
pub(crate) use time::{duration, fraction};

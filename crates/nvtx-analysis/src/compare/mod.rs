//! What changed between runs, and whether that may pass.

mod change;
mod comparison;
mod failure;
mod gate;

pub use change::{Change, Measure, Side, Spread, Status};
pub use comparison::Comparison;
pub use failure::{Failure, Run};
pub use gate::{Gate, Verdict};

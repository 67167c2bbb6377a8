//! What changed between runs, and whether that may pass.

mod change;
mod comparison;
mod failure;
mod gate;
mod gone;
mod interval;
mod measure;
mod numbered;
mod sequence;
mod student;

pub use change::{Change, Side, Spread, Status};
pub use comparison::Comparison;
pub use failure::{Failure, Run};
pub use gate::{Gate, Ruling, Verdict};
pub use interval::Interval;
pub use measure::Measure;
pub use sequence::Sequence;

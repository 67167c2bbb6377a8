//! What `diff` and `gate` have in common: their flags, their table and their verdict.

mod changes;
mod flags;
mod verdict;

pub use flags::Flags;
#[cfg(recorder)]
pub use verdict::UNDECIDED;
pub use verdict::{Runs, conclude};

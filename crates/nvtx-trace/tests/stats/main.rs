//! The statistics, on traces whose figures can be worked out by hand.

mod calls;
mod gate;
mod ranges;
mod script;
mod threads;

//! The statistics, on traces whose figures can be worked out by hand.

mod calls;
mod continued;
mod cpu;
mod exits;
mod fields;
mod gate;
mod intervals;
mod ranges;
mod script;
mod thefts;
mod threads;

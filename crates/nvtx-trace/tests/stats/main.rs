//! The statistics, on traces whose figures can be worked out by hand.

mod calls;
mod continued;
mod cpu;
mod critical_path;
mod crowd;
mod excerpts;
mod exits;
mod fields;
mod gate;
mod gate_names;
mod gate_statistics;
mod intervals;
mod parts;
mod ranges;
mod script;
mod thefts;
mod threads;

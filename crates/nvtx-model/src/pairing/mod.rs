//! The one stage that fills the tables, and the only one that gives link marks a meaning.
//!
//! `builder` takes NVTX calls or intervals, and has `threads` open and close their spans. `links`
//! notes what each link mark says. Threads come in any order, so `finish` resolves the rest after the
//! last event. From the same notes `ownership` reads which events a capture caused, and `dependents` which
//! make up an excerpt. `parts` cuts the tables of a long stream into windows.

mod autograd;
mod builder;
mod calls;
mod context;
mod dependents;
mod finish;
mod ids;
mod late;
mod launches;
mod links;
mod ownership;
mod parents;
mod parts;
mod repeats;
mod sites;
mod sort;
mod thefts;
mod threads;
mod tracks;
mod waits;

pub use builder::TimelineBuilder;
pub(crate) use dependents::Dependents;
pub use ownership::Ownership;
pub use parts::{Part, Parts};

//! Recording to the process's own memory, for any number of listeners at once. With none, events
//! are not kept.

mod blocks;
pub(crate) mod hub;
mod listener;

pub use listener::{Beginning, Chunk, Delivery, Listener};

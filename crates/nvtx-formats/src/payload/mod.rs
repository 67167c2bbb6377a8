//! Turns the bytes that NVTX's payload and counter extensions carry into typed fields and samples.
//!
//! A reader hands [`Schemas`] what the client registered, as raw numbers, and a [`Decoder`] the bytes of
//! each event. `layout` works out where C puts each member, `walk` reads them, and `event`, `deferred`
//! and `counter` say what they mean. Nothing is read outside the bytes given.

mod call;
mod counter;
mod decoder;
mod deferred;
mod event;
mod layout;
mod place;
mod problem;
mod registry;
mod scalar;
mod schema;
mod site;
#[cfg(test)]
mod tests;
mod walk;

pub use call::{Call, Timestamp};
pub use counter::Sample;
pub use decoder::Decoder;
pub use registry::Schemas;
pub use schema::{Blob, Counter, Entry, Enum, Schema, Semantics, Strings, Variant};

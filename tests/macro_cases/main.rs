//! Programs that an annotation must not change, as edition 2024.
//!
//! Each must compile without a warning, and pass with and without a tool. Clippy's stricter groups
//! are on, so `cargo clippy` shows that they find nothing in generated code.
#![deny(warnings)]
#![warn(clippy::pedantic, clippy::nursery)]
#![allow(clippy::unused_async, reason = "many programs need only the signature")]

#[macro_use]
mod harness;
#[path = "../support/mod.rs"]
mod support;

programs! {
    in "programs":
    #[allow(clippy::borrow_as_ptr)]
    tail_temporaries_and_unsafe_attributes_2024,
}

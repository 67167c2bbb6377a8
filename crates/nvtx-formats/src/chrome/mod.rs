//! Chrome's trace event format. `parse` finds the entries, and `read` says what they mean.

mod extension;
#[cfg(feature = "chrome")]
mod parse;
#[cfg(feature = "chrome")]
mod read;
#[cfg(feature = "export")]
mod write;

#[cfg(feature = "chrome")]
pub use parse::{Document, Entry, IfInvalid, Json, Place, parse};
#[cfg(feature = "chrome")]
pub(crate) use read::{holds_events, read};
#[cfg(feature = "export")]
pub use write::{ChromeWriter, write_chrome};

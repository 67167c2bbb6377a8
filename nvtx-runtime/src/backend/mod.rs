//! The way to the tool. This is the one place where features and targets choose between them.
//!
//! Each backend has `may_be_attached`, the check that every annotation makes first, and `tool`,
//! which finds the tool if nobody has yet. Only 64-bit Unix and Windows have tools.

mod tool;

#[cfg(any(feature = "off", miri, not(all(target_pointer_width = "64", any(unix, windows)))))]
#[path = "none.rs"]
mod chosen;

#[cfg(not(any(feature = "off", miri, not(all(target_pointer_width = "64", any(unix, windows))))))]
#[cfg_attr(feature = "nvtx", path = "vendor.rs")]
#[cfg_attr(not(feature = "nvtx"), path = "loader/mod.rs")]
mod chosen;

#[cfg(not(any(feature = "off", miri, not(all(target_pointer_width = "64", any(unix, windows))))))]
mod search;

pub(crate) use chosen::{may_be_attached, tool};
use nvtx_protocol::abi::Functions;
pub(crate) use tool::Tool;

/// Whether the feature `off` is on.
pub const OFF: bool = cfg!(feature = "off");

/// The attached tool's functions.
pub fn functions() -> Option<&'static Functions> {
    tool().map(|tool| &tool.core)
}

//! The way to the tool. This is the one place where features and targets choose between them.
//!
//! Each backend has `may_be_attached`, the check that every annotation makes first, and
//! `functions`, which finds the tool if nobody has yet. Only 64-bit Unix and Windows have tools.

/// Whether the feature `off` is on.
pub const OFF: bool = cfg!(feature = "off");

#[cfg(any(feature = "off", miri, not(all(target_pointer_width = "64", any(unix, windows)))))]
#[path = "none.rs"]
mod chosen;

#[cfg(not(any(feature = "off", miri, not(all(target_pointer_width = "64", any(unix, windows))))))]
#[cfg_attr(feature = "nvtx", path = "vendor.rs")]
#[cfg_attr(not(feature = "nvtx"), path = "loader/mod.rs")]
mod chosen;

pub use chosen::functions;
pub(crate) use chosen::may_be_attached;

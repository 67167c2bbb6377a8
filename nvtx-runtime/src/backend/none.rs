//! No tool, ever.

use nvtx_protocol::abi::Functions;

#[inline(always)]
pub(crate) fn may_be_attached() -> bool {
    false
}

/// The attached tool's functions.
#[inline(always)]
pub fn functions() -> Option<&'static Functions> {
    None
}

//! No tool, ever.

use super::tool::Tool;

#[inline(always)]
pub(crate) fn may_be_attached() -> bool {
    false
}

#[inline(always)]
pub(crate) fn tool() -> Option<&'static Tool> {
    None
}

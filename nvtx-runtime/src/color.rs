//! Colours, and how the automatic ones are chosen.

use crate::text::stable_hash;

/// The colour of a range or mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Color {
    /// Opens a call, which takes the next of 16 colours and hands it to its tasks. Only
    /// [`Domain::push`](crate::Domain::push) can open one; elsewhere this is `Inherit`.
    Auto,
    /// The current call's colour, or none outside a call.
    Inherit,
    /// A colour that depends only on the name, and so is the same in every run.
    ByName,
    /// `0xRRGGBB`.
    Rgb(u32),
}

/// Each channel is in the middle of its range, where both black and white text can be read.
pub(crate) fn of_name(name: &[u8]) -> u32 {
    // FNV alone gives names that differ in their last letter nearly the same colour.
    let mixed = stable_hash(name).wrapping_mul(0x9E37_79B1) >> 8;
    0x505050 + (mixed & 0x7F7F7F)
}

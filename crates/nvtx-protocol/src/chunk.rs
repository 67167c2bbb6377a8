//! A chunk: a header, here as byte offsets, and then [records](crate::record).

/// `u32`: the [`Kind`].
pub const KIND: usize = 0;
/// `u32`: the chunk's size, header included.
pub const SIZE: usize = 4;
/// `u32`: the bytes that hold whole records, header included.
pub const USED: usize = 8;
/// Set in that word once the chunk will get no more.
pub const SEALED: u32 = 1 << 31;
/// `u32`: for whoever holds the chunk in memory, and 0 in a file.
pub const SPARE: usize = 12;
/// `u64`: its place among the recording's chunks, in the order in which they were begun.
pub const NUMBER: usize = 16;
/// An [`Anchor`] taken when it was begun.
pub const ANCHOR: usize = 24;
/// Where the records begin.
pub const HEADER: usize = 40;
/// A chunk's size is a multiple of this.
pub const ALIGNMENT: usize = 8;
/// No chunk is larger.
pub const MAX_SIZE: usize = 4 << 20;

/// What a chunk holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Kind {
    /// What a thread did.
    Events = u32::from_le_bytes(*b"EVNT"),
    /// Names and schemas that any chunk may refer to, so a reader takes these first.
    Definitions = u32::from_le_bytes(*b"DEFS"),
    /// Stands in for the chunk of events with the same number, for a reader of another time.
    Summary = u32::from_le_bytes(*b"SUMM"),
}

impl Kind {
    /// The kind that a chunk's first word stands for.
    pub fn of(word: u32) -> Option<Self> {
        [Self::Events, Self::Definitions, Self::Summary]
            .into_iter()
            .find(|&kind| kind as u32 == word)
    }
}

/// One instant on both clocks. Two of them give the rate of ticks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Anchor {
    /// The clock that stamps records.
    pub ticks: u64,
    /// The system's monotonic clock.
    pub nanos: u64,
}

impl Anchor {
    pub fn to_bytes(self) -> [u8; 16] {
        (u128::from(self.nanos) << 64 | u128::from(self.ticks)).to_le_bytes()
    }
}

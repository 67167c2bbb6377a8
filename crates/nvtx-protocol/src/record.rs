//! The recorder's records, and the chunks that hold them. `docs/formats.md` has the layout.
//!
//! A record is a run of little-endian 32-bit words. The first is its [`Head`], the second the
//! clock's ticks since the record before it in the chunk, and [`Kind`] says what follows. *Text* is
//! a length in bytes, then the bytes, padded to a whole word. A *name* is 0 for none, a registered
//! string's id, or [`LOCAL_TEXT`] plus the number of a `Text` record in the same chunk.

/// Bytes in a word.
pub const WORD: usize = 4;
/// Longer text is cut to this many bytes.
pub const MAX_TEXT: usize = 65_536;
/// Marks a name as the number of a `Text` record, counted from 0 in each chunk.
pub const LOCAL_TEXT: u32 = 1 << 31;
/// The largest domain id. 0 is the default domain.
pub const MAX_DOMAIN: u32 = (1 << 22) - 1;

/// What a record is, and the words that follow its first two.
///
/// *Attributes* are a name, then those of colour, category and payload (two words) that the head
/// announces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Attributes.
    Push = 1,
    /// Nothing.
    Pop,
    /// Attributes.
    Mark,
    /// Attributes, range id.
    Start,
    /// Range id.
    End,
    /// The clock's full value (two words), where a difference would not fit.
    Time,
    /// Process id, thread id: whose records follow.
    Thread,
    /// Text.
    Text,
    /// String id, text. Only in a chunk of definitions.
    DefineString,
    /// Text, the name of the head's domain. Only in a chunk of definitions.
    DefineDomain,
    /// Category, text.
    NameCategory,
    /// Thread id, text.
    NameThread,
    /// Nothing.
    CreateDomain,
    /// Nothing.
    DestroyDomain,
    /// Resource id, name, identifier type, identifier (two words).
    CreateResource,
    /// Resource id.
    DestroyResource,
}

impl Kind {
    const ALL: [Self; 16] = [
        Self::Push,
        Self::Pop,
        Self::Mark,
        Self::Start,
        Self::End,
        Self::Time,
        Self::Thread,
        Self::Text,
        Self::DefineString,
        Self::DefineDomain,
        Self::NameCategory,
        Self::NameThread,
        Self::CreateDomain,
        Self::DestroyDomain,
        Self::CreateResource,
        Self::DestroyResource,
    ];
}

/// A record's first word: kind in bits 0-4, "has a colour" in bit 5, "has a category" in bit 6,
/// NVTX's payload type in bits 7-9 and the domain id in the rest.
#[derive(Clone, Copy, Debug)]
pub struct Head(pub u32);

impl Head {
    pub const COLOR: u32 = 1 << 5;
    pub const CATEGORY: u32 = 1 << 6;
    pub const PAYLOAD_SHIFT: u32 = 7;
    const DOMAIN_SHIFT: u32 = 10;

    #[inline]
    pub const fn new(kind: Kind, domain: u32) -> Self {
        Self(kind as u32 | domain << Self::DOMAIN_SHIFT)
    }

    #[inline]
    pub fn kind(self) -> Option<Kind> {
        let number = (self.0 & 0x1F) as usize;
        Kind::ALL.get(number.wrapping_sub(1)).copied()
    }

    #[inline]
    pub const fn has_color(self) -> bool {
        self.0 & Self::COLOR != 0
    }

    #[inline]
    pub const fn has_category(self) -> bool {
        self.0 & Self::CATEGORY != 0
    }

    #[inline]
    pub const fn payload_type(self) -> u8 {
        (self.0 >> Self::PAYLOAD_SHIFT & 7) as u8
    }

    #[inline]
    pub const fn domain(self) -> u32 {
        self.0 >> Self::DOMAIN_SHIFT
    }
}

/// What a chunk holds. The value is the chunk's first word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum ChunkKind {
    /// What threads did, one thread after another.
    Events = u32::from_le_bytes(*b"EVNT"),
    /// Names that any chunk may refer to, so a reader takes these first.
    Definitions = u32::from_le_bytes(*b"DEFS"),
}

/// Byte offsets in a chunk's header.
pub mod chunk {
    /// `u32`: the [`ChunkKind`](super::ChunkKind), stored last.
    pub const KIND: usize = 0;
    /// `u32`: the chunk's size, header included.
    pub const SIZE: usize = 4;
    /// `u32`: the bytes that hold whole records, header included. Stored after each record.
    pub const USED: usize = 8;
    /// Set in that word once the chunk will get no more.
    pub const SEALED: u32 = 1 << 31;
    /// An [`Anchor`](super::Anchor) taken when the chunk was made.
    pub const ANCHOR: usize = 16;
    /// Where the records begin.
    pub const HEADER: usize = 32;
    /// No chunk is larger.
    pub const MAX_SIZE: usize = 4 << 20;
}

/// One instant on both clocks. Two of them give the rate of ticks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Anchor {
    /// The clock that stamps records.
    pub ticks: u64,
    /// The system's monotonic clock.
    pub nanos: u64,
}

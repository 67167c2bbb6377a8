//! The recorder's records, and the chunks that hold them. `docs/protocol.md` has the layout.
//!
//! A record is a run of little-endian 32-bit words: its [`Head`], the clock's ticks since the record
//! before it, its fields, and perhaps a *tail*, which is a length and that many bytes, padded to a
//! word. The head alone says how many fields there are and whether a tail follows, so a reader can
//! skip a record that it does not know.

/// Bytes in a word.
pub const WORD: usize = 4;
/// Longer text is cut to this many bytes.
pub const MAX_TEXT: usize = 65_536;
/// The most bytes that an event's payloads may have together.
pub const MAX_PAYLOADS: usize = 64 << 20;
/// A *name* is 0 for none, a registered string's id, or this plus a place that a `Text` record of
/// the same chunk has filled.
pub const LOCAL_TEXT: u32 = 1 << 31;
/// How many such places there are.
pub const TEXT_PLACES: usize = 128;
/// The largest id of a domain or a style. 0 is the default domain.
pub const MAX_DOMAIN: u32 = u32::MAX >> Head::DOMAIN_SHIFT;
/// Set in a tail's length if its bytes came in the `Part` records before it.
pub const IN_PARTS: u32 = 1 << 31;
/// In place of the size of a payload that could not be copied.
pub const NOT_COPIED: u32 = u32::MAX;
/// In place of a rank, a count or a status that is not known.
pub const UNKNOWN: u32 = u32::MAX;

macro_rules! kinds {
    ($($(#[$doc:meta])* $name:ident = $number:literal,)*) => {
        /// What a record is. Each lists its fields, then after a semicolon its tail.
        ///
        /// *Attributes* are a name, then those of colour, category and payload that the head announces.
        /// *Payloads* are, for each, a schema's id and an address (64 bits each), a size and the bytes.
        /// Numbers of 64 bits, the extensions' ids among them, take two words.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Kind {
            $($(#[$doc])* $name = $number,)*
        }

        impl Kind {
            #[inline]
            const fn numbered(number: u32) -> Option<Self> {
                match number {
                    $($number => Some(Self::$name),)*
                    _ => None,
                }
            }
        }
    };
}

kinds! {
    /// Attributes; perhaps payloads.
    Push = 1,
    /// Attributes; perhaps payloads.
    Mark = 2,
    /// Attributes, range id; perhaps payloads.
    Start = 3,
    /// Nothing; perhaps payloads.
    Pop = 4,
    /// Range id; perhaps payloads.
    End = 5,
    /// Counter, value.
    SampleI64 = 6,
    /// Counter, value.
    SampleF64 = 7,
    /// Counter; one payload.
    Sample = 8,
    /// Counter, the reason why it has no value.
    NoSample = 9,
    /// Counter, flags; the samples and their times, as two payloads.
    SampleBatch = 10,
    /// Nothing; the payloads of an event that holds its own times.
    Deferred = 11,
    /// Scope; such events and what they point to, as two payloads.
    DeferredBatch = 12,
    /// Job id. The head has a style in place of a domain, as have the next two.
    Submit = 13,
    /// Job id, and perhaps a payload's type and bits: an `enter` mark and a push.
    Run = 14,
    /// Job id: a pop and an `exit` mark.
    Leave = 15,
    /// Category; its name.
    NameCategory = 16,
    /// Thread id; its name.
    NameThread = 17,
    /// Nothing.
    CreateDomain = 18,
    /// Nothing.
    DestroyDomain = 19,
    /// Resource id, name, identifier type, identifier.
    CreateResource = 20,
    /// Resource id.
    DestroyResource = 21,
    /// Style, index, and perhaps a payload's type and bits: a push and a `call` mark.
    Call = 22,
    /// The clock's full value, where a difference would not fit.
    Time = 32,
    /// Process id, thread id, image: whose records follow.
    Thread = 33,
    /// Place; the text that fills it from here on.
    Text = 34,
    /// Offset; bytes of the tail of this thread's next record that is [`IN_PARTS`].
    Part = 35,
    /// String id; its text.
    DefineString = 36,
    /// Nothing; the name of the head's domain.
    DefineDomain = 37,
    /// Id; a schema.
    DefineSchema = 38,
    /// Id; an enum.
    DefineEnum = 39,
    /// Id; a counter.
    DefineCounter = 40,
    /// Id; its predefined clock and its ticks a second.
    DefineClock = 41,
    /// Nothing; two clocks, one instant on each, and the second's ticks in one of the first, or 0.
    SyncClocks = 42,
    /// String id, line; the source file of the ranges that have that string as their name.
    DefineSite = 43,
    /// Id, name, category, colour, copy: a [`Style`](crate::shortcuts::Style) in the head's domain.
    DefineStyle = 44,
    /// Nothing; a key, `=` and a value that describe the recording.
    Source = 48,
    /// Process id, its parent's, rank, number of ranks; its name.
    Process = 49,
    /// Process id, [`Ending`](crate::ending::Ending) (two words).
    ProcessEnd = 50,
    /// Thread id; the name that the system has for it.
    SystemName = 51,
    /// The thread's time on a CPU and its time waiting for one, in nanoseconds from any origin.
    CpuTime = 52,
    /// Nothing; the records that are still open from before this chunk of a ring.
    Past = 53,
    /// Nothing: the time of the first or the last event of the chunk that this one sums up.
    Bound = 54,
}

impl Kind {
    /// Whether only NVTX's payload and counter extensions give rise to it.
    pub const fn is_of_extension(self) -> bool {
        matches!(self as u32, 6..=12 | 38..=42)
    }
}

/// A record's first word: its kind in bits 0-5, its shape in bits 6-10 and its domain in the rest.
#[derive(Clone, Copy, Debug)]
pub struct Head(pub u32);

impl Head {
    /// In the shape of attributes, as are the next two.
    pub const COLOR: u32 = 1 << 6;
    pub const CATEGORY: u32 = 1 << 7;
    /// Three bits: NVTX's type of number, 0 for none, or [`Self::PAYLOADS`].
    pub const PAYLOAD_SHIFT: u32 = 8;
    const PAYLOADS: u32 = 7;
    /// Any other shape is four bits that count the fields, and this.
    const TAIL: u32 = 1 << 10;
    const FIELDS_SHIFT: u32 = 6;
    const DOMAIN_SHIFT: u32 = 11;

    /// The head of attributes that are only a name.
    #[inline]
    pub const fn named(kind: Kind, domain: u32) -> Self {
        Self(kind as u32 | domain << Self::DOMAIN_SHIFT)
    }

    /// The head of any other record, which has fewer than 16 fields.
    #[inline]
    pub const fn plain(kind: Kind, domain: u32, fields: usize) -> Self {
        Self(Self::named(kind, domain).0 | (fields as u32) << Self::FIELDS_SHIFT)
    }

    /// Attributes must have no number as their payload.
    #[inline]
    #[must_use]
    pub const fn with_tail(self) -> Self {
        let payloads = Self::PAYLOADS << Self::PAYLOAD_SHIFT;
        Self(self.0 | if self.has_attributes() { payloads } else { Self::TAIL })
    }

    #[inline]
    const fn number(self) -> u32 {
        self.0 & 0x3F
    }

    /// `None` for a kind of a later version.
    #[inline]
    pub const fn kind(self) -> Option<Kind> {
        Kind::numbered(self.number())
    }

    /// How many NVTX calls of the program it stands for, which to skip it is to lose.
    pub const fn events(self) -> u64 {
        match self.kind() {
            Some(Kind::Run | Kind::Leave | Kind::Call) => 2,
            _ => (self.number() < Kind::Time as u32) as u64,
        }
    }

    /// Whether a timeline shows it at the record's own time.
    #[inline]
    pub const fn is_instant(self) -> bool {
        self.is_timed()
            && !matches!(
                self.kind(),
                Some(Kind::SampleBatch | Kind::Deferred | Kind::DeferredBatch)
            )
    }

    /// Whether it stands for something that a timeline shows.
    #[inline]
    pub const fn is_timed(self) -> bool {
        self.number() < Kind::NameCategory as u32 || self.number() == Kind::Call as u32
    }

    #[inline]
    const fn has_attributes(self) -> bool {
        self.number() <= Kind::Start as u32
    }

    #[inline]
    pub const fn has_color(self) -> bool {
        self.0 & Self::COLOR != 0
    }

    #[inline]
    pub const fn has_category(self) -> bool {
        self.0 & Self::CATEGORY != 0
    }

    /// NVTX's type of the number that attributes carry.
    #[inline]
    pub const fn payload_type(self) -> Option<u8> {
        match self.0 >> Self::PAYLOAD_SHIFT & 7 {
            0 | Self::PAYLOADS => None,
            number => Some(number as u8),
        }
    }

    #[inline]
    pub const fn domain(self) -> u32 {
        self.0 >> Self::DOMAIN_SHIFT
    }

    /// How many words of fields there are, and whether a tail follows them.
    #[inline]
    pub const fn shape(self) -> (usize, bool) {
        if !self.has_attributes() {
            return ((self.0 >> Self::FIELDS_SHIFT & 15) as usize, self.0 & Self::TAIL != 0);
        }
        let announced = self.has_color() as usize
            + self.has_category() as usize
            + 2 * self.payload_type().is_some() as usize;
        let id = (self.number() == Kind::Start as u32) as usize;
        (1 + announced + id, self.0 >> Self::PAYLOAD_SHIFT & 7 == Self::PAYLOADS)
    }
}

/// A record, not yet interpreted.
#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    pub head: Head,
    /// Ticks since the record before it in the chunk.
    pub elapsed: u32,
    pub fields: &'a [u8],
    pub tail: Tail<'a>,
}

/// What follows a record's fields.
#[derive(Clone, Copy, Debug)]
pub enum Tail<'a> {
    /// Empty if there is none.
    Here(&'a [u8]),
    /// This many bytes, in the `Part` records before.
    InParts(usize),
}

impl<'a> Record<'a> {
    /// Takes the first record off `bytes`, if all of it is there.
    #[inline(always)]
    pub fn take(bytes: &mut &'a [u8]) -> Option<Self> {
        let word = |bytes: &'a [u8]| {
            bytes.split_first_chunk().map(|(word, rest)| (u32::from_le_bytes(*word), rest))
        };
        let (head, rest) = word(bytes)?;
        let (elapsed, rest) = word(rest)?;
        let (head, (count, has_tail)) = (Head(head), Head(head).shape());
        let (fields, mut rest) = rest.split_at_checked(count * WORD)?;
        let mut tail = Tail::Here(&[]);
        if has_tail {
            let (len, after) = word(rest)?;
            (tail, rest) = match len.checked_sub(IN_PARTS) {
                Some(len) => (Tail::InParts(len as usize), after),
                None => {
                    let padded = (len as usize).next_multiple_of(WORD);
                    let (padded, after) = after.split_at_checked(padded)?;
                    (Tail::Here(&padded[..len as usize]), after)
                }
            };
        }
        *bytes = rest;
        Some(Self { head, elapsed, fields, tail })
    }
}

/// The heads of the whole records in `bytes`.
pub fn heads(mut bytes: &[u8]) -> impl Iterator<Item = Head> {
    core::iter::from_fn(move || Record::take(&mut bytes).map(|record| record.head))
}

/// The ticks of the first and the last range, mark or single sample in `bytes`.
pub fn span(mut bytes: &[u8]) -> Option<[u64; 2]> {
    let (mut ticks, mut first, mut last) = (0u64, u64::MAX, 0);
    while let Some(Record { head, elapsed, fields, .. }) = Record::take(&mut bytes) {
        ticks = ticks.wrapping_add(elapsed.into());
        if head.is_instant() || head.number() == Kind::Bound as u32 {
            (first, last) = (first.min(ticks), last.max(ticks));
        } else if head.number() == Kind::Time as u32 {
            ticks = u64::from_le_bytes(*fields.first_chunk()?);
        }
    }
    (first <= last).then_some([first, last])
}

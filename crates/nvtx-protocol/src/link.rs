//! The marks that tie tasks to calls. `docs/protocol.md` describes the protocol.
//!
//! A mark's name says what happened, its payload to whom, and its category in which copy of the
//! runtime.

/// The domain of every link mark.
pub const DOMAIN: &str = "nvtx.links";

/// The payload of a [`Link::Continue`] whose range stays on its thread's stack. With 0 it leaves.
pub const GUARD: u64 = 1;

/// What the name of a [`Link::Name`] mark begins with.
pub const NAME_PREFIX: &str = "name ";

/// The name of a mark that stands for a [`Link::Enter`] before the next pushed range, and a [`Link::Exit`]
/// after it. Only Nsight and the like get it, so it is never in a stream of calls.
pub const RUN: &str = "run";

/// KvikIO's palette, so that its timelines and ours look alike.
const PALETTE: [u32; 16] = [
    0x6AC043, 0xBF49CB, 0x5D974C, 0x6048C2, 0xB3AA47, 0x5C3A71, 0xD48839, 0x6090C2, 0xD34538,
    0x61B39B, 0xCB4583, 0x395930, 0xB885C7, 0x806633, 0xD38A82, 0x7A3231,
];

/// The `0xRRGGBB` of the call with this index, and of its tasks.
#[inline]
pub const fn color_of_call(index: u32) -> u32 {
    PALETTE[index as usize % PALETTE.len()]
}

/// What a link mark says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    /// The range just opened is the call with this index.
    Call,
    /// A job was wrapped, and has this [`Id`].
    Submit,
    /// The range just started has this [`Id`].
    Async,
    /// A run or poll of this [`Id`] begins.
    Enter,
    /// A run or poll of this [`Id`] ends.
    Exit,
    /// The wrapped future with this [`Id`] completed or was dropped.
    Done,
    /// A call without a range begins: its parent's index in the high half, its own in the low.
    Branch,
    /// The code given to the capture with this number runs on this thread from here.
    Begin,
    /// That code leaves this thread.
    End,
    /// A replay begins.
    Replay,
    /// This thread does nothing but that replay.
    Adopt,
    /// The range just started continues the pushed one that is popped next. See [`GUARD`].
    Continue,
    /// The ranges of the job with this [`Id`] are named by the text after the mark's `name `.
    Name,
    /// This many events were dropped; 0 stands for an unknown number.
    Lost,
    /// The mark's fields are those of the range just opened, or of the mark just made.
    Opened,
    /// The mark's fields go to the ranges that its `nvtx.key` or `nvtx.id` names.
    Record,
    /// The mark's fields go to the range that this thread closes next.
    Closing,
}

impl Link {
    /// Every link, in the order of the discriminants.
    pub const ALL: [Self; 17] = [
        Self::Call,
        Self::Submit,
        Self::Async,
        Self::Enter,
        Self::Exit,
        Self::Done,
        Self::Branch,
        Self::Begin,
        Self::End,
        Self::Replay,
        Self::Adopt,
        Self::Continue,
        Self::Name,
        Self::Lost,
        Self::Opened,
        Self::Record,
        Self::Closing,
    ];

    /// The mark's name.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Call => "call",
            Self::Submit => "submit",
            Self::Async => "async",
            Self::Enter => "enter",
            Self::Exit => "exit",
            Self::Done => "done",
            Self::Branch => "branch",
            Self::Begin => "begin",
            Self::End => "end",
            Self::Replay => "replay",
            Self::Adopt => "adopt",
            Self::Continue => "continue",
            Self::Name => "name",
            Self::Lost => "lost",
            Self::Opened => "opened",
            Self::Record => "record",
            Self::Closing => "closing",
        }
    }

    /// The link that a mark of this name stands for, with the text that follows a [`Self::Name`].
    pub fn parse(name: &str) -> Option<(Self, &str)> {
        (Self::ALL.into_iter().find(|link| link.name() == name))
            .map(|link| (link, ""))
            .or_else(|| Some((Self::Name, name.strip_prefix(NAME_PREFIX)?)))
    }
}

/// Names a job or an async range: its call's index in the high half, flags and a serial in the low.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Id(pub u64);

impl Id {
    /// No pushed range of the job's own follows its `enter`.
    const NO_RANGE: u32 = 1 << 31;
    /// A wrapped future, which is one task over all its polls, even if it is never done.
    pub const FUTURE: u32 = 1 << 30;
    /// An async range, which is no task, even if it began before the trace did.
    pub const ASYNC: u32 = 1 << 29;
    /// The task's payload is the user's, and not its call's index.
    pub const OWN_PAYLOAD: u32 = 1 << 28;
    /// The largest serial number.
    pub const MAX_SERIAL: u32 = Self::OWN_PAYLOAD - 1;
    /// The serial of a job that was wrapped outside any call, and so took a new index.
    pub const FOUNDER: u32 = 0;

    #[inline]
    pub const fn new(call: u32, serial: u32, has_range: bool) -> Self {
        let flag = if has_range { 0 } else { Self::NO_RANGE };
        Self((call as u64) << 32 | (serial & Self::MAX_SERIAL | flag) as u64)
    }

    /// The id with these flags set.
    #[inline]
    #[must_use]
    pub const fn with(self, flags: u32) -> Self {
        Self(self.0 | flags as u64)
    }

    /// Whether this flag is set.
    #[inline]
    pub const fn has(self, flag: u32) -> bool {
        self.0 as u32 & flag != 0
    }

    /// The call's index; 0 for an async range outside any call.
    #[inline]
    pub const fn call(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// Whether each run or poll shows as a pushed range, right after its `enter`.
    #[inline]
    pub const fn has_range(self) -> bool {
        !self.has(Self::NO_RANGE)
    }

    /// Whether the call exists for this job alone.
    #[inline]
    pub const fn is_founder(self) -> bool {
        self.0 as u32 & Self::MAX_SERIAL == Self::FOUNDER
    }
}

//! How a process ended, as `.nvtx` stores it.

use crate::record::UNKNOWN;

/// How a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It is gone, and nothing tells how.
    Unknown,
    /// By itself, with this status if that is known.
    Exited(Option<u8>),
    /// By this signal.
    Killed(u8),
}

impl Ending {
    pub fn to_words(self) -> [u32; 2] {
        match self {
            Self::Unknown => [1, UNKNOWN],
            Self::Exited(status) => [2, status.map_or(UNKNOWN, u32::from)],
            Self::Killed(signal) => [3, signal.into()],
        }
    }

    /// `None` for zeros, which mean that it has not ended.
    pub fn from_words([how, number]: [u32; 2]) -> Option<Self> {
        Some(match (how, u8::try_from(number)) {
            (0, _) => return None,
            (2, status) => Self::Exited(status.ok()),
            (3, Ok(signal)) => Self::Killed(signal),
            _ => Self::Unknown,
        })
    }
}

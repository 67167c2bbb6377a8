//! Where a thread is, and what takes it out of there.

use super::rows::Index;
use crate::symbols::Symbol;

/// What something happened inside of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Scope {
    #[default]
    Root,
    Row(Index),
    /// A run or poll, whose place in the tree may not be known yet.
    Job(Index),
    /// The code given to a capture.
    Capture(Index),
}

/// Where a thread is.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Context {
    pub scope: Scope,
    pub call: Option<Index>,
}

/// What closes an entry of a thread's stack. NVTX keeps a stack per domain, so a range can close while
/// a later one of another domain is open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Closer {
    Pop(Symbol),
    Exit(Index),
    End(Index),
}

//! The rows of a timeline's tables.

use std::ops;

use nvtx_protocol::Payload;

use super::clock::Clock;
use super::id::{Id, ids};
use super::site::{SiteId, SiteRow};
use crate::event::{Ending, ThreadId};
use crate::symbols::Symbol;

ids!(
    SpanId => SpanRow,
    TrackId => ThreadRow,
    CounterId => CounterRow,
    CallId => CallRow,
    TaskId => TaskRow,
);

/// The end of something that never ended.
pub(crate) const OPEN: u64 = u64::MAX;

/// A range, or a mark, which ends where it starts. A report holds one for each, so it is kept small.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SpanRow {
    pub start: u64,
    pub end: u64,
    /// For a pushed range, the time in which it was its thread's innermost.
    pub innermost: u64,
    /// The payload's bits; or, if its site has fields, where those bits and the fields are in the values.
    pub word: u64,
    pub site: SiteId,
    pub track: TrackId,
    pub parent: Option<SpanId>,
    pub call: Option<CallId>,
}

const _: () = assert!(size_of::<SpanRow>() == 48);

impl SpanRow {
    #[inline]
    pub(crate) fn payload(&self, site: &SiteRow, values: &[u64]) -> Option<Payload> {
        Payload::from_raw(
            site.payload_type,
            if site.has_fields { values[self.word as usize] } else { self.word },
        )
    }
}

/// A process of one recording.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SourceRow {
    pub name: Symbol,
    pub host: Symbol,
    pub file: Symbol,
    pub rank: Option<u32>,
    pub wall_clock: Option<u64>,
    pub ending: Option<(u64, Ending)>,
}

#[derive(Clone, Debug)]
pub(crate) struct ThreadRow {
    pub id: ThreadId,
    pub name: Option<Symbol>,
    pub clock: Clock,
}

/// A counter of one process, with its samples.
#[derive(Clone, Debug)]
pub(crate) struct CounterRow {
    pub pid: u32,
    pub domain: Symbol,
    pub name: Symbol,
    pub unit: Symbol,
    pub samples: Vec<(u64, Payload)>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct CallRow {
    /// The runtime's index.
    pub number: u32,
    pub span: Option<SpanId>,
    pub parent: Option<CallId>,
    pub start: u64,
    /// The end of its range, tasks and child calls, whichever is last.
    pub end: u64,
    pub is_cut_short: bool,
    /// Whether it is a lone job's that holds calls, and so is no call to the user.
    pub is_carrier: bool,
}

/// One run of a closure, or one poll of a future.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RunRow {
    pub track: TrackId,
    pub span: Option<SpanId>,
    pub start: u64,
    pub end: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct TaskRow {
    pub call: CallId,
    /// When, and on which thread.
    pub submit: Option<(u64, TrackId)>,
    pub runs: ops::Range<u32>,
    pub is_cut_short: bool,
    pub end: u64,
}

/// An interval in which a thread, in the midst of a call's work, ran a task of another call.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TheftRow {
    pub track: TrackId,
    /// The call that had to wait.
    pub call: CallId,
    pub start: u64,
    pub end: u64,
}

/// An arrow that a source has beside the link marks.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct EdgeRow {
    pub domain: Symbol,
    pub name: Symbol,
    /// From where to where: a thread, a time and the range there.
    pub ends: [Option<(TrackId, u64, Option<SpanId>)>; 2],
}

//! The NVTX call that brought a payload, and the times that a payload gives.

use std::fmt;

use nvtx_model::{Event, EventKind, Sink, Stopped, ThreadId};
use nvtx_protocol::ext::entry::flag;

use super::problem::Problem;
use super::registry::Schemas;
use super::schema::Strings;
use super::walk::Leaf;

/// When, where and in which domain a client made a call.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    /// Nanoseconds since the recording began.
    pub time: u64,
    /// The thread that made it.
    pub thread: ThreadId,
    /// The domain's name.
    pub domain: &'a str,
    /// What that domain registered.
    pub schemas: &'a Schemas,
    /// The registered strings.
    pub strings: Strings<'a>,
    /// Gives a client's time as `time` is, if its clock is known.
    pub clock: &'a dyn Fn(Timestamp) -> Option<u64>,
}

impl Call<'_> {
    #[inline]
    pub(super) fn send<S: Sink + ?Sized>(
        &self,
        kind: EventKind<&str>,
        sink: &mut S,
    ) -> Result<(), Stopped> {
        sink.event(Event::new(self.time, self.thread, kind))
    }

    pub(super) fn convert(&self, time: Timestamp) -> Result<u64, Problem> {
        (self.clock)(time).ok_or(Problem::UnknownClock(time.clock))
    }
}

impl fmt::Debug for Call<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut call = f.debug_struct("Call");
        call.field("time", &self.time).field("thread", &self.thread).field("domain", &self.domain);
        call.finish_non_exhaustive()
    }
}

/// A time as a client gave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timestamp {
    /// One of `ext::time::clock`, or a registered id.
    pub clock: u64,
    /// The clock's reading.
    pub ticks: i64,
}

impl Timestamp {
    /// The time that a value stands for, if its entry says that it is one.
    pub(super) fn of(leaf: &Leaf<'_>) -> Option<Self> {
        let flags = leaf.about.flags;
        let has_role =
            matches!(flags & flag::ROLE, flag::RANGE_BEGIN | flag::RANGE_END | flag::MARK);
        (has_role || flags & flag::TIMESTAMP != 0).then_some(Self {
            clock: leaf.about.semantics.map_or(0, |semantics| semantics.clock),
            ticks: leaf.value.as_number()?.as_integer()? as i64,
        })
    }
}

//! The view of a counter.

use std::fmt;
use std::time::Duration;

use nvtx_protocol::Payload;

use super::views::{Counter, Process};
use crate::event::Value;
use crate::tables::CounterRow;

impl<'a> Counter<'a> {
    fn row(self) -> &'a CounterRow {
        &self.timeline.counters[self.row_id]
    }

    /// The name.
    #[must_use]
    pub fn name(self) -> &'a str {
        self.timeline.symbols.text(self.row().name)
    }

    /// The domain's name; empty for NVTX's default domain.
    #[must_use]
    pub fn domain(self) -> &'a str {
        self.timeline.symbols.text(self.row().domain)
    }

    /// The unit; empty if it was given none.
    #[must_use]
    pub fn unit(self) -> &'a str {
        self.timeline.symbols.text(self.row().unit)
    }

    /// The id of its process.
    #[must_use]
    pub fn pid(self) -> u32 {
        self.row().pid
    }

    /// Its process.
    #[must_use]
    pub fn process(self) -> Process<'a> {
        Process { timeline: self.timeline, pid: self.pid() }
    }

    /// The time and value of each sample, in order of time. There is at least one.
    pub fn samples(
        self,
    ) -> impl DoubleEndedIterator<Item = (Duration, Payload)> + ExactSizeIterator + Clone {
        self.row().samples.iter().map(|&(time, value)| (Duration::from_nanos(time), value))
    }

    /// The values alone. They compare with numbers: `counter.values().eq([3, 2, 1])`.
    pub fn values(
        self,
    ) -> impl DoubleEndedIterator<Item = Value<&'a str>> + ExactSizeIterator + Clone {
        self.row().samples.iter().map(|&(_, value)| Value::Number(value))
    }
}

impl fmt::Debug for Counter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Counter")
            .field("domain", &self.domain())
            .field("name", &self.name())
            .field("samples", &self.row().samples.len())
            .finish_non_exhaustive()
    }
}

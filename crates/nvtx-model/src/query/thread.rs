//! Views of threads and processes.

use std::fmt;
use std::time::{Duration, SystemTime};

use super::views::{Process, Thread};
use crate::event::{Ending, ThreadId};
use crate::tables::SourceRow;
use crate::text::Printable;

impl<'a> Thread<'a> {
    /// The operating system's ids.
    #[must_use]
    pub fn id(self) -> ThreadId {
        self.timeline.threads[self.row_id].id
    }

    /// The last name that NVTX was given for it, or else the system's.
    #[must_use]
    pub fn name(self) -> Option<&'a str> {
        self.timeline.threads[self.row_id].name.map(|name| self.timeline.symbols.text(name))
    }

    /// Its process.
    #[must_use]
    pub fn process(self) -> Process<'a> {
        Process { timeline: self.timeline, pid: self.id().pid }
    }
}

impl<'a> Process<'a> {
    fn row(self) -> &'a SourceRow {
        &self.timeline.sources[&self.pid]
    }

    /// Its id.
    #[must_use]
    pub fn pid(self) -> u32 {
        self.pid
    }

    /// Its name.
    #[must_use]
    pub fn name(self) -> Option<&'a str> {
        self.timeline.symbols.given(self.row().name)
    }

    /// The machine that it ran on.
    #[must_use]
    pub fn host(self) -> Option<&'a str> {
        self.timeline.symbols.given(self.row().host)
    }

    /// The name of the file that it was read from, without the folder.
    #[must_use]
    pub fn file(self) -> Option<&'a str> {
        self.timeline.symbols.given(self.row().file)
    }

    /// Its rank in a distributed job.
    #[must_use]
    pub fn rank(self) -> Option<u32> {
        self.row().rank
    }

    /// When its recording's time 0 was.
    #[must_use]
    pub fn wall_clock(self) -> Option<SystemTime> {
        SystemTime::UNIX_EPOCH.checked_add(Duration::from_nanos(self.row().wall_clock?))
    }

    /// When and how it ended.
    #[must_use]
    pub fn ending(self) -> Option<(Duration, Ending)> {
        self.row().ending.map(|(time, ending)| (Duration::from_nanos(time), ending))
    }
}

/// Such as `rank 3 (python on node-1)`; `process 1234` only if nothing else is known.
impl fmt::Display for Process<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = match (self.name(), self.host()) {
            (Some(name), Some(host)) => Some(format!("{name} on {host}")),
            (name, host) => name.or(host).map(str::to_owned),
        };
        let text = match (self.rank(), place) {
            (Some(rank), Some(place)) => format!("rank {rank} ({place})"),
            (Some(rank), None) => format!("rank {rank}"),
            (None, place) => place
                .or(self.file().map(|file| format!("process in {file}")))
                .unwrap_or_else(|| format!("process {}", self.pid)),
        };
        Printable(&text).fmt(f)
    }
}

impl fmt::Debug for Process<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Process")
            .field("pid", &self.pid)
            .field("name", &self.name())
            .finish_non_exhaustive()
    }
}

impl fmt::Display for Thread<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => Printable(name).fmt(f),
            None => write!(f, "thread {}", self.id().tid),
        }
    }
}

impl fmt::Debug for Thread<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Thread").field("id", &self.id()).field("name", &self.name()).finish()
    }
}

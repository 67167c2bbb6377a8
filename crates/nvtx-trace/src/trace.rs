//! A timeline together with its events, with the methods that read and write files.

use std::fmt;
use std::io::{self, Read, Write};
use std::ops::Deref;
use std::path::Path;

use nvtx_formats::Error;
use nvtx_model::{Event, Events};

use crate::timeline::Timeline;

/// Everything that a program told NVTX.
///
/// It dereferences to its [`Timeline`], which has the ranges, calls and tasks. The events are kept
/// beside it, so that it can be saved and replayed exactly.
#[derive(Clone)]
pub struct Trace {
    timeline: Timeline,
    events: Events,
}

impl Trace {
    /// Reads a file as [`Timeline::open`] does, and keeps its events too.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is no trace, is damaged, or is of a newer version.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        nvtx_formats::open_trace(&[path], &|_| {}).map(Self::from)
    }

    /// The NVTX calls in order of time, link marks included.
    pub fn events(&self) -> impl ExactSizeIterator<Item = Event<&str>> + Clone {
        self.events.calls()
    }

    /// Writes every event as ndjson, which [`read_ndjson`](Self::read_ndjson) reads back exactly.
    /// `out` needs no buffer, and is flushed.
    ///
    /// # Errors
    ///
    /// If `out` fails.
    pub fn write_ndjson(&self, out: impl Write) -> io::Result<()> {
        nvtx_formats::write_ndjson(&self.events, out)
    }

    /// Reads ndjson. If its last line is cut off, the trace has the others, and a
    /// [warning](nvtx_model::Timeline::warnings).
    ///
    /// # Errors
    ///
    /// If `input` fails, is not ndjson, has a damaged line, or is of a newer version.
    pub fn read_ndjson(input: impl Read) -> Result<Self, Error> {
        nvtx_formats::read_ndjson(input).map(Self::from)
    }

    /// Writes it to a file as ndjson, for [`open`](Self::open) or the `nvtx` command. A file that
    /// exists is replaced once the new one is whole.
    ///
    /// # Errors
    ///
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        nvtx_formats::save_ndjson(&self.events, path.as_ref())
    }

    /// Writes Chrome JSON, which reads back to the same ranges, marks, calls and tasks. `out` needs
    /// no buffer, and is flushed.
    ///
    /// # Errors
    ///
    /// If `out` fails.
    #[cfg(feature = "export")]
    pub fn write_chrome(&self, out: impl Write) -> io::Result<()> {
        nvtx_formats::write_chrome(&self.events, self, out)
    }
}

impl Deref for Trace {
    type Target = Timeline;

    fn deref(&self) -> &Timeline {
        &self.timeline
    }
}

impl fmt::Debug for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.timeline.fmt(f)
    }
}

#[doc(hidden)]
impl From<nvtx_model::Trace> for Trace {
    fn from(nvtx_model::Trace { timeline, events }: nvtx_model::Trace) -> Self {
        Self { timeline: Timeline(timeline), events }
    }
}

impl<S: AsRef<str>> FromIterator<Event<S>> for Trace {
    fn from_iter<I: IntoIterator<Item = Event<S>>>(events: I) -> Self {
        nvtx_model::Trace::from_iter(events).into()
    }
}

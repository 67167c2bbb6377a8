//! The model's timeline, with the methods that read and write files.

use std::fmt;
#[cfg(any(feature = "export", feature = "view"))]
use std::io::{self, Write};
use std::ops::Deref;
use std::path::Path;

use nvtx_formats::Error;

/// The ranges, marks, calls, tasks and threads of a trace. Times count from the recording's start.
#[derive(Clone, Default)]
pub struct Timeline(pub(crate) nvtx_model::Timeline);

impl Timeline {
    /// Reads a file, whose format is told by its content: `.nvtx`, ndjson, Chrome JSON (with the
    /// cargo feature `chrome`) or an SQLite export of Nsight Systems (`nsight`), each of them
    /// compressed or not (`gzip`).
    ///
    /// A file that was cut off yields all that is whole, and has [`warnings`](nvtx_model::Timeline::warnings).
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is no trace, is damaged, or is of a newer version.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        nvtx_formats::open_timeline(&[path], &|_| {}).map(Self)
    }

    /// Writes Perfetto's protobuf format, with an arrow from each submit to its task. `out` needs no
    /// buffer, and is flushed.
    ///
    /// # Errors
    ///
    /// If `out` fails.
    #[cfg(feature = "export")]
    pub fn write_perfetto(&self, out: impl Write) -> io::Result<()> {
        nvtx_formats::write_perfetto(self, out)
    }

    /// Writes folded stacks for a flame graph: each distinct path of ranges, with its exclusive time
    /// in nanoseconds. `out` needs no buffer, and is flushed.
    ///
    /// # Errors
    ///
    /// If `out` fails.
    #[cfg(feature = "export")]
    pub fn write_folded(&self, out: impl Write) -> io::Result<()> {
        nvtx_formats::write_folded(self, out)
    }

    /// Writes a page that shows this timeline in a browser, under the heading `title`.
    ///
    /// The page is one file and uses no network. It has a lane per thread, zoom and search, and a
    /// click on a call lights up that call's work on every thread. `out` needs no buffer.
    ///
    /// ```
    /// use nvtx_trace::{Attributes, Event, EventKind, ThreadId, Trace};
    ///
    /// let thread = ThreadId { pid: 1, tid: 1 };
    /// let trace = Trace::from_iter([
    ///     Event::new(0, thread, EventKind::Push(Attributes::new("io", "read"))),
    ///     Event::new(900, thread, EventKind::Pop { domain: "io" }),
    /// ]);
    /// let mut page = Vec::new();
    /// trace.write_html("One read", &mut page)?;
    /// assert!(page.starts_with(b"<!DOCTYPE html>"));
    /// # Ok::<(), std::io::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of `out`.
    #[cfg(feature = "view")]
    pub fn write_html(&self, title: &str, out: impl Write) -> io::Result<()> {
        nvtx_view::write_html(self, title, out)
    }
}

impl Deref for Timeline {
    type Target = nvtx_model::Timeline;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl fmt::Debug for Timeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

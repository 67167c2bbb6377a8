//! The arrows of a trace.

use std::time::Duration;

use nvtx_protocol::link::{self, Link};

use super::views::{Range, Task, Thread};
use crate::tables::{EdgeRow, SpanId, Timeline, TrackId};

/// One end of an [`Edge`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Anchor<'a> {
    /// The thread.
    pub thread: Thread<'a>,
    /// The time.
    pub time: Duration,
    /// The innermost range there; for a submit, the parent of the task.
    pub range: Option<Range<'a>>,
}

/// An arrow: from a submit to its task, or a flow of another tool's trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edge<'a> {
    /// The domain's name; `nvtx.links` for a submit.
    pub domain: &'a str,
    /// The name.
    pub name: &'a str,
    /// The cause.
    pub from: Anchor<'a>,
    /// The effect.
    pub to: Anchor<'a>,
}

impl Timeline {
    /// The arrows from submits to the tasks that are shown, in order of those, and then the others.
    pub fn edges(&self) -> impl Iterator<Item = Edge<'_>> + Clone {
        self.tasks().filter_map(submit).chain(self.edges.iter().filter_map(|row| self.flow(row)))
    }

    fn flow(&self, row: &EdgeRow) -> Option<Edge<'_>> {
        let anchor = |(track, time, span): (TrackId, u64, Option<SpanId>)| Anchor {
            thread: Thread::new(self, track),
            time: Duration::from_nanos(time),
            range: span.map(|span| Range::new(self, span)),
        };
        let (domain, name) = (self.symbols.text(row.domain), self.symbols.text(row.name));
        Some(Edge { domain, name, from: anchor(row.ends[0]?), to: anchor(row.ends[1]?) })
    }
}

fn submit(task: Task<'_>) -> Option<Edge<'_>> {
    let range = task.range()?;
    Some(Edge {
        domain: link::DOMAIN,
        name: Link::Submit.name(),
        from: Anchor { thread: task.submitter()?, time: task.submitted()?, range: range.parent() },
        to: Anchor { thread: range.thread(), time: range.start(), range: Some(range) },
    })
}

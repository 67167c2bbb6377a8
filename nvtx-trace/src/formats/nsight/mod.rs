//! The SQLite export of Nsight Systems.

mod database;
mod names;
mod row;

use std::path::Path;

use foldhash::HashSet;

use self::database::{Clock, Database};
use self::names::Names;
use self::row::Row;
use super::error::{Problem, counted};
use super::source::Reading;
use super::spans::{Order, Point, Spans};
use crate::event::{Attributes, EventKind, Sink, ThreadId};

/// Values of `eventType`. The second of a pair is the same, imported from an NVTXT file.
mod event_type {
    pub const CATEGORY_NAME: i64 = 33;
    pub const IMPORTED_CATEGORY_NAME: i64 = 64;
    pub const MARK: i64 = 34;
    pub const IMPORTED_MARK: i64 = 65;
    pub const THREAD_NAME: i64 = 39;
    pub const IMPORTED_THREAD_NAME: i64 = 72;
    pub const PUSH_POP: i64 = 59;
    pub const IMPORTED_PUSH_POP: i64 = 70;
    pub const START_END: i64 = 60;
    pub const IMPORTED_START_END: i64 = 71;
    pub const DOMAIN_CREATED: i64 = 75;
    pub const DOMAIN_DESTROYED: i64 = 76;
}

/// `path` is absolute, so SQLite cannot take it for a URI.
pub(super) fn read(
    path: &Path,
    reading: &Reading<'_>,
    sink: &mut impl Sink,
) -> Result<(), Problem> {
    let database = Database::open(path)?;
    if !database.has_table("NVTX_EVENTS") {
        if !database.has_table("StringIds") {
            return Err(Problem::invalid("an SQLite database, but no export of Nsight Systems"));
        }
        reading.warn("the export has no NVTX events; was it profiled with `--trace nvtx`?");
        return Ok(());
    }
    let mut reader = Reader {
        spans: Spans::default(),
        names: Names::new(&database),
        clock: database.clock()?,
        named_threads: HashSet::default(),
        unknown: None,
    };
    let (size, rows) = (path.metadata()?.len(), database.rough_event_count());
    database.for_each_event(|position, row| {
        if position % 4096 == 0 {
            reading.reached((size as f64 * position as f64 / rows as f64) as u64);
        }
        reader.row(position, row)
    })?;
    if let Some((first, count)) = reader.unknown {
        let events = counted(count, "event");
        reading.warn(format_args!("skipped {events} of other kinds, such as eventType {first}"));
    }
    reader.name_other_threads(&database)?;
    reader.spans.drain(sink);
    Ok(())
}

struct Reader<'a> {
    spans: Spans,
    names: Names<'a>,
    clock: Option<Clock>,
    named_threads: HashSet<ThreadId>,
    /// The first type of event that was skipped, and how many events were.
    unknown: Option<(i64, u64)>,
}

impl Reader<'_> {
    fn row(&mut self, position: u64, row: &Row<'_>) -> Result<(), Problem> {
        use event_type::*;
        let Self { spans, names, clock, .. } = self;
        let Row { thread, category, color, payload, .. } = *row;
        let mut start = Point { thread, time: row.start, order: Order::in_file(position) };
        let end = row.end.map(|time| Point { thread: row.end_thread, time, ..start });
        let name = names.message(row, spans)?;
        if row.event_type == DOMAIN_CREATED {
            names.create_domain(thread.pid, row.domain_id, name);
        }
        let domain = names.domain(thread.pid, row.domain_id, spans)?;
        let registered = row.text_id.is_some();
        let label =
            Spans::label(&Attributes { domain, name, registered, category, color, payload });
        match row.event_type {
            PUSH_POP | IMPORTED_PUSH_POP => {
                // Both times of a push that was never popped are on the system's clock.
                let unclosed = clock.filter(|clock| {
                    row.start >= clock.start && row.end.is_some_and(|end| end > clock.duration)
                });
                start.time -= unclosed.map_or(0, |clock| clock.start);
                spans.pushed(label, start, end.filter(|_| unclosed.is_none()));
            }
            START_END | IMPORTED_START_END => {
                // One that never ended has the system's time at which the capture stopped.
                let latest = clock.map_or(i64::MAX, |clock| clock.duration.max(clock.start));
                spans.started(label, start, end.filter(|end| end.time <= latest));
            }
            MARK | IMPORTED_MARK => spans.mark(label, start),
            THREAD_NAME | IMPORTED_THREAD_NAME => {
                self.named_threads.insert(thread);
                spans.other(EventKind::NameThread { tid: thread.tid, name }, start);
            }
            CATEGORY_NAME | IMPORTED_CATEGORY_NAME => {
                spans.other(EventKind::NameCategory { domain, category, name }, start);
            }
            DOMAIN_CREATED => spans.other(EventKind::CreateDomain { domain }, start),
            DOMAIN_DESTROYED => spans.other(EventKind::DestroyDomain { domain }, start),
            other => self.unknown.get_or_insert((other, 0)).1 += 1,
        }
        Ok(())
    }

    /// Threads that NVTX did not name take the system's name. The table lists the whole machine's.
    fn name_other_threads(&mut self, database: &Database) -> Result<(), Problem> {
        for (thread, name_id) in database.thread_names()? {
            if self.spans.has_thread(thread) && self.named_threads.insert(thread) {
                let name = self.names.string(name_id, &mut self.spans)?;
                let at = Point { thread, time: 0, order: Order::in_file(0) };
                self.spans.other(EventKind::NameThread { tid: thread.tid, name }, at);
            }
        }
        Ok(())
    }
}

//! What a run of the rows of `NVTX_EVENTS` means.

use foldhash::HashSet;
use nvtx_model::{Attributes, EventKind, Order, Point, Spans, ThreadId};

use super::database::{Clock, Database, Rows};
use super::names::Names;
use super::row::Row;
use crate::error::Problem;

#[derive(Default)]
pub(super) struct Part {
    pub spans: Spans,
    named_threads: HashSet<ThreadId>,
    /// The first type of event that was skipped, and how many events were.
    pub unknown: Option<(i64, u64)>,
}

impl Part {
    /// `progress` is given a row's position now and then.
    pub(super) fn read(
        database: &Database,
        rows: Rows,
        progress: impl Fn(u64),
    ) -> Result<Self, Problem> {
        let (mut part, mut names, clock) =
            (Self::default(), Names::new(database), database.clock()?);
        database.for_each_event(rows, |position, row| {
            if position % 4096 == 0 {
                progress(position);
            }
            part.add(position, row, &mut names, clock)
        })?;
        Ok(part)
    }

    pub(super) fn append(&mut self, later: Self) {
        self.spans.append(later.spans);
        self.named_threads.extend(later.named_threads);
        if let Some((first, count)) = later.unknown {
            self.unknown.get_or_insert((first, 0)).1 += count;
        }
    }

    fn add(
        &mut self,
        position: u64,
        row: &Row<'_>,
        names: &mut Names<'_>,
        clock: Option<Clock>,
    ) -> Result<(), Problem> {
        use super::event_type::*;
        let spans = &mut self.spans;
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
            Spans::label(&Attributes::new(domain, name).with(registered, category, color, payload));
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
    pub(super) fn name_other_threads(&mut self, database: &Database) -> Result<(), Problem> {
        for (thread, name_id) in database.thread_names()? {
            if self.spans.has_thread(thread) && self.named_threads.insert(thread) {
                let name = self.spans.intern(&database.string(name_id)?);
                let at = Point { thread, time: 0, order: Order::in_file(0) };
                self.spans.other(EventKind::NameThread { tid: thread.tid, name }, at);
            }
        }
        Ok(())
    }
}

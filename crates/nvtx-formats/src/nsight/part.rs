//! What a run of the rows of `NVTX_EVENTS` means.

use foldhash::HashSet;
use nvtx_model::{Attributes, EventKind, Order, Point, RangeKind, Spans};

use super::database::Database;
use super::fields::Registry;
use super::names::Names;
use super::row::{Row, event_type, for_each_row};
use super::session::Clock;
use super::unclosed::{Processes, Range};
use crate::error::Problem;
use crate::payload::Decoder;

/// What the parts of a table have in common.
#[derive(Clone, Copy)]
pub(super) struct Shared<'a> {
    pub clock: Clock,
    pub registry: &'a Registry,
}

#[derive(Default)]
pub(super) struct Part {
    pub spans: Spans,
    pub processes: Processes,
    /// The first type of event that was skipped, and how many events were.
    pub unknown: Option<(i64, u64)>,
    /// Whether any row has typed payloads.
    pub has_data: bool,
    /// The ids of the domains that have ranges or marks.
    pub used_domains: HashSet<i64>,
    pub decoder: Decoder,
    names: Names,
}

impl Part {
    /// Adds the rows that meet `condition`. `progress` is given a row's id now and then.
    pub(super) fn read(
        &mut self,
        database: &Database,
        shared: Shared<'_>,
        condition: &str,
        progress: impl Fn(i64),
    ) -> Result<(), Problem> {
        for_each_row(database, condition, |row| {
            if row.id % 4096 == 0 {
                progress(row.id);
            }
            self.add(row, database, shared)
        })
    }

    pub(super) fn append(
        &mut self,
        later: Self,
        database: &Database,
        shared: Shared<'_>,
    ) -> Result<(), Problem> {
        self.spans.append(later.spans);
        self.has_data |= later.has_data;
        self.used_domains.extend(later.used_domains);
        self.decoder.append(later.decoder);
        if let Some((first, count)) = later.unknown {
            self.unknown.get_or_insert((first, 0)).1 += count;
        }
        let held: Vec<String> =
            self.processes.append(later.processes).iter().map(i64::to_string).collect();
        self.read(database, shared, &format!("rowid IN ({})", held.join(", ")), |_| {})
    }

    #[inline]
    fn add(
        &mut self,
        row: &Row<'_>,
        database: &Database,
        shared: Shared<'_>,
    ) -> Result<(), Problem> {
        use event_type::*;
        let Self { spans, names, processes, .. } = self;
        let Row { thread, category, color, payload, .. } = *row;
        let name = names.message(row, database, spans)?;
        if row.event_type == DOMAIN_CREATED {
            names.create_domain(row, name, spans);
        }
        let domain = names.domain(row, database, spans)?;
        let start =
            Point { thread, time: row.start, order: Order::in_file(row.id.cast_unsigned()) };
        // What was named before the capture began would otherwise move time 0.
        let mut note = |kind| {
            spans.other(kind, Point { time: start.time.max(shared.clock.begin), ..start });
            Ok(())
        };
        let kind = match row.event_type {
            PUSH_POP | IMPORTED_PUSH_POP => Some(RangeKind::PushPop),
            START_END | IMPORTED_START_END => Some(RangeKind::StartEnd),
            MARK | IMPORTED_MARK => None,
            THREAD_NAME | IMPORTED_THREAD_NAME => {
                return note(EventKind::NameThread { tid: thread.tid, name });
            }
            CATEGORY_NAME | IMPORTED_CATEGORY_NAME => {
                return note(EventKind::NameCategory { domain, category, name });
            }
            DOMAIN_CREATED => return note(EventKind::CreateDomain { domain }),
            DOMAIN_DESTROYED => return note(EventKind::DestroyDomain { domain }),
            other => {
                self.unknown.get_or_insert((other, 0)).1 += 1;
                return Ok(());
            }
        };

        let mut attributes = Attributes::new(domain, name);
        (attributes.registered, attributes.category) = (row.text_id.is_some(), category);
        (attributes.color, attributes.payload) = (color, payload);
        let mut label = Spans::label(&attributes);
        if !row.data.is_empty() {
            self.has_data = true;
            label = shared.registry.decode(
                (label, row.domain_id, row.data),
                &mut self.decoder,
                database,
                spans,
            )?;
        } else if !shared.registry.domains_with_fields.is_empty() {
            self.used_domains.insert(row.domain_id);
        }
        if let (Some(kind), Some(time)) = (kind, row.end) {
            let end = Point { thread: row.end_thread, time, ..start };
            processes.add(kind, Range { rowid: row.id, label, start, end }, shared.clock, spans);
            return Ok(());
        }
        processes.see(start);
        match kind {
            Some(RangeKind::PushPop) => spans.pushed(label, start, None),
            Some(RangeKind::StartEnd) => drop(spans.started(label, start, None)),
            None => spans.mark(label, start),
        }
        Ok(())
    }
}

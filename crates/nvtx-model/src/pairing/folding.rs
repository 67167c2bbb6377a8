//! Hands closed ranges on in batches while a stream is read, so that the tables stay small.
//!
//! A link mark can tie any range to a later one, so only a stream without any is folded. There, the end
//! of the table of spans is often all closed, and nothing refers to it.

use std::{fmt, io};

use nvtx_protocol::link;

use super::builder::TimelineBuilder;
use super::threads::Threads;
use crate::event::{Event, EventKind};
use crate::intervals::Spans;
use crate::sink::{Sink, Stopped};
use crate::tables::{Id, SpanId, SpanRow, Timeline};

/// So many spans are taken from the table at least. Fewer may be left behind at a change of thread.
const FEWEST: usize = 32;
/// So many are handed on at least.
const BATCH: usize = 1 << 14;
/// Nothing is taken from under more open ranges than this.
const DEEPEST: usize = 64;

/// Takes a range's domain, name and template. Those that may share a row must get the same number.
pub type RowNumber<'a> = &'a dyn Fn(&str, &str, Option<&str>) -> u64;

/// A sink that shows `visit` batches of closed pushed ranges and marks, and keeps the rest.
///
/// A batch has each thread's spans in order of start, without their parents, and its threads have no names
/// yet. Two ranges that overlap on a thread and share a row are always in one batch, or both kept.
pub struct Folding<'a> {
    builder: TimelineBuilder,
    row_number: RowNumber<'a>,
    visit: &'a mut dyn FnMut(&Timeline),
    /// By site; 0 if it is not known yet.
    rows: Vec<u64>,
    /// The spans before this stay in the table.
    kept: usize,
    settled: Vec<SpanRow>,
    /// How many of those had to wait for a reading of their clock.
    held: usize,
    has_taken: bool,
    has_links: bool,
}

impl<'a> Folding<'a> {
    /// One with nothing in it.
    pub fn new(row_number: RowNumber<'a>, visit: &'a mut dyn FnMut(&Timeline)) -> Self {
        let (builder, rows, kept, settled, held, has_taken, has_links) = Default::default();
        Self { builder, row_number, visit, rows, kept, settled, held, has_taken, has_links }
    }

    /// Whether it stopped at a link mark that came after it had taken ranges. The stream must then be
    /// read again, whole.
    pub fn is_spoilt(&self) -> bool {
        self.has_links && self.has_taken
    }

    /// Hands on the last batch, and returns all that was in none.
    pub fn finish(mut self) -> Timeline {
        self.hand_on(true);
        self.builder.finish()
    }

    /// Takes the spans from `first` on, which are closed, unless one is inside a range of its row.
    #[inline(never)]
    fn settle(&mut self, first: usize) {
        let Threads { timeline: Timeline { spans, symbols, .. }, sites, .. } =
            &mut self.builder.threads;
        let mut row = |span: &SpanRow| {
            self.rows.resize(self.rows.len().max(span.site.get() + 1), 0);
            if self.rows[span.site.get()] == 0 {
                let (site, template) = (sites.of(span), symbols.given(sites.template_of(span)));
                self.rows[span.site.get()] = 1
                    | (self.row_number)(
                        symbols.text(site.domain),
                        symbols.text(site.name),
                        template,
                    );
            }
            self.rows[span.site.get()]
        };
        // All that began earlier and overlaps any of them was open when the first began.
        let around =
            std::iter::successors(spans[SpanId::new(first)].parent, |&span| spans[span].parent);
        let around = Vec::from_iter(around.take(DEEPEST + 1).map(|span| row(&spans[span])));
        if around.len() > DEEPEST
            || spans.iter().skip(first).any(|span| around.contains(&row(span)))
        {
            self.kept = spans.len();
            return;
        }
        self.settled.extend(spans.drain(first..).map(|span| SpanRow { parent: None, ..span }));
        self.has_taken = true;
        if self.settled.len()
            >= 2 * self.held + BATCH.max(sites.len() + self.builder.threads.states.len())
        {
            self.hand_on(false);
        }
    }

    fn hand_on(&mut self, is_last: bool) {
        if self.settled.is_empty() {
            return;
        }
        let TimelineBuilder { threads: Threads { timeline, sites, .. }, tracks, .. } =
            &mut self.builder;
        let mut batch = Timeline::default();
        let mut lend = |batch: &mut Timeline| {
            std::mem::swap(&mut batch.symbols, &mut timeline.symbols);
            std::mem::swap(&mut batch.values, &mut timeline.values);
            std::mem::swap(&mut batch.threads, &mut timeline.threads);
        };
        lend(&mut batch);
        tracks.swap_clocks(&mut batch);
        sites.copy_to(&mut batch);

        // The CPU time after a thread's last reading is known only at the next.
        let mut spans = std::mem::take(&mut self.settled);
        spans.sort_by_key(|span| (span.track, span.start));
        let mut waiting = None;
        self.settled.extend(spans.extract_if(.., |span| {
            let clock = &batch.threads[span.track].clock;
            if !is_last && !clock.is_empty() && span.end > clock.end() {
                waiting = Some(span.track);
            }
            waiting == Some(span.track)
        }));
        (self.held, batch.spans) = (self.settled.len(), spans);
        (self.visit)(&batch);

        tracks.swap_clocks(&mut batch);
        lend(&mut batch);
        batch.spans.clear();
        batch.spans.append(&mut self.settled);
        self.settled = batch.spans;
    }
}

impl Sink for Folding<'_> {
    #[inline]
    fn event(&mut self, event: Event<&str>) -> Result<(), Stopped> {
        let threads = &self.builder.threads;
        let (before, thread, has_fields) =
            (threads.timeline.spans.len(), threads.latest, !threads.fields.is_empty());
        self.builder.add(&event);
        if self.has_links {
            return Ok(());
        }
        let threads = &self.builder.threads;
        let len = threads.timeline.spans.len();
        if threads.latest != thread {
            self.kept = before;
        }
        match event.kind {
            EventKind::Mark(mark) if mark.domain == link::DOMAIN => {
                self.has_links = true;
                if self.has_taken {
                    return Err(Stopped(io::Error::other(
                        "a link mark came after ranges were folded",
                    )));
                }
            }
            // Late values and ends refer to their spans.
            EventKind::Pop { .. } if has_fields => self.kept = len,
            EventKind::Start { .. } => self.kept = len,
            EventKind::Pop { .. } if len >= self.kept + FEWEST => {
                let top = threads.states[threads.latest].pushed.top();
                let first = top.map_or(0, |top| top.get() + 1).max(self.kept);
                if len >= first + FEWEST {
                    self.settle(first);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn spans(&mut self, spans: Spans) -> Result<(), Stopped> {
        self.builder.spans(spans)?;
        self.kept = self.builder.threads.timeline.spans.len();
        Ok(())
    }
}

impl fmt::Debug for Folding<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Folding").field("settled", &self.settled.len()).finish_non_exhaustive()
    }
}

//! The two ways into the tables: a stream of NVTX calls, and a source's intervals.

use foldhash::HashMap;

use super::context::{Closer, Scope};
use super::finish::{Exits, finish};
use super::launches::Launches;
use super::links::Subject;
use super::threads::Threads;
use super::tracks::Tracks;
use crate::event::{Attributes, Event, EventKind, RangeKind, ThreadId};
use crate::intervals::{Point, Spans, Step};
use crate::sink::{Repeat, Sink, Stopped};
use crate::tables::{EdgeRow, LIMIT, OPEN, SpanId, Timeline};

/// Turns NVTX calls and intervals into a [`Timeline`].
#[derive(Debug, Default)]
pub struct TimelineBuilder {
    pub(super) threads: Threads,
    pub(super) tracks: Tracks,
    /// The ranges and marks that were handed in afterwards.
    deferred: Spans,
}

impl Sink for TimelineBuilder {
    #[inline]
    fn event(&mut self, event: Event<&str>) -> Result<(), Stopped> {
        self.add(&event);
        Ok(())
    }

    #[inline]
    fn repeat<'a>(
        &mut self,
        call: Repeat,
        kind: &dyn Fn() -> EventKind<&'a str>,
    ) -> Result<(), Stopped> {
        if !self.is_full() && !self.threads.repeat(&call, kind) {
            self.add(&Event::new(call.time, call.thread, kind()));
        }
        Ok(())
    }

    fn spans(&mut self, spans: Spans) -> Result<(), Stopped> {
        self.add_spans(spans);
        Ok(())
    }
}

impl TimelineBuilder {
    /// Resolves what had to wait for the last event.
    pub fn finish(mut self) -> Timeline {
        let exits = Exits::of(&mut self.threads);
        finish(self.into_threads(), &exits)
    }

    pub(super) fn into_threads(mut self) -> Threads {
        // Deferred ranges nest among themselves, since they were on no thread's stack.
        self.threads.restart();
        let deferred = std::mem::take(&mut self.deferred);
        self.add_spans(deferred);
        self.tracks.finish(&mut self.threads.timeline);
        self.threads
    }

    pub(super) fn has_deferred(&self) -> bool {
        !self.deferred.is_empty()
    }

    /// Takes what `other` knows of processes, threads and categories.
    pub(super) fn adopt_names(&mut self, other: &Self) {
        self.tracks.adopt_names(&mut self.threads.timeline, &other.tracks, &other.threads.timeline);
    }

    /// Takes one call, and says what it is about.
    #[inline]
    pub(crate) fn add(&mut self, event: &Event<&str>) -> Subject {
        let (&Event { time, thread: id, .. }, mut subject) = (event, Subject::Here);
        let is_full = self.is_full();
        let threads = &mut self.threads;
        match event.kind {
            _ if is_full => {}
            EventKind::Push(ref attributes) => {
                let thread = threads.advance(id, time);
                subject = Subject::Span(threads.open(thread, attributes, None));
            }
            EventKind::Pop { domain } => {
                let thread = threads.advance(id, time);
                subject = threads.pop(thread, domain).map_or(subject, Subject::Span);
            }
            EventKind::Start { id: range, ref attributes } => {
                let thread = threads.advance(id, time);
                subject = Subject::Span(threads.start(thread, range, attributes));
            }
            EventKind::End { id: range } => {
                subject = threads.end(id, time, range).map_or(subject, Subject::Span)
            }
            EventKind::Mark(ref attributes) => {
                let thread = threads.advance(id, time);
                subject = threads.mark(thread, attributes);
            }
            EventKind::Field { name, value } => {
                let mut intern = |text: &&str| threads.timeline.symbols.intern(text);
                threads.fields.push((intern(&name), value.map(|value| value.map(intern))));
                return subject;
            }
            EventKind::Deferred { ref attributes, tid, kind, start, end } => {
                self.defer(attributes, ThreadId { tid, ..id }, kind, [start, end]);
            }
            EventKind::CpuClock { cpu, preempted } => {
                let previous = threads.state(id).map_or(0, |state| state.now);
                self.tracks.read_clock(id, previous, time, cpu, preempted);
            }
            _ => self.tracks.note(event, &mut threads.timeline),
        }
        self.threads.fields.clear();
        subject
    }

    /// Whether the ids have run out, in which case an event counts as lost.
    #[inline]
    fn is_full(&mut self) -> bool {
        let Threads { timeline, links, .. } = &mut self.threads;
        let is_full = timeline.spans.len().max(links.len()) >= LIMIT;
        if is_full {
            timeline.faults.lost += 1;
        }
        is_full
    }

    fn defer(
        &mut self,
        attributes: &Attributes<&str>,
        thread: ThreadId,
        kind: Option<RangeKind>,
        times: [u64; 2],
    ) {
        let (spans, symbols) = (&mut self.deferred, &self.threads.timeline.symbols);
        let label = Spans::label(&attributes.map(|text| spans.intern(text)));
        let mut copy = |&symbol: &_| spans.intern(symbols.text(symbol));
        let given = self
            .threads
            .fields
            .iter()
            .filter_map(|(name, value)| Some((copy(name), value.as_ref()?.map(&mut copy))));
        let fields: Vec<_> = given.collect();
        let label = spans.with_fields(label, fields);
        let [start, end] =
            times.map(|time| Point::new(thread, time.min(i64::MAX as u64 - 1) as i64));
        match kind {
            Some(RangeKind::PushPop) => spans.pushed(label, start, Some(end)),
            Some(RangeKind::StartEnd) => drop(spans.started(label, start, Some(end))),
            None => spans.mark(label, start),
        }
    }

    pub(crate) fn add_spans(&mut self, mut spans: Spans) {
        let mut launches = Launches::new(spans.take_gpu(), &mut self.threads);
        let first_edge = self.threads.timeline.edges.len();
        let mut nested: HashMap<u64, (SpanId, Option<u64>)> = HashMap::default();
        spans.sweep(|id, time, step| {
            if let Some(launches) = &mut launches {
                launches.reach(id, time, &mut self.threads);
            }
            match step {
                Step::Event(kind) => {
                    self.add(&Event::new(time, id, kind));
                    return;
                }
                _ if self.is_full() => {}
                Step::Open { serial, ref attributes, end } => {
                    let thread = self.threads.advance(id, time);
                    let span = self.threads.open(
                        thread,
                        attributes,
                        Some(Closer::Interval(serial as u32)),
                    );
                    self.threads.timeline.spans[span].end = end.unwrap_or(OPEN);
                    self.threads.note_crossing(span, |parent, own| parent.end < own.end);
                }
                Step::Close { serial } => {
                    let thread = self.threads.advance(id, time);
                    self.threads.close(thread, Closer::Interval(serial as u32));
                }
                Step::Start { key, ref attributes, nesting } => {
                    let thread = self.threads.advance(id, time);
                    let span = self.threads.start(thread, key, attributes);
                    nested.extend(nesting.map(|parent| (key, (span, parent))));
                }
                Step::End { key } => _ = self.threads.end(id, time, key),
                Step::Anchor { edge, side, domain, name } => {
                    let thread = self.threads.advance(id, time);
                    self.anchor(first_edge + edge, side, [domain, name], thread);
                }
                Step::Unmatched(RangeKind::PushPop) => {
                    self.threads.timeline.faults.unmatched_pops += 1
                }
                Step::Unmatched(RangeKind::StartEnd) => {
                    self.threads.timeline.faults.unmatched_ends += 1
                }
            }
            self.threads.fields.clear();
        });
        launches.iter_mut().for_each(|launches| launches.bind(u64::MAX, &mut self.threads));
        let mut nested_in_order: Vec<_> = nested
            .values()
            .filter_map(|&(span, parent)| Some((span, nested.get(&parent?)?.0)))
            .collect();
        nested_in_order.sort_unstable();
        self.threads
            .orphans
            .extend(nested_in_order.into_iter().map(|(span, parent)| (span, Scope::Span(parent))));
    }

    fn anchor(&mut self, edge: usize, side: usize, texts: [&str; 2], thread: usize) {
        let (Timeline { edges, symbols, .. }, state) =
            (&mut self.threads.timeline, &self.threads.states[thread]);
        edges.resize(edges.len().max(edge + 1), EdgeRow::default());
        let span = if let Scope::Span(span) = state.context().scope { Some(span) } else { None };
        [edges[edge].domain, edges[edge].name] = texts.map(|text| symbols.intern(text));
        edges[edge].ends[side] = Some((state.track, state.now, span));
    }
}

//! A timeline together with the events that it was made from.

use std::fmt;
use std::ops::Deref;

use crate::event::{Event, EventKind};
use crate::intervals::Spans;
use crate::pairing::TimelineBuilder;
use crate::sink::{Sink, Stopped};
use crate::symbols::{Symbol, Symbols};
use crate::tables::Timeline;

/// Everything that a program told NVTX.
///
/// It dereferences to its [`Timeline`], which has the ranges, calls and tasks. The events are kept
/// beside it, so that it can be saved and replayed exactly.
#[derive(Clone)]
pub struct Trace {
    /// What the events add up to.
    pub timeline: Timeline,
    /// The events.
    pub events: Events,
}

/// NVTX calls in order of time.
#[derive(Clone, Debug)]
pub struct Events {
    symbols: Symbols,
    events: Vec<Event<Symbol>>,
    readings: usize,
}

impl Events {
    /// The NVTX calls in order of time, link marks included.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Event<&str>> + Clone {
        self.events.iter().map(|event| event.map(|&symbol| self.symbols.text(symbol)))
    }

    /// The same without the readings of CPU clocks, which are no calls and differ from run to run.
    pub fn calls(&self) -> impl ExactSizeIterator<Item = Event<&str>> + Clone {
        let mut calls =
            self.iter().filter(|event| !matches!(event.kind, EventKind::CpuClock { .. }));
        (0..self.events.len() - self.readings)
            .map(move |_| calls.next().expect("the readings were counted"))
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

impl<S: AsRef<str>> FromIterator<Event<S>> for Trace {
    fn from_iter<I: IntoIterator<Item = Event<S>>>(events: I) -> Self {
        let mut builder = TraceBuilder::default();
        for event in events {
            builder.add(event.map(S::as_ref));
        }
        builder.finish()
    }
}

/// Collects events into a [`Trace`].
#[derive(Debug, Default)]
pub struct TraceBuilder {
    symbols: Symbols,
    /// Each with whether it was derived from intervals, which the timeline then has already.
    events: Vec<(Event<Symbol>, bool)>,
    timeline: TimelineBuilder,
}

impl TraceBuilder {
    /// Takes the next call, which cannot fail.
    pub fn add(&mut self, event: Event<&str>) {
        self.events.push((event.map(|text| self.symbols.intern(text)), false));
    }

    /// The events so far, in order of time.
    pub fn events(&mut self) -> impl Iterator<Item = Event<&str>> + Clone {
        self.events.sort_by_key(|(event, _)| event.time);
        self.events.iter().map(|(event, _)| event.map(|&symbol| self.symbols.text(symbol)))
    }

    /// Pairs, nests and links the events.
    pub fn finish(self) -> Trace {
        let Self { symbols, mut events, mut timeline } = self;
        events.sort_by_key(|(event, _)| event.time);
        for (event, _) in events.iter().filter(|(_, is_derived)| !is_derived) {
            timeline.add(&event.map(|&symbol| symbols.text(symbol)));
        }
        let readings = events
            .iter()
            .filter(|(event, _)| matches!(event.kind, EventKind::CpuClock { .. }))
            .count();
        let events = events.into_iter().map(|(event, _)| event).collect();
        Trace { timeline: timeline.finish(), events: Events { symbols, events, readings } }
    }
}

impl Sink for TraceBuilder {
    fn event(&mut self, event: Event<&str>) -> Result<(), Stopped> {
        self.add(event);
        Ok(())
    }

    fn spans(&mut self, spans: Spans) -> Result<(), Stopped> {
        self.timeline.add_spans(spans.clone());
        spans.into_calls(|event| {
            self.events.push((event.map(|text| self.symbols.intern(text)), true));
            Ok(())
        })
    }
}

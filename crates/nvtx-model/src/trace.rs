//! A timeline together with the events that it was made from.

use std::fmt;
use std::ops::Deref;

use crate::event::{Event, Sink};
use crate::symbols::{Symbol, Symbols};
use crate::timeline::{Timeline, TimelineBuilder};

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
}

impl Events {
    /// The NVTX calls in order of time, link marks included.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Event<&str>> + Clone {
        self.events.iter().map(|event| event.map(|&symbol| self.symbols.text(symbol)))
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
            builder.event(event.map(S::as_ref));
        }
        builder.finish()
    }
}

/// Collects events into a [`Trace`].
#[derive(Debug, Default)]
pub struct TraceBuilder {
    symbols: Symbols,
    events: Vec<Event<Symbol>>,
}

impl TraceBuilder {
    /// The events so far, in order of time.
    pub fn events(&mut self) -> impl Iterator<Item = Event<&str>> + Clone {
        self.events.sort_by_key(|event| event.time);
        self.events.iter().map(|event| event.map(|&symbol| self.symbols.text(symbol)))
    }

    /// Pairs, nests and links the events.
    pub fn finish(mut self) -> Trace {
        let mut timeline = TimelineBuilder::default();
        self.events().for_each(|event| timeline.event(event));
        Trace {
            timeline: timeline.finish(),
            events: Events { symbols: self.symbols, events: self.events },
        }
    }
}

impl Sink for TraceBuilder {
    fn event(&mut self, event: Event<&str>) {
        self.events.push(event.map(|text| self.symbols.intern(text)));
    }
}

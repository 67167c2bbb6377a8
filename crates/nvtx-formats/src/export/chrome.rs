//! Turns events into Chrome JSON as they come.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::time::Duration;

use foldhash::HashMap;
use nvtx_model::{
    Attributes, Event, EventKind, Sink, Stopped, Symbol, Symbols, Thread, ThreadId, Timeline,
    TimelineBuilder,
};
use nvtx_protocol::link::{self, Link};

use super::chrome_entry::{Entries, Phase, Stamp};

/// A range that has opened.
#[derive(Clone, Copy, Debug)]
struct Opened {
    /// Counts up through the file, and is the id of an async event.
    serial: u64,
    at: Stamp,
    attributes: Attributes<Symbol>,
}

#[derive(Debug, Default)]
struct ThreadState {
    last: Option<Stamp>,
    stacks: HashMap<Symbol, Vec<Opened>>,
    /// The serials of all that is on those stacks.
    open: BTreeSet<u64>,
}

impl ThreadState {
    fn stamp(&mut self, event: &Event<&str>) -> Stamp {
        *self.last.insert(match self.last {
            Some(last) if event.time <= last.time => {
                Stamp { order: last.order.saturating_add(1), ..last }
            }
            _ => unordered(event.thread, event.time),
        })
    }
}

/// The half of a start/end range that came first.
#[derive(Debug)]
enum Half {
    Start(Opened),
    End(Stamp),
}

/// Writes the events that it is given as Chrome JSON.
#[derive(Debug)]
pub struct ChromeWriter<W> {
    entries: Entries<W>,
    /// The arrows need the tasks, which only the whole trace tells.
    timeline: TimelineBuilder,
    symbols: Symbols,
    category_names: HashMap<(u32, Symbol, u32), Symbol>,
    threads: BTreeMap<ThreadId, ThreadState>,
    halves: HashMap<(u32, u64), Half>,
    serial: u64,
}

impl<W: Write> Sink for ChromeWriter<W> {
    fn event(&mut self, event: Event<&str>) -> Result<(), Stopped> {
        self.timeline.event(event)?;
        self.write(&event).map_err(Stopped)
    }
}

impl<W: Write> ChromeWriter<W> {
    /// Each entry is one `write_all`, so give it a buffered writer.
    pub fn new(out: W) -> Self {
        Self {
            entries: Entries::new(out),
            timeline: TimelineBuilder::default(),
            symbols: Symbols::default(),
            category_names: HashMap::default(),
            threads: BTreeMap::new(),
            halves: HashMap::default(),
            serial: 0,
        }
    }

    /// Writes the unclosed ranges and the arrows, flushes, and returns what the events add up to.
    pub fn finish(mut self) -> io::Result<Timeline> {
        let threads = std::mem::take(&mut self.threads).into_values();
        let mut unclosed: Vec<_> =
            threads.flat_map(|thread| thread.stacks.into_values()).flatten().collect();
        unclosed.sort_unstable_by_key(|range| range.serial);
        unclosed.iter().try_for_each(|range| self.begin(Phase::Begin, range))?;

        let timeline = self.timeline.finish();
        let arrow = Attributes::new(link::DOMAIN, Link::Submit.name());
        let at =
            |thread: Thread<'_>, time: Duration| unordered(thread.id(), time.as_nanos() as u64);
        for (task, id) in timeline.tasks().zip(self.serial + 1..) {
            if let (Some(from), Some(time), Some(to)) =
                (task.submitter(), task.submitted(), task.range())
            {
                self.entries.write(Phase::FlowStart { id }, at(from, time), &arrow, None)?;
                self.entries.write(
                    Phase::FlowEnd { id },
                    at(to.thread(), to.start()),
                    &arrow,
                    None,
                )?;
            }
        }
        self.entries.finish()?;
        Ok(timeline)
    }

    fn write(&mut self, event: &Event<&str>) -> io::Result<()> {
        let (pid, at) = (event.thread.pid, unordered(event.thread, event.time));
        match event.kind {
            EventKind::Push(attributes) => {
                let range = self.open(event, &attributes);
                let thread = self.threads.entry(event.thread).or_default();
                thread.stacks.entry(range.attributes.domain).or_default().push(range);
                thread.open.insert(range.serial);
                Ok(())
            }
            EventKind::Pop { domain } => self.pop(event, domain),
            EventKind::Start { id, attributes } => {
                let range = self.open(event, &attributes);
                self.begin(Phase::AsyncBegin { id: range.serial, pushed: false }, &range)?;
                match self.halves.insert((pid, id), Half::Start(range)) {
                    Some(Half::End(end)) if end.time >= range.at.time => self.end(id, end),
                    _ => Ok(()),
                }
            }
            EventKind::End { id } => self.end(id, at),
            EventKind::Mark(attributes) => {
                // A submit is drawn, since an arrow must start at something.
                let is_hidden =
                    attributes.domain == link::DOMAIN && attributes.name != Link::Submit.name();
                let mark = self.open(event, &attributes);
                self.begin(if is_hidden { Phase::Hidden } else { Phase::Instant }, &mark)
            }
            EventKind::NameThread { tid, name } => {
                let at = unordered(ThreadId { pid, tid }, event.time);
                self.entries.write(
                    Phase::Naming,
                    at,
                    &Attributes::new("", "thread_name"),
                    Some(name),
                )
            }
            EventKind::NameCategory { domain, category, name } => {
                let key = (pid, self.symbols.intern(domain), category);
                self.category_names.insert(key, self.symbols.intern(name));
                let entry =
                    Attributes::new(domain, "nvtx_category").with(false, category, None, None);
                self.entries.write(Phase::Naming, at, &entry, Some(name))
            }
            EventKind::Lost { count } => self.entries.write(
                Phase::Lost { count },
                at,
                &Attributes::new("", "nvtx_lost"),
                None,
            ),
            _ => Ok(()),
        }
    }

    fn open(&mut self, event: &Event<&str>, attributes: &Attributes<&str>) -> Opened {
        self.serial += 1;
        let at = self.threads.entry(event.thread).or_default().stamp(event);
        Opened {
            serial: self.serial,
            at,
            attributes: attributes.map(|text| self.symbols.intern(text)),
        }
    }

    fn pop(&mut self, event: &Event<&str>, domain: &str) -> io::Result<()> {
        let thread = self.threads.entry(event.thread).or_default();
        let stack = thread.stacks.get_mut(&self.symbols.intern(domain));
        let Some(range) = stack.and_then(Vec::pop) else { return Ok(()) };
        let end = thread.stamp(event);
        let is_innermost = thread.open.last() == Some(&range.serial);
        thread.open.remove(&range.serial);
        if is_innermost {
            return self.begin(Phase::Complete { end }, &range);
        }
        // Viewers need a thread's events to nest, so this one gets a track of its own.
        self.begin(Phase::AsyncBegin { id: range.serial, pushed: true }, &range)?;
        self.end_async(&range, end)
    }

    fn end(&mut self, id: u64, at: Stamp) -> io::Result<()> {
        let key = (at.thread.pid, id);
        let earliest = match self.halves.remove(&key) {
            Some(Half::Start(range)) => {
                return self.end_async(&range, Stamp { time: at.time.max(range.at.time), ..at });
            }
            Some(Half::End(other)) if other.time < at.time => other,
            _ => at,
        };
        self.halves.insert(key, Half::End(earliest));
        Ok(())
    }

    fn begin(&mut self, phase: Phase, range: &Opened) -> io::Result<()> {
        let Attributes { domain, category, .. } = range.attributes;
        let category = self.category_names.get(&(range.at.thread.pid, domain, category));
        let text = |&symbol: &Symbol| self.symbols.text(symbol);
        self.entries.write(phase, range.at, &range.attributes.map(text), category.map(text))
    }

    fn end_async(&mut self, range: &Opened, at: Stamp) -> io::Result<()> {
        let Attributes { domain, name, .. } = range.attributes;
        let attributes = Attributes::new(self.symbols.text(domain), self.symbols.text(name));
        self.entries.write(Phase::AsyncEnd { id: range.serial }, at, &attributes, None)
    }
}

fn unordered(thread: ThreadId, time: u64) -> Stamp {
    Stamp { thread, time, order: 0 }
}

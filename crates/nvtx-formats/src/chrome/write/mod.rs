//! Writes Chrome JSON.
//!
//! Ranges are written from the finished timeline, so that viewers see their last names, fields and
//! ends. The marks that tie tasks to calls are in no table, and are written as they come.

mod entry;
mod gpu;
mod links;
mod order;
mod tables;

use std::io::{self, BufWriter, Write};

use nvtx_model::{Event, EventKind, Events, Sink, Spans, Stopped, Timeline, TimelineBuilder};
use nvtx_protocol::link;

use self::entry::{Entries, Head, Phase};
use self::gpu::GpuWriter;
use self::links::Links;
use self::order::Orders;
use self::tables::Tables;
use super::extension::{self, Extension};

/// Writes Chrome JSON: `events`, and the GPU activity of their `timeline`. `out` needs no buffer, and is flushed.
pub fn write_chrome(events: &Events, timeline: &Timeline, out: impl Write) -> io::Result<()> {
    let mut writer = ChromeWriter::new(BufWriter::new(out));
    events.iter().try_for_each(|event| writer.event(event)).map_err(|stopped| stopped.0)?;
    writer.gpu.write(timeline, &mut writer.entries)?;
    writer.finish().map(drop)
}

/// Writes what it is given as Chrome JSON.
#[derive(Debug)]
pub struct ChromeWriter<W> {
    entries: Entries<W>,
    timeline: TimelineBuilder,
    orders: Orders,
    links: Links,
    gpu: GpuWriter,
    /// How many ids async ranges and arrows have taken.
    ids: u64,
}

impl<W: Write> Sink for ChromeWriter<W> {
    fn event(&mut self, event: Event<&str>) -> Result<(), Stopped> {
        let order = self.orders.note(&event, &mut self.timeline)?;
        self.timeline.event(event)?;
        self.write(&event, order).map_err(Stopped)
    }

    fn spans(&mut self, mut spans: Spans) -> Result<(), Stopped> {
        if let Some(gpu) = spans.split_gpu() {
            let mut alone = TimelineBuilder::default();
            alone.spans(gpu)?;
            self.gpu.write(&alone.finish(), &mut self.entries).map_err(Stopped)?;
        }
        // No call stands for an edge.
        for arrow in spans.edges() {
            self.ids += 1;
            self.entries.arrow(arrow, self.ids).map_err(Stopped)?;
        }
        spans.into_calls(|event| self.event(event))
    }
}

impl<W: Write> ChromeWriter<W> {
    /// Each entry is one `write_all`, so give it a buffered writer.
    pub fn new(out: W) -> Self {
        let (timeline, orders, links, gpu) = Default::default();
        Self { entries: Entries::new(out), timeline, orders, links, gpu, ids: 0 }
    }

    /// Writes the rest, flushes, and returns what the events add up to, for its faults.
    pub fn finish(self) -> io::Result<Timeline> {
        let Self { mut entries, timeline, orders, links, ids, .. } = self;
        links.finish(&mut entries)?;
        let timeline = timeline.finish();
        Tables { timeline: &timeline, orders, entries, ids, submits: Default::default() }
            .write()?;
        Ok(timeline)
    }

    fn write(
        &mut self,
        &Event { time, thread, kind, .. }: &Event<&str>,
        order: u32,
    ) -> io::Result<()> {
        match kind {
            EventKind::Mark(mark) if mark.domain == link::DOMAIN => {
                self.links.add(mark, (thread, time, order), &mut self.entries)
            }
            EventKind::NameCategory { domain, category, name } => {
                let head = Head {
                    phase: Phase::Metadata,
                    domain,
                    name: extension::CATEGORY,
                    thread,
                    time,
                };
                let entry = self.entries.args(|args| args.field("name", name).map(drop))?;
                entry.write(head, &Extension { category, ..Extension::default() })
            }
            _ => Ok(()),
        }
    }
}

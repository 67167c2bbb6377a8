//! Gathers each thread's link marks, which viewers have no use for, and writes many in one entry.

use std::io::{self, Write};

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use nvtx_model::{Attributes, Payload, ThreadId};
use nvtx_protocol::link::Link;

use super::entry::{Details, Entries, Head, Phase};
use crate::chrome::extension::{self, Extension, PackedLink};

const LINKS_PER_ENTRY: usize = 256;

#[derive(Debug)]
struct Batch {
    start: u64,
    last: u64,
    links: Vec<PackedLink<'static>>,
}

/// By thread and category.
#[derive(Debug, Default)]
pub(super) struct Links(IndexMap<(ThreadId, u32), Batch, RandomState>);

impl Links {
    pub(super) fn add(
        &mut self,
        mark: Attributes<&str>,
        (thread, time, order): (ThreadId, u64, u32),
        entries: &mut Entries<impl Write>,
    ) -> io::Result<()> {
        match (Link::parse(mark.name), mark.payload, mark.color) {
            // What these say is in the ranges.
            (
                Some((Link::Name | Link::Lost | Link::Opened | Link::Record | Link::Closing, _)),
                ..,
            ) => Ok(()),
            (Some((link, _)), Some(Payload::U64(payload)), None) => {
                let key = (thread, mark.category);
                let empty = || Batch { start: time, last: time, links: Vec::new() };
                let batch = self.0.entry(key).or_insert_with(empty);
                let step = time.wrapping_sub(std::mem::replace(&mut batch.last, time));
                batch.links.push((link.name(), step.cast_signed(), payload, order));
                match batch.links.len() {
                    LINKS_PER_ENTRY => write(key, std::mem::replace(batch, empty()), entries),
                    _ => Ok(()),
                }
            }
            // Not as the runtime makes them.
            _ => {
                let Attributes { domain, name, .. } = mark;
                let details = Details {
                    attributes: mark,
                    category: None,
                    template: None,
                    fields: Vec::new(),
                };
                let mut nvtx = Extension { order, ..Extension::default() };
                let head = Head { phase: Phase::Metadata, domain, name, thread, time };
                entries.details(&details, &mut nvtx)?.write(head, &nvtx)
            }
        }
    }

    pub(super) fn finish(self, entries: &mut Entries<impl Write>) -> io::Result<()> {
        let mut rest = self.0.into_iter().filter(|(_, batch)| !batch.links.is_empty());
        rest.try_for_each(|(key, batch)| write(key, batch, entries))
    }
}

fn write(
    (thread, category): (ThreadId, u32),
    Batch { start, links, .. }: Batch,
    entries: &mut Entries<impl Write>,
) -> io::Result<()> {
    let head =
        Head { phase: Phase::Metadata, domain: "", name: extension::LINKS, thread, time: start };
    entries.write(head, &Extension { category, links, ..Extension::default() })
}

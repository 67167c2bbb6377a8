//! Moves chunks from the pool to the file.

use std::collections::HashMap;

use nvtx_protocol::chunk::Kind;
use nvtx_protocol::record::{self, Head};
use nvtx_recorder::chunk::author;
use nvtx_recorder::pool::{MemberId, Pool, SlotId, Taken};

use super::items::Walk;
use super::link_names::LinkNames;
use super::output::{Label, Output};
use super::residue;
use super::ring::{Context, Ring};

/// So many bytes of definitions are kept, to begin the file again should it be truncated.
const KEPT_BYTES: usize = 16 << 20;
/// With more bytes waiting than this, no chunk gets a summary, so that the writer catches up.
const FAR_BEHIND: usize = 8 << 20;

/// How much of a chunk that is still being written has been dealt with.
#[derive(Default)]
struct Progress {
    /// Its place in the file.
    offset: Option<u64>,
    /// Its place in the chunk, if the file is a ring.
    walk: Option<Walk>,
    len: usize,
    is_event: bool,
}

pub struct Drain {
    pool: Pool,
    pub output: Output,
    ring: Option<Ring>,
    links: LinkNames,
    open: HashMap<SlotId, Progress>,
    definitions: Vec<(Label, Box<[u8]>)>,
    definition_bytes: usize,
    /// The events that the file had no room for.
    dropped: u64,
    /// Whether there has been a range, a mark or a sample.
    pub has_events: bool,
}

impl Drain {
    pub fn new(pool: Pool, output: Output, ring: Option<Ring>) -> Self {
        let (open, definitions, links) = Default::default();
        Self {
            pool,
            output,
            ring,
            links,
            open,
            definitions,
            definition_bytes: 0,
            dropped: 0,
            has_events: false,
        }
    }

    pub fn lost(&self) -> u64 {
        self.pool.lost() + self.dropped
    }

    /// Seals the chunks of threads that have ended without doing so, as one does whose last event
    /// comes after its destructors. `has_ended` is given the owner and the thread's id.
    pub fn seal_abandoned(&self, has_ended: impl Fn(MemberId, u32) -> bool) {
        // SAFETY: no slot is freed meanwhile.
        for taken in unsafe { self.pool.taken() }.filter(|taken| !taken.is_sealed) {
            if taken.chunk.is_some_and(|chunk| chunk.kind() == Some(Kind::Events))
                && author(taken.records).is_some_and(|[_, tid]| has_ended(taken.owner, tid))
            {
                // SAFETY: only that thread wrote to it.
                unsafe { self.pool.seal(taken.slot) };
            }
        }
    }

    /// Writes the chunks that are finished, as are all of the `dead`, and if `all` is set what there is
    /// of the others.
    pub fn round(&mut self, all: bool, dead: &[MemberId]) {
        // Events are looked at first and written last, so that the file has every name that they use.
        let events = self.look(Kind::Events, all, dead);
        let definitions = self.look(Kind::Definitions, true, dead);
        if self.write(definitions) {
            self.output.publish();
        }
        self.write(events);
        if !dead.is_empty() {
            // SAFETY: no records are read.
            for unused in unsafe { self.pool.taken() }.filter(|taken| dead.contains(&taken.owner)) {
                // SAFETY: its owner is dead.
                unsafe { self.pool.free(unused.slot) };
            }
        }
    }

    /// The chunks to write, in order. A thread's chunk is among them only with all of its last one.
    fn look(&self, kind: Kind, all: bool, dead: &[MemberId]) -> Vec<(Label, Taken<'static>)> {
        let next_number = self.pool.next_number();
        // SAFETY: `write` frees a slot only when it has done with it.
        let found = unsafe { self.pool.taken() }.filter_map(|mut taken| {
            let chunk = taken.chunk.filter(|chunk| chunk.kind() == Some(kind))?;
            let label = Label { kind, number: chunk.number(), anchor: chunk.anchor() };
            taken.is_sealed |= dead.contains(&taken.owner);
            (label.number < next_number && (all || taken.is_sealed)).then_some((label, taken))
        });
        let mut found: Vec<_> = found.collect();
        found.sort_unstable_by_key(|(label, _)| label.number);
        // However early it was begun, a thread's last chunk may have the newest events, which a ring keeps.
        if self.ring.is_some() && kind == Kind::Events {
            let last: HashMap<_, _> =
                found.iter().map(|(label, taken)| (author(taken.records), label.number)).collect();
            found.sort_by_key(|(label, taken)| last[&author(taken.records)] == label.number);
        }
        found
    }

    /// Says whether there was anything new.
    fn write(&mut self, chunks: Vec<(Label, Taken<'_>)>) -> bool {
        let waiting = chunks
            .iter()
            .filter(|(_, taken)| taken.is_sealed)
            .map(|(_, taken)| taken.records.len());
        let (mut has_written, is_behind) = (false, waiting.sum::<usize>() > FAR_BEHIND);
        for (label, Taken { slot, size, records, is_sealed, .. }) in chunks {
            let known = self.open.get(&slot).map_or(0, |progress| progress.len);
            let new = records.get(known..).unwrap_or_default();
            if new.is_empty() && !is_sealed {
                continue;
            }
            has_written = true;
            self.has_events = self.has_events || record::heads(new).any(|head| head.is_timed());
            if label.kind == Kind::Definitions {
                self.links.learn(new);
            }
            let mut progress = self.open.remove(&slot).unwrap_or_default();
            if self.store(label, records, &mut progress, (!is_sealed).then_some(size)).is_none() {
                self.dropped += record::heads(new).map(Head::events).sum::<u64>();
            }
            if !is_sealed {
                let is_event = label.kind == Kind::Events;
                self.open.insert(slot, Progress { len: records.len(), is_event, ..progress });
                continue;
            }
            self.keep(label, records);
            if label.kind == Kind::Events
                && self.ring.is_none()
                && !is_behind
                && let Some(summary) = residue::summary(records, &self.links)
            {
                self.output.append(Label { kind: Kind::Summary, ..label }, &summary, None);
            }
            // SAFETY: it is sealed, or its owner is dead.
            unsafe { self.pool.free(slot) };
        }
        has_written
    }

    /// Gives the file the records that are new. A chunk that may still grow has a `size`.
    fn store(
        &mut self,
        label: Label,
        records: &[u8],
        progress: &mut Progress,
        size: Option<usize>,
    ) -> Option<()> {
        let (pool, output) = (self.pool, &mut self.output);
        if let Some(ring) = &mut self.ring {
            // SAFETY: no slot is freed while its records are looked at.
            let threads =
                || unsafe { pool.taken() }.filter_map(|taken| author(taken.records)).collect();
            let mut context = Context { output, links: &self.links, threads: &threads };
            let walk = progress.walk.get_or_insert_default();
            return ring.add(label.kind, records, walk, size.is_none(), &mut context);
        }
        match progress.offset {
            Some(offset) => {
                output.extend(offset, records, progress.len.min(records.len()), size.is_none())
            }
            None => {
                output.append(label, records, size).map(|offset| progress.offset = Some(offset))
            }
        }
    }

    /// Adds a chunk of the writer's own.
    pub fn add(&mut self, kind: Kind, records: &[u8]) {
        if !records.is_empty() {
            let (number, anchor) = (self.pool.take_number(), self.pool.clock().anchor());
            self.store(Label { kind, number, anchor }, records, &mut Progress::default(), None);
            self.keep(Label { kind, number, anchor }, records);
        }
    }

    /// Makes sure that the file has all that it has been given.
    pub fn flush(&mut self) {
        if let Some(ring) = &mut self.ring {
            ring.flush(&mut self.output);
        }
    }

    fn keep(&mut self, label: Label, records: &[u8]) {
        if label.kind == Kind::Definitions && self.definition_bytes < KEPT_BYTES {
            self.definition_bytes += records.len();
            self.definitions.push((label, records.into()));
        }
    }

    /// Gives a file that has been truncated its definitions again, and says whether that was needed.
    pub fn recover(&mut self) -> bool {
        let is_new = self.output.recover();
        if is_new {
            // A ring remembers what its threads have open, so their chunks go on where they were.
            self.open.retain(|_, progress| progress.is_event && progress.walk.is_some());
            self.ring.iter_mut().for_each(Ring::restart);
            let definitions = std::mem::take(&mut self.definitions);
            for (label, records) in &definitions {
                self.store(*label, records, &mut Progress::default(), None);
            }
            self.definitions = definitions;
        }
        is_new
    }
}

//! Moves chunks from the pool to the file.

use std::collections::HashMap;

use nvtx_protocol::chunk::Kind;
use nvtx_protocol::record;
use nvtx_recorder::chunk::author;
use nvtx_recorder::pool::{MemberId, Pool, SlotId, Taken};

use super::output::{Label, Output};

/// So many bytes of definitions are kept, to begin the file again should it be truncated.
const KEPT_BYTES: usize = 16 << 20;

/// How much of a chunk that is still being written has been dealt with.
#[derive(Clone, Copy, Default)]
struct Progress {
    /// Its place in the file.
    offset: Option<u64>,
    len: usize,
}

pub struct Drain {
    pool: Pool,
    pub output: Output,
    open: HashMap<SlotId, Progress>,
    definitions: Vec<(Label, Box<[u8]>)>,
    definition_bytes: usize,
    /// The events that the file had no room for.
    dropped: u64,
    /// Whether there has been a range, a mark or a sample.
    pub has_events: bool,
}

impl Drain {
    pub fn new(pool: Pool, output: Output) -> Self {
        let (open, definitions) = Default::default();
        Self { pool, output, open, definitions, definition_bytes: 0, dropped: 0, has_events: false }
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
        found
    }

    /// Says whether there was anything new.
    fn write(&mut self, chunks: Vec<(Label, Taken<'_>)>) -> bool {
        let mut has_written = false;
        for (label, Taken { slot, size, records, is_sealed, .. }) in chunks {
            let before = self.open.get(&slot).copied().unwrap_or_default();
            let new = records.get(before.len..).unwrap_or_default();
            if new.is_empty() && !is_sealed {
                continue;
            }
            let offset = match before.offset {
                Some(offset) => {
                    let from = records.len() - new.len();
                    self.output.extend(offset, records, from, is_sealed).map(|()| offset)
                }
                None => self.output.append(label, records, (!is_sealed).then_some(size)),
            };
            has_written = true;
            self.has_events = self.has_events || record::heads(new).any(|head| head.is_timed());
            if offset.is_none() {
                self.dropped += record::heads(new).filter(|head| head.is_event()).count() as u64;
            }
            if is_sealed {
                self.keep(label, records);
                self.open.remove(&slot);
                // SAFETY: it is sealed, or its owner is dead.
                unsafe { self.pool.free(slot) };
            } else {
                self.open.insert(slot, Progress { offset, len: records.len() });
            }
        }
        has_written
    }

    /// Adds a chunk of the writer's own.
    pub fn add(&mut self, kind: Kind, records: &[u8]) {
        if !records.is_empty() {
            let (number, anchor) = (self.pool.take_number(), self.pool.clock().anchor());
            self.output.append(Label { kind, number, anchor }, records, None);
            self.keep(Label { kind, number, anchor }, records);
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
            self.open.clear();
            for (label, records) in &self.definitions {
                self.output.append(*label, records, None);
            }
        }
        is_new
    }
}

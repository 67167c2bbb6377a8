//! A file that keeps only the newest events.
//!
//! It is chunks of one size, each with the records of many threads. Those of definitions stay, and the
//! oldest of the others is used again. Each of those begins with what is still open from before it, so
//! any can be the first.

use std::collections::VecDeque;
use std::io;

use foldhash::HashSet;
use nvtx_protocol::chunk::{self, Kind};
use nvtx_protocol::file;
use nvtx_protocol::record;
use nvtx_recorder::clock::Clock;

use super::items::{self, Encoder, Walk};
use super::link_names::LinkNames;
use super::output::{Label, Output};
use super::residue;

/// A ring has at least this many chunks, so it holds most of what it has room for.
const CHUNKS: u64 = 16;

/// What a ring needs to know to begin a chunk.
pub struct Context<'a> {
    pub output: &'a mut Output,
    pub links: &'a LinkNames,
    /// Gives the threads that may have more events.
    pub threads: &'a dyn Fn() -> HashSet<[u32; 2]>,
}

/// The chunk that is being filled.
#[derive(Default)]
struct Open {
    offset: Option<u64>,
    records: Vec<u8>,
    /// How many of their bytes are in the file.
    written: usize,
    /// The next chunk's.
    number: u64,
}

pub struct Ring {
    limit: u64,
    clock: Clock,
    size: usize,
    /// How many more chunks the file has room for.
    unused: u64,
    /// The offsets of the chunks of events, oldest first.
    order: VecDeque<u64>,
    /// Of events, and of definitions.
    open: [Open; 2],
}

impl Ring {
    /// The least that a file may be limited to.
    pub const SMALLEST: u64 = 256_000;

    pub fn new(limit: u64, clock: Clock) -> Self {
        let room = limit - file::HEADER as u64;
        // Small enough for a reader of a live file to copy before it is overwritten.
        let size = (room / CHUNKS).min(chunk::MAX_SIZE as u64 / 2) as usize;
        let size = size - size % chunk::ALIGNMENT;
        Self {
            limit,
            clock,
            size,
            unused: room / size as u64,
            order: VecDeque::new(),
            open: Default::default(),
        }
    }

    /// Begins again in a file that has been emptied. Definitions must be added anew.
    pub fn restart(&mut self) {
        let [events, _] = std::mem::take(&mut self.open);
        *self = Self::new(self.limit, self.clock);
        self.open[0] = Open { offset: None, ..events };
    }

    /// Adds the records of `chunk` that `walk` has not come to. `None` once the recording has stopped.
    pub fn add(
        &mut self,
        kind: Kind,
        chunk: &[u8],
        walk: &mut Walk,
        is_sealed: bool,
        context: &mut Context<'_>,
    ) -> Option<()> {
        if is_sealed && walk.offset == 0 && self.has_room(kind, chunk.len()) {
            self.open(kind).records.extend(chunk);
            return context.output.is_open().then_some(());
        }
        // Only in a small ring is anything that long.
        let longest = self.size / 5;
        let mut encoder = Encoder::new(longest);
        while let Some(item) = walk.next(chunk) {
            if !self.has_room(kind, encoder.size_of(&item)) {
                self.begin_chunk(kind, context)?;
                encoder = Encoder::new(longest);
            }
            encoder.put(&mut self.open(kind).records, &item);
        }
        context.output.is_open().then_some(())
    }

    fn open(&mut self, kind: Kind) -> &mut Open {
        &mut self.open[usize::from(kind == Kind::Definitions)]
    }

    fn has_room(&mut self, kind: Kind, len: usize) -> bool {
        let (size, open) = (self.size, self.open(kind));
        open.offset.is_some() && chunk::HEADER + open.records.len() + len <= size
    }

    /// Writes what has been added, definitions first.
    pub fn flush(&mut self, output: &mut Output) {
        for open in self.open.iter_mut().rev().filter(|open| open.written < open.records.len()) {
            if let Some(offset) = open.offset {
                output.extend(offset, &open.records, open.written, false);
                open.written = open.records.len();
            }
        }
    }

    fn begin_chunk(&mut self, kind: Kind, context: &mut Context<'_>) -> Option<()> {
        self.flush(context.output);
        let (size, anchor, open) = (self.size, self.clock.anchor(), self.open(kind));
        let (label, mut records) =
            (Label { kind, number: open.number, anchor }, Vec::with_capacity(size));
        if kind == Kind::Events {
            let earlier = Walk::default().step(&open.records).map(|past| past.tail());
            let (mut past, threads) = (Vec::new(), (context.threads)());
            let chunks = [earlier.unwrap_or_default(), &open.records];
            // What does not fit shows as ends without starts.
            residue::put_past(&mut past, &chunks, context.links, &threads, size / 2);
            items::put(&mut records, record::Kind::Past, &[], Some(&past));
        }
        let offset = if self.unused > 0 {
            self.unused -= 1;
            let offset = context.output.append(label, &[], Some(size))?;
            context.output.publish();
            offset
        } else if kind == Kind::Definitions && self.order.len() as u64 <= CHUNKS / 2 {
            context.output.error = Some(io::Error::from_raw_os_error(libc::EFBIG));
            return None;
        } else {
            let oldest = self.order.pop_front()?;
            context.output.reuse(oldest, label, size).map(|()| oldest)?
        };
        if kind == Kind::Events {
            self.order.push_back(offset);
        }
        *self.open(kind) =
            Open { offset: Some(offset), records, written: 0, number: label.number + 1 };
        Some(())
    }
}

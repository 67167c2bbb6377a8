//! Hands the chunks of threads to listeners.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use nvtx_protocol::chunk::{Anchor, Kind};
use nvtx_protocol::record::{self, Head};

use super::blocks::Blocks;
use crate::bytes::{Bytes, Text};
use crate::chunk::{RawChunk, Request};
use crate::sys::memory::List;
use crate::sys::sync::Lock;

pub(crate) static HUB: Lock<Hub> = Lock::new(Hub {
    blocks: Blocks::new(),
    open: List::new(),
    definitions: List::new(),
    thread_names: List::new(),
    inboxes: List::new(),
});

/// When the recorder was attached, if that was to record here.
pub(crate) static ATTACHED: OnceLock<Anchor> = OnceLock::new();
pub(crate) static LOST: AtomicU64 = AtomicU64::new(0);
pub(crate) static LISTENERS_STARTED: AtomicU64 = AtomicU64::new(0);

/// Each of its lists of chunks holds them.
pub(crate) struct Hub {
    pub(super) blocks: Blocks,
    pub(super) open: List<RawChunk>,
    pub(super) definitions: List<RawChunk>,
    pub(super) thread_names: List<(u32, List<u8>)>,
    pub(super) inboxes: List<Inbox>,
}

pub(super) struct Inbox {
    pub(super) id: u64,
    pub(super) chunks: List<RawChunk>,
    /// The bytes of the sealed ones.
    pub(super) backlog: usize,
    pub(super) limit: usize,
    pub(super) dropped_events: u64,
}

impl Hub {
    pub(crate) fn take(&mut self, request: Request) -> Option<RawChunk> {
        let chunk = self.blocks.take(request)?;
        let listed = match request.kind {
            Kind::Definitions => self.blocks.add(&mut self.definitions, chunk),
            Kind::Events | Kind::Summary => std::iter::once(&mut self.open)
                .chain(self.inboxes.iter_mut().map(|inbox| &mut inbox.chunks))
                .try_for_each(|list| self.blocks.add(list, chunk)),
        };
        if listed.is_none() {
            chunk.fill().seal();
            self.sealed(chunk);
        }
        self.blocks.release(chunk);
        listed.map(|()| chunk)
    }

    pub(crate) fn sealed(&mut self, chunk: RawChunk) {
        let Some(chunk) = self.open.remove(|&open| open == chunk) else { return };
        for inbox in self.inboxes.iter_mut() {
            if inbox.backlog < inbox.limit {
                let is_waiting = inbox.chunks.iter().rev().any(|&waiting| waiting == chunk);
                inbox.backlog += if is_waiting { chunk.size() } else { 0 };
            } else if inbox.chunks.remove(|&waiting| waiting == chunk).is_some() {
                // SAFETY: the chunk is held until the end of this function.
                let (records, _) = unsafe { chunk.records(chunk.size()) };
                inbox.dropped_events += record::heads(records).map(Head::events).sum::<u64>();
                self.blocks.release(chunk);
            }
        }
        self.blocks.release(chunk);
    }

    /// Keeps the name for listeners that begin later.
    pub(crate) fn name_thread(&mut self, tid: u32, name: Text<'_>) {
        self.forget_thread(tid);
        let mut copy = List::new();
        name.each(&mut |part| part.iter().for_each(|&byte| _ = copy.push(byte)));
        self.thread_names.push((tid, copy));
    }

    pub(crate) fn forget_thread(&mut self, tid: u32) {
        self.thread_names.remove(|&(named, _)| named == tid);
    }
}

pub(crate) fn listeners_started() -> u64 {
    LISTENERS_STARTED.load(Relaxed)
}

//! The reading side. What it finds under the hub's lock goes on the heap only after that.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use nvtx_protocol::chunk::Anchor;

use super::hub::{ATTACHED, HUB, Inbox, LISTENERS_STARTED, LOST};
use crate::chunk::RawChunk;
use crate::clock::Clock;
use crate::mode::Flag;
use crate::sys::memory::List;

/// A chunk that a thread may still be writing.
#[derive(Debug)]
pub struct Chunk(RawChunk);

impl Chunk {
    /// The records published so far, and whether there will be no more.
    pub fn records(&self) -> (&[u8], bool) {
        // SAFETY: `self` holds the chunk.
        unsafe { self.0.records(self.0.size()) }
    }

    /// Takes over the list's hold on each.
    fn all(held: &[RawChunk]) -> Vec<Arc<Self>> {
        held.iter().map(|&chunk| Arc::new(Self(chunk))).collect()
    }
}

impl Drop for Chunk {
    fn drop(&mut self) {
        HUB.lock().blocks.release(self.0);
    }
}

/// The state of things when a [`Listener`] began.
#[derive(Debug)]
pub struct Beginning {
    /// When the recorder was attached. The longer ago, the better it gives the clock's rate.
    pub attached: Anchor,
    /// When the listener began.
    pub ticks: u64,
    /// The chunks being written, and how many bytes of their records came before.
    pub open: Vec<(Arc<Chunk>, usize)>,
    /// The names of the threads that are alive.
    pub thread_names: BTreeMap<u32, Box<[u8]>>,
}

/// What has come for a [`Listener`].
#[derive(Debug, Default)]
pub struct Delivery {
    /// In the order in which they were opened.
    pub chunks: Vec<Arc<Chunk>>,
    /// The events that could not be kept.
    pub lost: u64,
}

/// Receives every thread's chunks, until it is dropped.
#[derive(Debug)]
pub struct Listener {
    id: u64,
    lost_before: u64,
    /// Whether to say so, once, when events go nowhere after it.
    pub announces_end: bool,
}

impl Listener {
    /// Begins to listen; `None` if this recorder is not the tool that is attached. Whole chunks are
    /// dropped and counted while more than `limit` bytes wait to be taken.
    pub fn start(limit: usize) -> Option<(Self, Beginning)> {
        let attached = *ATTACHED.get()?;
        let (mut open, mut names) = (List::new(), List::new());
        let mut guard = HUB.lock();
        let hub = &mut *guard;
        let (id, ticks) = (LISTENERS_STARTED.fetch_add(1, Relaxed), Clock::in_use().now());
        for &chunk in hub.open.iter() {
            // SAFETY: the hub holds the chunk.
            open.push((hub.blocks.hold(chunk), unsafe { chunk.records(chunk.size()) }.0.len()))?;
        }
        for (tid, name) in hub.thread_names.iter() {
            name.iter().try_for_each(|&byte| names.push((*tid, byte)))?;
        }
        hub.inboxes.push(Inbox {
            id,
            chunks: List::new(),
            backlog: 0,
            limit,
            dropped_events: 0,
        })?;
        let listener = Self { id, lost_before: LOST.load(Relaxed), announces_end: false };
        Flag::JustClosed.clear();
        Flag::Recording.set();
        drop(guard);

        let open = open.iter().map(|&(chunk, len)| (Arc::new(Chunk(chunk)), len)).collect();
        let names = names.chunk_by(|left, right| left.0 == right.0);
        let thread_names =
            names.map(|name| (name[0].0, name.iter().map(|&(_, byte)| byte).collect())).collect();
        Some((listener, Beginning { attached, ticks, open, thread_names }))
    }

    /// Takes what has come since the last time.
    pub fn take(&mut self) -> Delivery {
        let mut hub = HUB.lock();
        let Some(inbox) = hub.inboxes.iter_mut().find(|inbox| inbox.id == self.id) else {
            return Delivery::default();
        };
        inbox.backlog = 0;
        let lost = LOST.load(Relaxed);
        let lost = lost - std::mem::replace(&mut self.lost_before, lost);
        let lost = lost + std::mem::take(&mut inbox.dropped_events);
        let chunks = std::mem::replace(&mut inbox.chunks, List::new());
        drop(hub);
        Delivery { chunks: Chunk::all(&chunks), lost }
    }

    /// The chunks of definitions, from the `first`. They cover every event that was read before.
    pub fn definitions(&self, first: usize) -> Vec<Arc<Chunk>> {
        let (mut guard, mut chunks) = (HUB.lock(), List::new());
        let hub = &mut *guard;
        hub.definitions
            .iter()
            .skip(first)
            .try_for_each(|&chunk| hub.blocks.add(&mut chunks, chunk));
        drop(guard);
        Chunk::all(&chunks)
    }

    /// This instant, on the recorder's clock and the system's.
    pub fn anchor(&self) -> Anchor {
        Clock::in_use().anchor()
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let mut hub = HUB.lock();
        if let Some(inbox) = hub.inboxes.remove(|inbox| inbox.id == self.id) {
            inbox.chunks.iter().for_each(|&chunk| hub.blocks.release(chunk));
        }
        if hub.inboxes.is_empty() {
            Flag::Recording.clear();
            if self.announces_end {
                Flag::JustClosed.set();
            }
        }
    }
}

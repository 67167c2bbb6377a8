//! Recording to memory, for any number of listeners at once. With none, events are not kept.

use std::collections::BTreeMap;
use std::ffi::c_int;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use nvtx_protocol::abi::GetExportTable;
use nvtx_protocol::record::{Anchor, ChunkKind};

pub use crate::chunk::Chunk;
use crate::clock::Clock;
use crate::shared::{self, Mode, Store};
use crate::this_thread;

static FIRST_ANCHOR: OnceLock<Anchor> = OnceLock::new();
static LOST: AtomicU64 = AtomicU64::new(0);
static LISTENERS_STARTED: AtomicU64 = AtomicU64::new(0);

/// The NVTX entry point of a recorder that is linked in.
///
/// # Safety
/// `get_export_table` must keep NVTX's contract.
pub unsafe extern "C" fn initialize(get_export_table: GetExportTable) -> c_int {
    let open = || {
        let clock = Clock::choose();
        FIRST_ANCHOR.get_or_init(|| clock.anchor());
        Some((Store::Heap, clock))
    };
    // SAFETY: the caller vouches for the argument.
    unsafe { crate::attach::attach(get_export_table, open) }
}

pub(crate) fn chunk(kind: ChunkKind, needed: usize, written: usize) -> Option<Chunk> {
    // Small enough for the allocator to reuse, rather than ask the kernel for fresh pages.
    Chunk::on_heap(written.clamp(4 << 10, 64 << 10).max(needed), kind)
}

pub(crate) fn listeners_started() -> u64 {
    LISTENERS_STARTED.load(Relaxed)
}

pub(crate) fn count_lost() {
    LOST.fetch_add(1, Relaxed);
}

/// Hands chunks to listeners.
pub(crate) struct Hub {
    open: Vec<Arc<Chunk>>,
    definitions: Vec<Arc<Chunk>>,
    thread_names: BTreeMap<u32, Box<[u8]>>,
    inboxes: BTreeMap<u64, Inbox>,
}

struct Inbox {
    chunks: Vec<Arc<Chunk>>,
    /// The bytes of the sealed ones.
    backlog: usize,
    limit: usize,
    dropped_events: u64,
}

impl Hub {
    pub(crate) const fn new() -> Self {
        Self {
            open: Vec::new(),
            definitions: Vec::new(),
            thread_names: BTreeMap::new(),
            inboxes: BTreeMap::new(),
        }
    }

    pub(crate) fn opened(&mut self, chunk: &Arc<Chunk>) {
        self.open.push(Arc::clone(chunk));
        self.inboxes.values_mut().for_each(|inbox| inbox.chunks.push(Arc::clone(chunk)));
    }

    pub(crate) fn sealed(&mut self, chunk: &Arc<Chunk>, events: u32) {
        self.open.retain(|open| !Arc::ptr_eq(open, chunk));
        for inbox in self.inboxes.values_mut() {
            let waiting = inbox.chunks.iter().rposition(|waiting| Arc::ptr_eq(waiting, chunk));
            match waiting {
                Some(index) if inbox.backlog >= inbox.limit => {
                    inbox.chunks.remove(index);
                    inbox.dropped_events += u64::from(events);
                }
                Some(_) => inbox.backlog += chunk.size(),
                None => {}
            }
        }
    }

    pub(crate) fn add_definitions(&mut self, chunk: &Arc<Chunk>) {
        self.definitions.push(Arc::clone(chunk));
    }

    pub(crate) fn name_thread(&mut self, tid: u32, name: &[u8]) {
        self.thread_names.insert(tid, name.into());
    }

    pub(crate) fn forget_thread(&mut self, tid: u32) {
        self.thread_names.remove(&tid);
    }
}

fn with_hub<T>(work: impl FnOnce(&mut Hub) -> T) -> Option<T> {
    this_thread::exclusively(|_| work(&mut shared::lock().hub))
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
        let attached = *FIRST_ANCHOR.get()?;
        with_hub(|hub| {
            let id = LISTENERS_STARTED.fetch_add(1, Relaxed);
            let inbox = Inbox { chunks: Vec::new(), backlog: 0, limit, dropped_events: 0 };
            hub.inboxes.insert(id, inbox);
            let ticks = shared::clock().now();
            let open = hub.open.iter().map(|chunk| (Arc::clone(chunk), chunk.records().0.len()));
            let (open, thread_names) = (open.collect(), hub.thread_names.clone());
            Mode::Recording.set();
            let listener = Self { id, lost_before: LOST.load(Relaxed), announces_end: false };
            (listener, Beginning { attached, ticks, open, thread_names })
        })
    }

    /// Takes what has come since the last time.
    pub fn take(&mut self) -> Delivery {
        let taken = with_hub(|hub| {
            let inbox = hub.inboxes.get_mut(&self.id)?;
            inbox.backlog = 0;
            let lost = LOST.load(Relaxed);
            let lost = lost - std::mem::replace(&mut self.lost_before, lost);
            let lost = lost + std::mem::take(&mut inbox.dropped_events);
            Some(Delivery { chunks: std::mem::take(&mut inbox.chunks), lost })
        });
        taken.flatten().unwrap_or_default()
    }

    /// The chunks of definitions, from the `first`. They cover every event that was read before.
    pub fn definitions(&self, first: usize) -> Vec<Arc<Chunk>> {
        with_hub(|hub| hub.definitions.iter().skip(first).cloned().collect()).unwrap_or_default()
    }

    /// This instant, on the recorder's clock and the system's.
    pub fn anchor(&self) -> Anchor {
        shared::clock().anchor()
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        with_hub(|hub| {
            hub.inboxes.remove(&self.id);
            if hub.inboxes.is_empty() {
                (if self.announces_end { Mode::JustClosed } else { Mode::Idle }).set();
            }
        });
    }
}

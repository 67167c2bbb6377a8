//! Where chunks come from and go to. Nothing above this knows which it is.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use nvtx_protocol::record::Kind;

use crate::bytes::Text;
use crate::chunk::{RawChunk, Request};
use crate::clock::Clock;
use crate::heap::hub::{self, HUB};
use crate::pool::client::Client;
use crate::sys::process;
use crate::sys::sync::Undisturbed;
use crate::writer::{Record, Writer};

#[derive(Debug)]
pub(crate) enum Store {
    Heap,
    Pool(Client),
}

pub(crate) static STORE: OnceLock<Store> = OnceLock::new();

/// What is numbered across all the processes of a recording.
#[derive(Clone, Copy)]
pub(crate) enum Numbered {
    Domain,
    String,
    /// A schema, enum, counter, scope or clock.
    Extension,
    Style,
}

impl Store {
    /// A writer on a new chunk, in which this thread has introduced itself.
    pub(crate) fn writer(&self, request: Request, undisturbed: &Undisturbed) -> Option<Writer> {
        let chunk = match self {
            Self::Heap => HUB.lock_while(undisturbed).take(request),
            Self::Pool(client) => client.take(request),
        };
        Some(Writer::new(chunk?, self.introduction(), Clock::in_use().now()))
    }

    /// The record which says that those after it are this thread's.
    pub(crate) fn introduction(&self) -> Record<3> {
        let image = match self {
            Self::Heap => 0,
            Self::Pool(client) => client.image,
        };
        Record::plain(Kind::Thread, 0, [std::process::id(), process::thread_id(), image])
    }

    /// Takes back a chunk that its writer is done with.
    pub(crate) fn retire(&self, chunk: RawChunk, undisturbed: &Undisturbed) {
        let size = chunk.size();
        chunk.fill().seal();
        match self {
            Self::Heap => HUB.lock_while(undisturbed).sealed(chunk),
            Self::Pool(client) => client.sealed(size),
        }
    }

    /// Whether it is worth asking for a chunk.
    pub(crate) fn may_have_room(&self) -> bool {
        match self {
            Self::Heap => true,
            Self::Pool(client) => client.may_have_room(),
        }
    }

    /// An id that has not been given out, from 1 up to `limit`.
    pub(crate) fn next_id(&self, of: Numbered, limit: u32) -> Option<u32> {
        static LAST_IDS: [AtomicU32; 4] = [const { AtomicU32::new(0) }; 4];
        let last_ids = match self {
            Self::Heap => &LAST_IDS,
            Self::Pool(client) => client.last_ids(),
        };
        let next = |last| (last < limit).then(|| last + 1);
        last_ids[of as usize].fetch_update(Relaxed, Relaxed, next).ok().map(|last| last + 1)
    }

    pub(crate) fn count_lost(&self, events: u64) {
        match self {
            Self::Heap => _ = hub::LOST.fetch_add(events, Relaxed),
            Self::Pool(client) => client.count_lost(events),
        }
    }

    /// A capture that begins later must know a thread's name too.
    pub(crate) fn thread_named(&self, tid: u32, name: Text<'_>) {
        if let Self::Heap = self {
            HUB.lock().name_thread(tid, name);
        }
    }

    pub(crate) fn thread_ended(&self, undisturbed: &Undisturbed) {
        if let Self::Heap = self {
            HUB.lock_while(undisturbed).forget_thread(process::thread_id());
        }
    }
}

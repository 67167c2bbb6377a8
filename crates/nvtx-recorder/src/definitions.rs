//! Domains, registered strings and category names. Any later event may need them, so they are kept
//! in chunks of their own, whether or not anybody is listening yet.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use nvtx_protocol::link::Link;
use nvtx_protocol::record::{self, ChunkKind, Head, Kind};

use crate::heap::Hub;
use crate::shared::{self, Shared, Store};
use crate::sys::KeepErrno;
use crate::this_thread;
use crate::writer::{self, Fields, Writer};

/// A program may register a string again and again, so they are remembered, up to this many bytes.
const REMEMBERED_BYTES: usize = 1 << 20;
/// The bytes of the `Thread` record before each definition.
const INTRODUCTION: usize = 4 * record::WORD;

pub(crate) struct Definitions {
    writer: Option<Writer>,
    written: usize,
    domains: BTreeMap<Box<[u8]>, u32>,
    strings: BTreeMap<Box<[u8]>, u32>,
    string_bytes: usize,
    categories: BTreeMap<(u32, u32), Box<[u8]>>,
    /// The last string id, where no file counts them.
    last_string: u32,
}

/// Runs `define` under the lock. It gives 0, which is no handle, if it cannot.
fn define(define: impl FnOnce(&mut Definitions, &mut Hub, &Store) -> Option<u32>) -> u32 {
    let _errno = KeepErrno::new();
    let locked = |_: &mut _| {
        let Shared { definitions, hub } = &mut *shared::lock();
        define(definitions, hub, Store::get()?)
    };
    this_thread::exclusively(locked).flatten().unwrap_or(0)
}

/// One id for each name, since separate libraries create the same domain.
pub(crate) fn domain(name: &[u8]) -> u32 {
    define(|known, hub, store| {
        if let Some(&id) = known.domains.get(name) {
            return Some(id);
        }
        let id = match store {
            Store::Heap => known.domains.len() as u32 + 1,
            Store::File(file) => file.next_domain(),
        };
        (id <= record::MAX_DOMAIN).then_some(())?;
        known.write(hub, store, Head::new(Kind::DefineDomain, id), Fields([]), name)?;
        known.domains.insert(name.into(), id);
        Some(id)
    })
}

/// Link marks that come right after another event of their thread, and the latest ids of their names.
static FOLLOWERS: [(Link, AtomicU32); 2] =
    [(Link::Call, AtomicU32::new(u32::MAX)), (Link::Exit, AtomicU32::new(u32::MAX))];

/// Whether a mark of this name need not wait to be ordered after other threads' events. The wait costs
/// as much as a whole range.
#[inline]
pub(crate) fn follows_own_event(name: u32) -> bool {
    FOLLOWERS.iter().any(|(_, id)| id.load(Relaxed) == name)
}

pub(crate) fn string(text: &[u8]) -> u32 {
    define(|known, hub, store| {
        if let Some(&id) = known.strings.get(text) {
            return Some(id);
        }
        let id = match store {
            Store::Heap => known.last_string + 1,
            Store::File(file) => file.next_string(),
        };
        (id < record::LOCAL_TEXT).then_some(())?;
        known.last_string = id;
        known.write(hub, store, Head::new(Kind::DefineString, 0), Fields::of([id]), text)?;
        for (_, latest) in FOLLOWERS.iter().filter(|(link, _)| link.name().as_bytes() == text) {
            latest.store(id, Relaxed);
        }
        known.string_bytes += text.len() + size_of::<(Box<[u8]>, u32)>();
        if known.string_bytes > REMEMBERED_BYTES {
            (known.strings, known.string_bytes) = (BTreeMap::new(), 0);
        }
        known.strings.insert(text.into(), id);
        Some(id)
    })
}

pub(crate) fn name_category(domain: u32, category: u32, name: &[u8]) {
    define(|known, hub, store| {
        if known.categories.insert((domain, category), name.into()).as_deref() != Some(name) {
            let head = Head::new(Kind::NameCategory, domain);
            known.write(hub, store, head, Fields::of([category]), name)?;
        }
        None
    });
}

impl Definitions {
    pub(crate) const fn new() -> Self {
        Self {
            writer: None,
            written: 0,
            domains: BTreeMap::new(),
            strings: BTreeMap::new(),
            string_bytes: 0,
            categories: BTreeMap::new(),
            last_string: 0,
        }
    }

    /// Lets go of a chunk that another process goes on writing.
    pub(crate) fn abandon_chunk(&mut self) {
        (self.writer, self.written) = (None, 0);
    }

    fn write<const N: usize>(
        &mut self,
        hub: &mut Hub,
        store: &Store,
        head: Head,
        fields: Fields<N>,
        text: &[u8],
    ) -> Option<()> {
        if !self.writer.as_ref().is_some_and(|writer| writer.has_room(INTRODUCTION + text.len())) {
            let writer =
                store.writer(ChunkKind::Definitions, writer::room_for(text.len()), self.written)?;
            self.written += writer.chunk.size();
            if let Store::Heap = store {
                hub.add_definitions(&writer.chunk);
            }
            self.writer = Some(writer);
        }
        let writer = self.writer.as_mut()?;
        writer.introduce_thread();
        writer.room(text.len(), shared::clock().now())?.event_with_text(head, fields, text);
        Some(())
    }
}

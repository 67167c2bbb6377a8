//! Domains, strings, schemas and the like. Any later event may need them, so they are kept in chunks
//! of their own, whether or not anybody is listening yet.

use std::hash::{DefaultHasher, Hasher};

use nvtx_protocol::record::{self, Kind};
use nvtx_protocol::shortcuts::Style;
use nvtx_protocol::{chunk, ext};

use crate::arguments::{domain_id, string_id};
use crate::bytes::{Bytes, Tail, Text};
use crate::chunk::Request;
use crate::clock::Clock;
use crate::local::Local;
use crate::store::{Numbered, STORE, Store};
use crate::sys::sync::{Lock, Undisturbed};
use crate::writer::{Record, Room, Writer, halves};

/// The bytes of the `Thread` record before each definition, and of a `Time` record.
const INTRODUCTION: usize = 9 * record::WORD;

pub(crate) static DEFINITIONS: Lock<Definitions> =
    Lock::new(Definitions { writer: Writer::NONE, written: 0, known: [[([0; 2], 0); WAYS]; SETS] });

const SETS: usize = 4096;
const WAYS: usize = 8;

pub(crate) struct Definitions {
    writer: Writer,
    written: usize,
    /// A program may define the same thing again and again, so the latest are remembered, each with its
    /// id. Only what is used of this takes memory.
    known: [[(Fingerprint, u64); WAYS]; SETS],
}

/// Long enough that two are never the same by chance.
type Fingerprint = [u64; 2];

fn fingerprint(kind: Kind, scope: [u64; 2], content: &(impl Bytes + ?Sized)) -> Fingerprint {
    let mut hasher = DefaultHasher::new();
    [kind as u64, scope[0], scope[1]].each(&mut |part| hasher.write(part));
    content.each(&mut |part| hasher.write(part));
    [0, 1].map(|half| {
        let mut hasher = hasher.clone();
        hasher.write_u8(half);
        hasher.finish()
    })
}

/// The definitions, locked.
struct Defining<'a> {
    all: &'a mut Definitions,
    store: &'a Store,
    undisturbed: &'a Undisturbed,
}

/// Runs `define` under the lock. It gives 0, which is no handle, if it cannot.
fn define(define: impl FnOnce(&mut Defining<'_>) -> Option<u64>) -> u64 {
    // A fork handler of the program's may run while this thread holds the lock.
    let Some(store) = STORE.get().filter(|_| !Local::get().is_forking.get()) else { return 0 };
    let mut guard = DEFINITIONS.lock();
    let (all, undisturbed) = guard.split();
    define(&mut Defining { all, store, undisturbed }).unwrap_or(0)
}

/// Like [`define`], unless that was done for `key`. A failure is not remembered.
fn define_once(key: Fingerprint, write: impl FnOnce(&mut Defining<'_>) -> Option<u64>) -> u64 {
    define(|defining| {
        defining
            .all
            .recall(key)
            .or_else(|| write(defining).inspect(|&id| defining.all.remember(key, id)))
    })
}

/// One id for each name, since separate libraries create the same domain.
pub(crate) fn domain(name: Text<'_>) -> u64 {
    define_once(fingerprint(Kind::DefineDomain, [0; 2], &name), |defining| {
        let id = defining.store.next_id(Numbered::Domain, record::MAX_DOMAIN)?;
        defining.write(Record::plain(Kind::DefineDomain, id, []), &name)?;
        Some(id.into())
    })
}

pub(crate) fn string(text: Text<'_>) -> u64 {
    define_once(fingerprint(Kind::DefineString, [0; 2], &text), |defining| {
        defining.new_string(text).map(u64::from)
    })
}

/// A string of its own for each place in the source that has this name.
pub(crate) fn site(name: Text<'_>, file: Text<'_>, line: u32) -> u64 {
    let [of_file, _] = fingerprint(Kind::DefineSite, [0; 2], &file);
    define_once(fingerprint(Kind::DefineSite, [of_file, line.into()], &name), |defining| {
        let id = defining.new_string(name)?;
        defining.write(Record::plain(Kind::DefineSite, 0, [id, line]), &file).map(|()| id.into())
    })
}

pub(crate) fn style(&Style { domain, name, category, color, copy }: &Style) -> u64 {
    define(|defining| {
        let id = defining.store.next_id(Numbered::Style, record::MAX_DOMAIN)?;
        let fields = [id, string_id(name), category, color, copy];
        defining.room(0)?.event(Record::plain(Kind::DefineStyle, domain_id(domain), fields));
        Some(id.into())
    })
}

pub(crate) fn name_category(domain: u32, category: u32, name: Text<'_>) {
    let scope = [domain.into(), category.into()];
    let key = fingerprint(Kind::NameCategory, scope, &[0u64; 0]);
    let [latest, _] = fingerprint(Kind::NameCategory, scope, &name);
    define(|defining| {
        if defining.all.recall(key) != Some(latest) {
            defining.write(Record::plain(Kind::NameCategory, domain, [category]), &name)?;
            defining.all.remember(key, latest);
        }
        None
    });
}

/// The id that a client chose for something of an extension, if it is one that it may, or a new one.
pub(crate) fn extension_id(chosen: u64) -> Option<u64> {
    if (ext::STATIC_ID_START..ext::DYNAMIC_ID_START).contains(&chosen) {
        return Some(chosen);
    }
    Some(ext::DYNAMIC_ID_START + u64::from(STORE.get()?.next_id(Numbered::Extension, u32::MAX)?))
}

/// A schema, enum, counter or clock, which gets the id `chosen` or a new one.
pub(crate) fn extension(kind: Kind, domain: u32, chosen: u64, content: &impl Bytes) -> u64 {
    let write = |defining: &mut Defining<'_>| {
        let id = extension_id(chosen)?;
        defining.write(Record::plain(kind, domain, halves(id)), content).map(|()| id)
    };
    match kind {
        // Two clocks may be described alike, and yet differ.
        Kind::DefineClock => define(write),
        _ => define_once(fingerprint(kind, [domain.into(), chosen], content), write),
    }
}

/// One instant on two clocks, and the second's ticks in one of the first, or 0.
pub(crate) fn sync_clocks(domain: u32, clocks: [u64; 2], times: [i64; 2], slope: f64) {
    let [from, to] = times.map(i64::cast_unsigned);
    let content = [clocks[0], clocks[1], from, to, slope.to_bits()];
    let record = Record::plain(Kind::SyncClocks, domain, []);
    define(|defining| defining.write(record, &content).and(None));
}

impl Definitions {
    /// Lets go of a chunk that another process goes on writing.
    pub(crate) fn abandon_chunk(&mut self) {
        (self.writer, self.written) = (Writer::NONE, 0);
    }

    fn recall(&self, key: Fingerprint) -> Option<u64> {
        let set = &self.known[key[0] as usize % SETS];
        set.iter().find(|(known, _)| *known == key).map(|&(_, value)| value)
    }

    fn remember(&mut self, key: Fingerprint, value: u64) {
        let set = &mut self.known[key[0] as usize % SETS];
        set.rotate_right(1);
        set[0] = (key, value);
    }
}

impl Defining<'_> {
    fn new_string(&mut self, text: Text<'_>) -> Option<u32> {
        let id = self.store.next_id(Numbered::String, record::LOCAL_TEXT - 1)?;
        self.write(Record::plain(Kind::DefineString, 0, [id]), &text).map(|()| id)
    }

    fn write<const N: usize>(&mut self, record: Record<N>, content: &impl Bytes) -> Option<()> {
        let tail = Tail::new(content);
        if !tail.is_long() {
            return self.room(tail.len).map(|room| room.event_with(record, &tail));
        }
        for part in tail.parts() {
            self.room(part.len)?
                .event_with(Record::plain(Kind::Part, 0, [part.from as u32]), &part);
        }
        self.room(0).map(|room| room.event_with(record, &tail))
    }

    fn room(&mut self, extra: usize) -> Option<Room<'_>> {
        let (all, ticks) = (&mut *self.all, Clock::in_use().now());
        if all.writer.has_room(INTRODUCTION + extra) {
            all.writer.room(0, ticks)?.event(self.store.introduction());
        } else {
            if let Some(full) = std::mem::replace(&mut all.writer, Writer::NONE).chunk() {
                self.store.retire(full, self.undisturbed);
            }
            let (kind, needed) = (chunk::Kind::Definitions, Writer::chunk_size_for(extra));
            let request = Request { kind, needed, written: all.written };
            all.writer = self.store.writer(request, self.undisturbed)?;
            all.written += all.writer.chunk()?.size();
        }
        all.writer.room(extra, Clock::in_use().now())
    }
}

//! Encodes records into a chunk.

use std::ptr::NonNull;
use std::sync::Arc;

use nvtx_protocol::record::{self, Head, Kind, WORD, chunk};

use crate::chunk::{Chunk, fill_at};

/// The most words that a record has after its head and time.
const MAX_FIELDS: usize = 6;
/// Bytes for the longest record without text, and for a `Time` record before it and before a text.
const RECORD_ROOM: usize = 20 * WORD;
/// Bytes for a chunk's header and its first `Time` record, and for a `Thread` record.
const OPENING: usize = chunk::HEADER + 8 * WORD;

/// The bytes that an event with `text_len` bytes of text needs at most.
#[inline]
pub(crate) const fn room_for(text_len: usize) -> usize {
    RECORD_ROOM + text_len
}

/// A text that is in the chunk already.
#[derive(Clone, Copy, Default)]
struct KnownText {
    /// Of its length word; 0 for none.
    offset: u32,
    number: u32,
}

/// The writing end of a chunk.
pub(crate) struct Writer {
    base: NonNull<u8>,
    used: usize,
    size: usize,
    ticks: u64,
    /// The events written, for a reader that must drop the chunk unread.
    pub(crate) events: u32,
    texts: u32,
    pub(crate) chunk: Arc<Chunk>,
    /// By hash, so that a name which is passed inline again and again is stored once a chunk.
    known_texts: [KnownText; 128],
}

// SAFETY: `base` points into `chunk`, which can be sent.
unsafe impl Send for Writer {}

impl Writer {
    /// The size of the smallest chunk that has `room`.
    pub(crate) const fn chunk_size_for(room: usize) -> usize {
        OPENING + room
    }

    /// Begins a new chunk, which no other writer may be given.
    pub(crate) fn new(chunk: Arc<Chunk>, ticks: u64) -> Self {
        let mut writer = Self {
            base: chunk.base(),
            used: chunk::HEADER,
            size: chunk.size(),
            ticks,
            events: 0,
            texts: 0,
            chunk,
            known_texts: [KnownText::default(); 128],
        };
        if let Some(mut room) = writer.room(0, ticks) {
            room.set_time();
        }
        writer
    }

    /// Says that the records from here on are this thread's.
    pub(crate) fn introduce_thread(&mut self) {
        if let Some(mut room) = self.room(0, self.ticks) {
            let ids = Fields::of([std::process::id(), crate::sys::thread_id()]);
            room.record(Head::new(Kind::Thread, 0), ids);
        }
    }

    #[inline]
    pub(crate) fn has_room(&self, text_len: usize) -> bool {
        self.size - self.used >= room_for(text_len)
    }

    /// Space for one event at `ticks`, with up to `text_len` bytes of text, if there is that much.
    #[inline]
    pub(crate) fn room(&mut self, text_len: usize, ticks: u64) -> Option<Room<'_>> {
        self.has_room(text_len).then_some(Room { writer: self, ticks, text_len })
    }

    /// Writes and publishes an event without text, if it fits and needs no `Time` record.
    #[inline(always)]
    pub(crate) fn try_event<const N: usize>(
        &mut self,
        ticks: u64,
        head: Head,
        fields: Fields<N>,
    ) -> Option<()> {
        let elapsed = ticks.wrapping_sub(self.ticks).try_into().ok()?;
        let mut room = self.room(0, ticks)?;
        room.append(head, elapsed, fields);
        room.publish();
        Some(())
    }
}

/// Space for one event, which is at most a text and a record.
pub(crate) struct Room<'a> {
    writer: &'a mut Writer,
    ticks: u64,
    /// The bytes of text that still fit.
    text_len: usize,
}

/// The words of a record after its head and time. One that is `None` is left out.
#[derive(Clone, Copy)]
pub(crate) struct Fields<const N: usize>(pub(crate) [Option<u32>; N]);

impl<const N: usize> Fields<N> {
    #[inline]
    pub(crate) fn of(words: [u32; N]) -> Self {
        Self(words.map(Some))
    }
}

/// The low and the high word.
#[inline]
pub(crate) fn halves(value: u64) -> [u32; 2] {
    [value as u32, (value >> 32) as u32]
}

impl Room<'_> {
    /// Writes the event, and publishes it.
    #[inline(always)]
    pub(crate) fn event<const N: usize>(mut self, head: Head, fields: Fields<N>) {
        self.record(head, fields);
        self.publish();
    }

    /// Writes an event that ends in text, and publishes it.
    pub(crate) fn event_with_text<const N: usize>(
        mut self,
        head: Head,
        fields: Fields<N>,
        text: &[u8],
    ) {
        self.record(head, fields);
        self.append_text(text);
        self.publish();
    }

    /// The name that stands for `text` in this chunk. Call it at most once.
    #[inline]
    pub(crate) fn name(&mut self, text: &[u8]) -> u32 {
        let slot = hash(text) % self.writer.known_texts.len();
        let known = self.writer.known_texts[slot];
        // SAFETY: a known offset is that of a length and its text, in this chunk.
        let is_known = known.offset != 0
            && unsafe {
                let stored = self.writer.base.add(known.offset as usize);
                let len = stored.cast::<u32>().read() as usize;
                std::slice::from_raw_parts(stored.add(WORD).as_ptr(), len) == text
            };
        record::LOCAL_TEXT | if is_known { known.number } else { self.new_name(slot, text) }
    }

    #[inline(never)]
    fn new_name(&mut self, slot: usize, text: &[u8]) -> u32 {
        self.record(Head::new(Kind::Text, 0), Fields([]));
        let number = self.writer.texts;
        self.writer.known_texts[slot] = KnownText { offset: self.writer.used as u32, number };
        self.writer.texts += 1;
        self.append_text(text);
        number
    }

    #[inline(always)]
    fn record<const N: usize>(&mut self, head: Head, fields: Fields<N>) {
        let elapsed =
            u32::try_from(self.ticks.wrapping_sub(self.writer.ticks)).unwrap_or_else(|_| {
                self.set_time();
                0
            });
        self.append(head, elapsed, fields);
    }

    #[cold]
    fn set_time(&mut self) {
        self.append(Head::new(Kind::Time, 0), 0, Fields::of(halves(self.ticks)));
    }

    #[inline(always)]
    fn append<const N: usize>(&mut self, head: Head, elapsed: u32, fields: Fields<N>) {
        const { assert!(N <= MAX_FIELDS) };
        let (base, mut used) = (self.writer.base, self.writer.used);
        let mut put = |word: u32| {
            // SAFETY: `RECORD_ROOM` covers all the records of one event, and `used` is a whole word.
            unsafe { base.add(used).cast().write(word) };
            used += WORD;
        };
        put(head.0);
        put(elapsed);
        fields.0.iter().for_each(|field| field.map_or((), &mut put));
        (self.writer.used, self.writer.ticks) = (used, self.ticks);
    }

    fn append_text(&mut self, text: &[u8]) {
        let len = text.len().min(std::mem::take(&mut self.text_len));
        let padded = len.next_multiple_of(WORD);
        // SAFETY: the room has `len` bytes for text, and `RECORD_ROOM` the length and padding.
        unsafe {
            let at = self.writer.base.add(self.writer.used);
            at.add(padded).cast::<u32>().write(0);
            at.cast::<u32>().write(len as u32);
            at.add(WORD).as_ptr().copy_from_nonoverlapping(text.as_ptr(), len);
        }
        self.writer.used += WORD + padded;
    }

    #[inline]
    fn publish(self) {
        self.writer.events += 1;
        // SAFETY: the writer keeps its chunk alive.
        unsafe { fill_at(self.writer.base) }.publish(self.writer.used);
    }
}

/// Looks at the ends and the middle only. A collision just stores a text again.
#[inline]
fn hash(text: &[u8]) -> usize {
    let word = |part: Option<&[u8; 8]>| part.map_or(0, |bytes| u64::from_le_bytes(*bytes));
    let mixed = if text.len() < 8 {
        text.iter().fold(0, |all, &byte| all << 8 | u64::from(byte))
    } else {
        let middle = word(text[text.len() / 2..].first_chunk());
        word(text.first_chunk()) ^ word(text.last_chunk()).rotate_left(21) ^ middle.rotate_left(43)
    };
    let product = u128::from(mixed ^ text.len() as u64) * 0x9E37_79B9_7F4A_7C15;
    ((product >> 64) as u64 ^ product as u64).rotate_right(32) as usize
}

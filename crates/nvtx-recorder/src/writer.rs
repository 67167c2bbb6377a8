//! Encodes records into a chunk.

use nvtx_protocol::chunk;
use nvtx_protocol::record::{self, Head, Kind, TEXT_PLACES, WORD};

use crate::bytes::{Bytes, Tail, Text, Words};
use crate::chunk::RawChunk;
use crate::sys::memory;

/// The most fields that a record has.
const MAX_FIELDS: usize = 6;
/// Bytes for an event but for its text and tail: a `Time` record, a `Text` record, and its own.
const RECORD_ROOM: usize = 24 * WORD;
/// Bytes for a chunk's header, and for the records that say whose it is and when it began.
const OPENING: usize = chunk::HEADER + 20 * WORD;

/// A reader on another core had the chunk last, so its cache lines are asked for this many bytes early.
const AHEAD: usize = 512;

/// A record's head and fields. A field that is `None` is left out.
#[derive(Clone, Copy)]
pub(crate) struct Record<const N: usize> {
    pub(crate) head: Head,
    pub(crate) fields: [Option<u32>; N],
}

impl<const N: usize> Record<N> {
    #[inline(always)]
    pub(crate) fn plain(kind: Kind, domain: u32, fields: [u32; N]) -> Self {
        Self { head: Head::plain(kind, domain, N), fields: fields.map(Some) }
    }
}

/// The low and the high word.
#[inline(always)]
pub(crate) fn halves(value: u64) -> [u32; 2] {
    [value as u32, (value >> 32) as u32]
}

/// The writing end of a chunk. All zeros are [`Self::NONE`].
#[repr(C)]
pub(crate) struct Writer {
    chunk: Option<RawChunk>,
    used: usize,
    /// An event without text fits while less than this is used.
    limit: usize,
    /// Those of the last record.
    pub(crate) ticks: u64,
    /// From these ticks on, an event must follow a reading of the thread's CPU time.
    pub(crate) reading_due: u64,
    /// For each place, which a hash chooses, the word at which its text's length is, or 0. So a name
    /// that is passed inline again and again is stored once a chunk.
    texts: [u16; TEXT_PLACES],
}

impl Writer {
    /// It has no chunk, and so no room.
    pub(crate) const NONE: Self =
        Self { chunk: None, used: 0, limit: 0, ticks: 0, reading_due: 0, texts: [0; TEXT_PLACES] };

    /// The size of the smallest chunk with room for an event and this many bytes of text and tail.
    pub(crate) const fn chunk_size_for(extra: usize) -> usize {
        OPENING + RECORD_ROOM + extra + 1
    }

    /// Begins a new chunk, which no other writer may be given, with a `Thread` record.
    pub(crate) fn new(chunk: RawChunk, thread: Record<3>, ticks: u64) -> Self {
        let limit = chunk.size().saturating_sub(RECORD_ROOM);
        let mut writer = Self { chunk: Some(chunk), used: chunk::HEADER, limit, ..Self::NONE };
        if let Some(mut room) = writer.room(0, ticks) {
            room.append(thread, 0);
            room.set_time();
        }
        writer
    }

    pub(crate) fn chunk(&self) -> Option<RawChunk> {
        self.chunk
    }

    #[inline(always)]
    pub(crate) fn has_room(&self, extra: usize) -> bool {
        self.used + extra < self.limit
    }

    /// Space for one event at `ticks`, with `extra` bytes of text and tail, if there is that much.
    #[inline(always)]
    pub(crate) fn room(&mut self, extra: usize, ticks: u64) -> Option<Room<'_>> {
        self.has_room(extra).then(|| {
            // SAFETY: without a chunk the limit is 0.
            let chunk = unsafe { self.chunk.unwrap_unchecked() };
            Room { writer: self, chunk, ticks, extra }
        })
    }

    /// Writes and publishes an event without text, if it fits and needs no record before it.
    #[inline(always)]
    pub(crate) fn try_event<const N: usize, const M: usize>(
        &mut self,
        ticks: u64,
        mut event: Record<N>,
        tail: Option<Words<'_, M>>,
    ) -> Option<()> {
        (self.ticks..self.reading_due).contains(&ticks).then_some(())?;
        // The interval of readings is far shorter than this can count.
        let elapsed = (ticks - self.ticks) as u32;
        let mut room = self.room(tail.as_ref().map_or(0, Words::len), ticks)?;
        event.head = if tail.is_some() { event.head.with_tail() } else { event.head };
        room.append(event, elapsed);
        if let Some(tail) = tail {
            // SAFETY: the room was made for the tail, and `RECORD_ROOM` covers its length.
            unsafe {
                let length = room.chunk.0.add(room.writer.used).cast::<u32>();
                room.writer.used += WORD + tail.len();
                length.write(tail.len() as u32);
                tail.copy_to(length.add(1).as_ptr());
            }
        }
        memory::prepare_to_write(room.chunk.0.as_ptr().wrapping_add(room.writer.used + AHEAD));
        room.publish();
        Some(())
    }
}

/// Space for one event, which is at most a text and a record.
pub(crate) struct Room<'a> {
    writer: &'a mut Writer,
    chunk: RawChunk,
    ticks: u64,
    /// The bytes of text and tail that still fit.
    extra: usize,
}

impl Room<'_> {
    /// Writes the event, and publishes it.
    #[inline(always)]
    pub(crate) fn event<const N: usize>(mut self, event: Record<N>) {
        self.record(event);
        self.publish();
    }

    /// Writes the event and its tail, and publishes them. A tail that the room was not made for is
    /// one that went ahead in parts.
    #[inline(always)]
    pub(crate) fn event_with<const N: usize>(
        mut self,
        event: Record<N>,
        tail: &Tail<'_, impl Bytes + ?Sized>,
    ) {
        self.record(Record { head: event.head.with_tail(), ..event });
        self.append_tail(tail);
        self.publish();
    }

    /// The name that stands for `text` in this chunk. Call it at most once.
    #[inline]
    pub(crate) fn name(&mut self, text: Text<'_>, tail: &Tail<'_, Text<'_>>) -> u32 {
        let place = match text {
            Text::Narrow(bytes) => self.place_of(bytes).unwrap_or_else(|_| self.new_name(tail)),
            Text::Wide(_) => self.new_name(tail),
        };
        record::LOCAL_TEXT | place as u32
    }

    /// The place that holds `text`, or else the one that would.
    #[inline]
    fn place_of(&self, text: &[u8]) -> Result<usize, usize> {
        let place = hash(text) % TEXT_PLACES;
        let at = usize::from(self.writer.texts[place]) * WORD;
        // SAFETY: the word and the bytes after it are within what this writer has used.
        let is_known = at != 0
            && at + WORD + text.len() <= self.writer.used
            && unsafe {
                let stored = self.chunk.0.add(at);
                stored.cast::<u32>().read() as usize == text.len()
                    && std::slice::from_raw_parts(stored.add(WORD).as_ptr(), text.len()) == text
            };
        if is_known { Ok(place) } else { Err(place) }
    }

    /// Writes the text, and takes it back if it is known: wide text is UTF-8 only then.
    #[inline(never)]
    fn new_name(&mut self, tail: &Tail<'_, Text<'_>>) -> usize {
        let before = (self.writer.used, self.writer.ticks);
        let text = Record::plain(Kind::Text, 0, [0]);
        self.record(Record { head: text.head.with_tail(), ..text });
        let (at, len) = (self.writer.used, tail.len.min(self.extra));
        self.append_tail(tail);
        // SAFETY: the record's field, length and bytes are in this room.
        unsafe {
            let length = self.chunk.0.add(at);
            match self.place_of(std::slice::from_raw_parts(length.add(WORD).as_ptr(), len)) {
                Ok(place) => {
                    (self.writer.used, self.writer.ticks) = before;
                    place
                }
                Err(place) => {
                    length.sub(WORD).cast().write(place as u32);
                    self.writer.texts[place] = (at / WORD) as u16;
                    place
                }
            }
        }
    }

    #[inline(always)]
    fn record<const N: usize>(&mut self, record: Record<N>) {
        let elapsed =
            u32::try_from(self.ticks.wrapping_sub(self.writer.ticks)).unwrap_or_else(|_| {
                self.set_time();
                0
            });
        self.append(record, elapsed);
    }

    #[inline(always)]
    fn set_time(&mut self) {
        self.append(Record::plain(Kind::Time, 0, halves(self.ticks)), 0);
    }

    #[inline(always)]
    fn append<const N: usize>(&mut self, record: Record<N>, elapsed: u32) {
        const { assert!(N <= MAX_FIELDS) };
        let (base, mut used) = (self.chunk.0, self.writer.used);
        let mut put = |word: u32| {
            // SAFETY: `RECORD_ROOM` covers all the records of one event, and `used` is a whole word.
            unsafe { base.add(used).cast().write(word) };
            used += WORD;
        };
        put(record.head.0);
        put(elapsed);
        record.fields.iter().for_each(|field| field.map_or((), &mut put));
        (self.writer.used, self.writer.ticks) = (used, self.ticks);
    }

    #[inline(always)]
    fn append_tail(&mut self, tail: &Tail<'_, impl Bytes + ?Sized>) {
        // SAFETY: the room has `extra` bytes for tails, and `RECORD_ROOM` their lengths and padding.
        unsafe {
            let length = self.chunk.0.add(self.writer.used);
            self.writer.used += WORD;
            let Some(extra) = self.extra.checked_sub(tail.len) else {
                return length.cast().write(tail.len as u32 | record::IN_PARTS);
            };
            self.extra = extra;
            self.writer.used += tail.len.next_multiple_of(WORD);
            length.cast().write(tail.len as u32);
            tail.copy_to(length.add(WORD).as_ptr());
        }
    }

    #[inline(always)]
    fn publish(self) {
        self.chunk.fill().publish(self.writer.used);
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

//! Decodes the recorder's chunks, from a file or from memory.

use std::borrow::Cow;

use foldhash::HashMap;
use nvtx_model::{Attributes, Color, Event, EventKind, Sink, ThreadId};
use nvtx_protocol::Payload;
use nvtx_protocol::record::{self, Anchor, Head, Kind, WORD};

/// Turns ticks into nanoseconds since a start.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    start: u64,
    /// Nanoseconds a tick, times 2^32.
    rate: u64,
}

impl Scale {
    /// A scale on which the tick `start` is 0, with the rate between two anchors.
    pub fn new(start: u64, first: Anchor, last: Anchor) -> Self {
        let nanos = u128::from(last.nanos.saturating_sub(first.nanos)) << 32;
        let rate = nanos.checked_div(last.ticks.saturating_sub(first.ticks).into());
        Self { start, rate: rate.map_or(1 << 32, |rate| rate.try_into().unwrap_or(u64::MAX)) }
    }

    fn nanos(self, ticks: u64) -> u64 {
        let nanos = (u128::from(ticks.saturating_sub(self.start)) * u128::from(self.rate)) >> 32;
        nanos.try_into().unwrap_or(u64::MAX)
    }
}

/// The domains and registered strings that have been defined.
#[derive(Debug, Default)]
pub struct Names {
    domains: TextsById,
    strings: TextsById,
}

/// Ids count up from 1, so the first ones index a table. A file may claim any, so the rest do not.
#[derive(Debug, Default)]
struct TextsById {
    low: Vec<Option<Box<str>>>,
    high: HashMap<u32, Box<str>>,
}

impl TextsById {
    const LOW: u32 = 1 << 16;

    fn insert(&mut self, id: u32, text: Box<str>) {
        if id < Self::LOW {
            self.low.resize(self.low.len().max(id as usize + 1), None);
            self.low[id as usize] = Some(text);
        } else {
            self.high.insert(id, text);
        }
    }

    #[inline]
    fn get(&self, id: u32) -> Option<&str> {
        self.low
            .get(id as usize)
            .map_or_else(|| self.high.get(&id), Option::as_ref)
            .map(|text| &**text)
    }
}

impl Names {
    #[inline]
    fn domain(&self, id: u32) -> &str {
        if id == 0 { "" } else { self.domains.get(id).unwrap_or("(unknown domain)") }
    }
}

/// Where the decoding of one chunk has got to.
#[derive(Debug, Default)]
pub struct ChunkDecoder {
    offset: usize,
    ticks: u64,
    /// The latest so far, since the counters of two CPUs may differ a little.
    latest: u64,
    thread: ThreadId,
    texts: Vec<Box<str>>,
}

/// Why a record could not be decoded.
#[derive(Debug, thiserror::Error)]
pub enum BadRecord {
    #[error(transparent)]
    Stopped(std::io::Error),
    #[error("a record runs past the end of its chunk")]
    Incomplete,
    #[error("a record is of no known kind")]
    UnknownKind,
    #[error("a record refers to a text that its chunk does not have")]
    UnknownText,
}

struct Words<'a>(&'a [u8]);

impl<'a> Words<'a> {
    fn word(&mut self) -> Result<u32, BadRecord> {
        let (word, rest) = self.0.split_first_chunk().ok_or(BadRecord::Incomplete)?;
        self.0 = rest;
        Ok(u32::from_le_bytes(*word))
    }

    fn wide(&mut self) -> Result<u64, BadRecord> {
        Ok(u64::from(self.word()?) | u64::from(self.word()?) << 32)
    }

    fn text(&mut self) -> Result<Cow<'a, str>, BadRecord> {
        let len = self.word()? as usize;
        let padded = len.checked_next_multiple_of(WORD).filter(|_| len <= record::MAX_TEXT);
        let split = padded.and_then(|padded| self.0.split_at_checked(padded));
        let (text, rest) = split.ok_or(BadRecord::Incomplete)?;
        self.0 = rest;
        Ok(String::from_utf8_lossy(&text[..len]))
    }
}

impl ChunkDecoder {
    /// How many bytes of the records have been decoded.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// Decodes from where it left off. `records` is all of the chunk after its header, so far.
    pub fn decode(
        &mut self,
        records: &[u8],
        names: &mut Names,
        scale: Scale,
        sink: &mut (impl Sink + ?Sized),
    ) -> Result<(), BadRecord> {
        let mut words = Words(records.get(self.offset..).unwrap_or_default());
        while !words.0.is_empty() {
            self.record(&mut words, names, scale, sink)?;
            self.offset = records.len() - words.0.len();
        }
        Ok(())
    }

    fn record(
        &mut self,
        words: &mut Words<'_>,
        names: &mut Names,
        scale: Scale,
        sink: &mut (impl Sink + ?Sized),
    ) -> Result<(), BadRecord> {
        let head = Head(words.word()?);
        self.ticks = self.ticks.wrapping_add(words.word()?.into());
        let domain = head.domain();
        let text;
        let kind = match head.kind().ok_or(BadRecord::UnknownKind)? {
            Kind::Push => EventKind::Push(self.attributes(head, words, names)?),
            Kind::Pop => EventKind::Pop { domain: names.domain(domain) },
            Kind::Mark => EventKind::Mark(self.attributes(head, words, names)?),
            Kind::Start => {
                let attributes = self.attributes(head, words, names)?;
                EventKind::Start { id: words.word()?.into(), attributes }
            }
            Kind::End => EventKind::End { id: words.word()?.into() },
            Kind::NameCategory => {
                let category = words.word()?;
                text = words.text()?;
                EventKind::NameCategory { domain: names.domain(domain), category, name: &*text }
            }
            Kind::NameThread => {
                let tid = words.word()?;
                text = words.text()?;
                EventKind::NameThread { tid, name: &*text }
            }
            Kind::CreateDomain => EventKind::CreateDomain { domain: names.domain(domain) },
            Kind::DestroyDomain => EventKind::DestroyDomain { domain: names.domain(domain) },
            Kind::CreateResource => EventKind::CreateResource {
                id: words.word()?.into(),
                domain: names.domain(domain),
                name: self.name(words.word()?, names)?,
                identifier_type: words.word()?.cast_signed(),
                identifier: words.wide()?,
            },
            Kind::DestroyResource => EventKind::DestroyResource { id: words.word()?.into() },
            Kind::Time => return words.wide().map(|ticks| self.ticks = ticks),
            Kind::Thread => {
                self.thread = ThreadId { pid: words.word()?, tid: words.word()? };
                return Ok(());
            }
            Kind::Text => return words.text().map(|text| self.texts.push(text.into())),
            Kind::DefineString => {
                names.strings.insert(words.word()?, words.text()?.into());
                return Ok(());
            }
            Kind::DefineDomain => {
                names.domains.insert(domain, words.text()?.into());
                return Ok(());
            }
        };
        let latest = self.latest.max(self.ticks);
        sink.event(Event::new(scale.nanos(latest), self.thread, kind))
            .map_err(|stopped| BadRecord::Stopped(stopped.0))?;
        self.latest = latest;
        Ok(())
    }

    /// A handle that was never given out is the program's fault, not the file's, and has no text.
    fn name<'a>(&'a self, name: u32, names: &'a Names) -> Result<&'a str, BadRecord> {
        match name.checked_sub(record::LOCAL_TEXT) {
            Some(number) => Ok(self.texts.get(number as usize).ok_or(BadRecord::UnknownText)?),
            None => Ok(names.strings.get(name).unwrap_or("")),
        }
    }

    #[inline(always)]
    fn attributes<'a>(
        &'a self,
        head: Head,
        words: &mut Words<'_>,
        names: &'a Names,
    ) -> Result<Attributes<&'a str>, BadRecord> {
        let name = words.word()?;
        let mut attributes = Attributes::new(names.domain(head.domain()), self.name(name, names)?);
        attributes.registered = (1..record::LOCAL_TEXT).contains(&name);
        if head.has_color() {
            attributes.color = Some(Color::from_argb(words.word()?));
        }
        if head.has_category() {
            attributes.category = words.word()?;
        }
        if head.payload_type() != 0 {
            attributes.payload = Payload::from_raw(head.payload_type(), words.wide()?);
        }
        Ok(attributes)
    }
}

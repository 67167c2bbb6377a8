//! The records of version 1, whose lengths follow from their kinds.

use std::borrow::Cow;

use nvtx_model::{Attributes, Color, Event, EventKind, Sink, ThreadId};
use nvtx_protocol::Payload;

use crate::native::bytes::{Cursor, Fault};
use crate::native::names::Names;
use crate::native::scale::Scale;

const MAX_TEXT: usize = 65_536;
/// Marks a name as the number of a text record of its chunk.
const LOCAL_TEXT: u32 = 1 << 31;

/// Decodes one chunk's records, or says at which byte it could not.
pub(super) fn decode(
    records: &[u8],
    names: &mut Names,
    scale: Scale,
    sink: &mut impl Sink,
) -> Result<(), (usize, Fault)> {
    let (mut chunk, mut words) = (Chunk::default(), Words(Cursor(records)));
    while let left @ 1.. = words.0.0.len() {
        chunk
            .record(&mut words, names, scale, sink)
            .map_err(|fault| (records.len() - left, fault))?;
    }
    Ok(())
}

struct Words<'a>(Cursor<'a>);

impl<'a> Words<'a> {
    fn word(&mut self) -> Result<u32, Fault> {
        self.0.word().ok_or(Fault::Incomplete)
    }

    fn wide(&mut self) -> Result<u64, Fault> {
        self.0.wide().ok_or(Fault::Incomplete)
    }

    fn text(&mut self) -> Result<Cow<'a, str>, Fault> {
        let len = self.word()? as usize;
        let padded = (len <= MAX_TEXT).then(|| self.0.bytes(len.next_multiple_of(4))).flatten();
        Ok(String::from_utf8_lossy(&padded.ok_or(Fault::Incomplete)?[..len]))
    }
}

#[derive(Default)]
struct Chunk {
    ticks: u64,
    /// The latest so far, since the counters of two CPUs may differ a little.
    latest: u64,
    thread: ThreadId,
    texts: Vec<Box<str>>,
}

impl Chunk {
    fn record(
        &mut self,
        words: &mut Words<'_>,
        names: &mut Names,
        scale: Scale,
        sink: &mut impl Sink,
    ) -> Result<(), Fault> {
        let head = words.word()?;
        self.ticks = self.ticks.wrapping_add(words.word()?.into());
        let domain = head >> 10;
        let text;
        let kind = match head & 0x1F {
            1 => EventKind::Push(self.attributes(head, words, names)?),
            2 => EventKind::Pop { domain: names.domain(domain) },
            3 => EventKind::Mark(self.attributes(head, words, names)?),
            4 => {
                let attributes = self.attributes(head, words, names)?;
                EventKind::Start { id: words.word()?.into(), attributes }
            }
            5 => EventKind::End { id: words.word()?.into() },
            6 => return words.wide().map(|ticks| self.ticks = ticks),
            7 => {
                self.thread = ThreadId { pid: words.word()?, tid: words.word()? };
                return Ok(());
            }
            8 => return words.text().map(|text| self.texts.push(text.into())),
            9 => {
                names.strings.insert(words.word()?, words.text()?.into());
                return Ok(());
            }
            10 => return words.text().map(|name| names.define_domain(domain, &name)),
            11 => {
                let category = words.word()?;
                text = words.text()?;
                EventKind::NameCategory { domain: names.domain(domain), category, name: &*text }
            }
            12 => {
                let tid = words.word()?;
                text = words.text()?;
                EventKind::NameThread { tid, name: &*text }
            }
            13 => EventKind::CreateDomain { domain: names.domain(domain) },
            14 => EventKind::DestroyDomain { domain: names.domain(domain) },
            15 => EventKind::CreateResource {
                id: words.word()?.into(),
                domain: names.domain(domain),
                name: self.name(words.word()?, names)?,
                identifier_type: words.word()?.cast_signed(),
                identifier: words.wide()?,
            },
            16 => EventKind::DestroyResource { id: words.word()?.into() },
            _ => return Err(Fault::UnknownKind),
        };
        let latest = self.latest.max(self.ticks);
        sink.event(Event::new(scale.nanos(latest), self.thread, kind))?;
        self.latest = latest;
        Ok(())
    }

    fn name<'a>(&'a self, name: u32, names: &'a Names) -> Result<&'a str, Fault> {
        match name.checked_sub(LOCAL_TEXT) {
            Some(number) => Ok(self.texts.get(number as usize).ok_or(Fault::UnknownText)?),
            None => Ok(names.string(name)),
        }
    }

    #[inline(always)]
    fn attributes<'a>(
        &'a self,
        head: u32,
        words: &mut Words<'_>,
        names: &'a Names,
    ) -> Result<Attributes<&'a str>, Fault> {
        let name = words.word()?;
        let mut attributes = Attributes::new(names.domain(head >> 10), self.name(name, names)?);
        attributes.registered = (1..LOCAL_TEXT).contains(&name);
        if head & 1 << 5 != 0 {
            attributes.color = Some(Color::from_argb(words.word()?));
        }
        if head & 1 << 6 != 0 {
            attributes.category = words.word()?;
        }
        if let payload_type @ 1.. = (head >> 7 & 7) as u8 {
            attributes.payload = Payload::from_raw(payload_type, words.wide()?);
        }
        Ok(attributes)
    }
}

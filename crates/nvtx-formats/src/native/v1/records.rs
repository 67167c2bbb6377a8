//! The records of version 1, whose lengths follow from their kinds.

use std::borrow::Cow;

use nvtx_model::{Attributes, Color, Event, EventKind, Repeat, Sink, ThreadId};
use nvtx_protocol::Payload;

use crate::native::bytes::{Cursor, Fault};
use crate::native::names::Names;
use crate::native::repeats::Text;
use crate::native::scale::Scale;

const MAX_TEXT: usize = 65_536;
/// Marks a name as the number of a text record of its chunk.
const LOCAL_TEXT: u32 = 1 << 31;
const HAS_COLOR: u32 = 1 << 5;
const HAS_CATEGORY: u32 = 1 << 6;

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

    /// The head, the name, the colour and the category; and the payload's bits.
    #[inline(always)]
    fn attributes(&mut self, head: u32) -> Result<([u32; 4], u64), Fault> {
        let name = self.word()?;
        let color = if head & HAS_COLOR != 0 { self.word()? } else { 0 };
        let category = if head & HAS_CATEGORY != 0 { self.word()? } else { 0 };
        Ok(([head, name, color, category], if payload_type(head) != 0 { self.wide()? } else { 0 }))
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
    texts: Vec<Text>,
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
            2 => {
                self.latest = self.latest.max(self.ticks);
                let call = self.repeat([head, 0, 0, 0], None, 0, names, scale);
                return Ok(sink.repeat(call, &|| EventKind::Pop { domain: names.domain(domain) })?);
            }
            kind @ (1 | 3) => {
                let (said, bits) = words.attributes(head)?;
                self.latest = self.latest.max(self.ticks);
                let text = self.text(said[1])?;
                let call = self.repeat(said, text, bits, names, scale);
                return Ok(sink.repeat(call, &|| match attributes(said, bits, text, names) {
                    range if kind == 1 => EventKind::Push(range),
                    mark => EventKind::Mark(mark),
                })?);
            }
            4 => {
                let (said, bits) = words.attributes(head)?;
                let attributes = attributes(said, bits, self.text(said[1])?, names);
                EventKind::Start { id: words.word()?.into(), attributes }
            }
            5 => EventKind::End { id: words.word()?.into() },
            6 => return words.wide().map(|ticks| self.ticks = ticks),
            7 => {
                self.thread = ThreadId { pid: words.word()?, tid: words.word()? };
                return Ok(());
            }
            8 => {
                return words
                    .text()
                    .map(|text| self.texts.push((text.into(), names.repeats.number_text())));
            }
            9 => {
                names.define_string(words.word()?, &words.text()?);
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
                name: {
                    let name = words.word()?;
                    self.text(name)?.map_or(names.string(name), |text| &text.0)
                },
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

    #[inline(always)]
    fn repeat(
        &self,
        said: [u32; 4],
        text: Option<&Text>,
        bits: u64,
        names: &mut Names,
        scale: Scale,
    ) -> Repeat {
        names.repeats.of(
            said,
            text.map_or(0, |text| text.1),
            self.thread,
            scale.nanos(self.latest),
            bits,
        )
    }

    /// That of an inline name.
    fn text(&self, name: u32) -> Result<Option<&Text>, Fault> {
        let text = |number: u32| self.texts.get(number as usize).ok_or(Fault::UnknownText);
        name.checked_sub(LOCAL_TEXT).map(text).transpose()
    }
}

fn payload_type(head: u32) -> u8 {
    (head >> 7 & 7) as u8
}

fn attributes<'a>(
    [head, name, color, category]: [u32; 4],
    bits: u64,
    text: Option<&'a Text>,
    names: &'a Names,
) -> Attributes<&'a str> {
    let text = text.map_or(names.string(name), |text| &text.0);
    let mut attributes = Attributes::new(names.domain(head >> 10), text);
    attributes.registered = (1..LOCAL_TEXT).contains(&name);
    attributes.color = (head & HAS_COLOR != 0).then(|| Color::from_argb(color));
    (attributes.category, attributes.payload) =
        (category, Payload::from_raw(payload_type(head), bits));
    attributes
}

//! Decodes the recorder's chunks, from a file or from memory.

use nvtx_model::{Event, EventKind, Sink, ThreadId};
use nvtx_protocol::ending::Ending;
use nvtx_protocol::record::{self, Head, Kind, Record, TEXT_PLACES, Tail};

use super::definitions::{Definitions, Site};
use super::extensions::Origin;
use super::fields::{Fields, Said};
use super::styles;
use crate::native::bytes::{Cursor, Fault};
use crate::native::repeats::Text;
use crate::native::scale::Scale;

/// Where the decoding of one chunk has got to.
#[derive(Debug, Default)]
pub struct ChunkDecoder {
    offset: usize,
    ticks: u64,
    /// The latest so far, since the counters of two CPUs may differ a little.
    latest: u64,
    thread: ThreadId,
    image: u32,
    texts: Vec<Option<Text>>,
}

impl ChunkDecoder {
    /// How many bytes of the records have been decoded.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// Goes on at `offset`, where the clock reads `ticks`.
    pub(super) fn skip_to(&mut self, offset: usize, ticks: u64) {
        (self.offset, self.ticks) = (offset, ticks);
    }

    /// Decodes from where it left off. `records` is all of the chunk after its header, so far.
    pub fn decode(
        &mut self,
        records: &[u8],
        known: &mut Definitions,
        scale: Scale,
        sink: &mut (impl Sink + ?Sized),
    ) -> Result<(), Fault> {
        let mut rest = records.get(self.offset..).unwrap_or_default();
        while !rest.is_empty() {
            let len = match self.usual_record(rest, known, scale, sink)? {
                Some(len) => len,
                None => self.any_record(rest, known, scale, sink)?,
            };
            self.offset += len;
            rest = &rest[len..];
        }
        known.processes.reached(self.thread.pid, scale.nanos(self.latest));
        Ok(())
    }

    /// Decodes the first record and gives its length, if it is one of the few that most are. They are
    /// far from the end, and each is compiled for its own kind, so nothing has to be worked out.
    #[inline(always)]
    fn usual_record(
        &mut self,
        bytes: &[u8],
        known: &mut Definitions,
        scale: Scale,
        sink: &mut (impl Sink + ?Sized),
    ) -> Result<Option<usize>, Fault> {
        let Some(longest) = bytes.first_chunk::<32>() else { return Ok(None) };
        let mut fields = Fields(Cursor(longest));
        let (head, elapsed) = (Head(fields.word()?), fields.word()?);
        let ticks = self.ticks.wrapping_add(elapsed.into());
        let latest = self.latest.max(ticks);
        let time = scale.nanos(latest);
        match (head.kind(), head.shape()) {
            (Some(Kind::Pop), (0, false)) => self.pop(head, time, known, sink)?,
            (Some(Kind::Push | Kind::Mark), (_, false)) => {
                self.push_or_mark(head, &mut fields, time, known, sink)?
            }
            _ => return Ok(None),
        }
        (self.ticks, self.latest) = (ticks, latest);
        Ok(Some(longest.len() - fields.0.0.len()))
    }

    #[inline(always)]
    fn pop(
        &self,
        head: Head,
        time: u64,
        known: &mut Definitions,
        sink: &mut (impl Sink + ?Sized),
    ) -> Result<(), Fault> {
        let call = known.names.repeats.of([head.0, 0, 0, 0], 0, self.thread, time, 0);
        Ok(sink.repeat(call, &|| EventKind::Pop { domain: known.names.domain(head.domain()) })?)
    }

    #[inline(always)]
    fn push_or_mark(
        &self,
        head: Head,
        fields: &mut Fields<'_>,
        time: u64,
        known: &mut Definitions,
        sink: &mut (impl Sink + ?Sized),
    ) -> Result<(), Fault> {
        let said @ Said { name, color, category, bits, .. } = Said::read(head, fields)?;
        let text = self.text(name)?;
        let number = text.map_or(0, |&(_, number)| number);
        let call = known.names.repeats.of(
            [head.0, name, color, category],
            number,
            self.thread,
            time,
            bits,
        );
        let kind = || match (head.kind(), said.attributes(text, known)) {
            (Some(Kind::Push), range) => EventKind::Push(range),
            (_, mark) => EventKind::Mark(mark),
        };
        Ok(sink.repeat(call, &kind)?)
    }

    /// Decodes the first record and gives its length.
    #[inline(never)]
    fn any_record(
        &mut self,
        bytes: &[u8],
        known: &mut Definitions,
        scale: Scale,
        sink: &mut (impl Sink + ?Sized),
    ) -> Result<usize, Fault> {
        let mut rest = bytes;
        let Record { head, elapsed, fields, tail } =
            Record::take(&mut rest).ok_or(Fault::Incomplete)?;
        self.ticks = self.ticks.wrapping_add(elapsed.into());
        let whole;
        let tail = match tail {
            Tail::Here(bytes) => bytes,
            Tail::InParts(len) => {
                whole = known.take_parts(self.thread, len);
                known.skipped_events += u64::from(whole.is_none());
                whole.as_deref().unwrap_or_default()
            }
        };
        let mut fields = Fields(Cursor(fields));
        match head.kind() {
            Some(kind @ (Kind::Push | Kind::Mark | Kind::Start | Kind::Pop | Kind::End)) => {
                let origin = self.origin(head, scale);
                if !tail.is_empty() {
                    known.extensions.send_fields(&origin, tail, &known.names, sink)?;
                }
                let mut send = |kind| sink.event(Event::new(origin.time, origin.thread, kind));
                match kind {
                    Kind::Start => {
                        let said = Said::read(head, &mut fields)?;
                        let attributes = said.attributes(self.text(said.name)?, known);
                        send(EventKind::Start { id: fields.word()?.into(), attributes })?
                    }
                    Kind::End => send(EventKind::End { id: fields.word()?.into() })?,
                    Kind::Pop => self.pop(head, origin.time, known, sink)?,
                    _ => self.push_or_mark(head, &mut fields, origin.time, known, sink)?,
                }
            }
            Some(kind @ (Kind::Submit | Kind::Run | Kind::Leave | Kind::Call)) => {
                let Origin { time, thread, .. } = self.origin(head, scale);
                if !styles::expand(kind, head, fields.0, (thread, time), known, sink)? {
                    known.skipped_events += head.events();
                }
            }
            Some(Kind::DefineStyle) => styles::define(head, fields.0, known).ok_or(Fault::Short)?,
            Some(kind) if kind.is_of_extension() => {
                let origin = self.origin(head, scale);
                known.extensions.record(kind, &origin, fields.0, tail, &known.names, sink)?;
            }
            Some(kind) => self.other(kind, head, fields, tail, known, scale, sink)?,
            None => {
                known.skipped_events += head.events();
                known.has_unknown_events |= head.events() > 0;
            }
        }
        Ok(bytes.len() - rest.len())
    }

    fn origin(&mut self, head: Head, scale: Scale) -> Origin {
        self.latest = self.latest.max(self.ticks);
        let (thread, image, domain) = (self.thread, self.image, head.domain());
        Origin { time: scale.nanos(self.latest), thread, image, domain, scale }
    }

    /// That of an inline name.
    #[inline]
    fn text(&self, name: u32) -> Result<Option<&Text>, Fault> {
        let text = |place: u32| self.texts.get(place as usize)?.as_ref();
        name.checked_sub(record::LOCAL_TEXT)
            .map(|place| text(place).ok_or(Fault::UnknownText))
            .transpose()
    }

    /// A record that names or describes something.
    #[expect(clippy::too_many_arguments)]
    fn other(
        &mut self,
        kind: Kind,
        head: Head,
        mut fields: Fields<'_>,
        tail: &[u8],
        known: &mut Definitions,
        scale: Scale,
        sink: &mut (impl Sink + ?Sized),
    ) -> Result<(), Fault> {
        let text = || String::from_utf8_lossy(&tail[..tail.len().min(record::MAX_TEXT)]);
        match kind {
            Kind::Time => self.ticks = fields.wide()?,
            Kind::Past | Kind::Bound => {}
            Kind::Thread => {
                known
                    .processes
                    .reached(self.thread.pid, scale.nanos(std::mem::take(&mut self.latest)));
                self.thread = ThreadId { pid: fields.word()?, tid: fields.word()? };
                self.image = fields.word()?;
            }
            Kind::Text => {
                self.texts.resize(TEXT_PLACES, None);
                let place =
                    self.texts.get_mut(fields.word()? as usize).ok_or(Fault::UnknownText)?;
                *place = Some((text().into(), known.names.repeats.number_text()));
            }
            Kind::Part => known.add_part(self.thread, fields.word()? as usize, tail),
            Kind::DefineString => known.names.define_string(fields.word()?, &text()),
            Kind::DefineDomain => known.names.define_domain(head.domain(), &text()),
            Kind::DefineSite => {
                let (id, line) = (fields.word()?, fields.word()?);
                known.names.repeats.note_definition();
                known.sites.insert(id, Site { file: text().into(), line });
            }
            Kind::Source => known.processes.note(&text()),
            Kind::Process => {
                let (pid, _parent, rank) = (fields.word()?, fields.word()?, fields.word()?);
                known.processes.describe(pid, &text(), rank, sink)?;
            }
            Kind::ProcessEnd => {
                let (pid, ending) = (fields.word()?, [fields.word()?, fields.word()?]);
                let ending = Ending::from_words(ending).unwrap_or(Ending::Unknown);
                known.processes.end(pid, ending, scale.nanos(self.ticks), sink)?;
            }
            _ => {
                let origin = self.origin(head, scale);
                let (names, name) = (&known.names, text());
                let (domain, name) = (names.domain(origin.domain), &*name);
                let kind = match kind {
                    Kind::NameCategory => {
                        EventKind::NameCategory { domain, category: fields.word()?, name }
                    }
                    Kind::NameThread => EventKind::NameThread { tid: fields.word()?, name },
                    Kind::SystemName => {
                        let tid = fields.word()?;
                        if !known.processes.name_thread(ThreadId { tid, ..self.thread }, name) {
                            return Ok(());
                        }
                        EventKind::OsThreadName { tid, name }
                    }
                    Kind::CpuTime => {
                        EventKind::CpuClock { cpu: fields.wide()?, preempted: Some(fields.wide()?) }
                    }
                    Kind::CreateDomain => EventKind::CreateDomain { domain },
                    Kind::DestroyDomain => EventKind::DestroyDomain { domain },
                    Kind::CreateResource => EventKind::CreateResource {
                        id: fields.word()?.into(),
                        domain,
                        name: {
                            let name = fields.word()?;
                            self.text(name)?.map_or(names.string(name), |(text, _)| text)
                        },
                        identifier_type: fields.word()?.cast_signed(),
                        identifier: fields.wide()?,
                    },
                    Kind::DestroyResource => {
                        EventKind::DestroyResource { id: fields.word()?.into() }
                    }
                    _ => return Err(Fault::UnknownKind),
                };
                sink.event(Event::new(origin.time, origin.thread, kind))?;
            }
        }
        Ok(())
    }
}

//! Decodes the recorder's chunks, from a file or from memory.

use nvtx_model::{Attributes, Color, Event, EventKind, Sink, ThreadId};
use nvtx_protocol::Payload;
use nvtx_protocol::ending::Ending;
use nvtx_protocol::record::{self, Head, Kind, Record, TEXT_PLACES, Tail};

use super::definitions::{Definitions, Site};
use super::extensions::Origin;
use super::styles;
use crate::native::bytes::{Cursor, Fault};
use crate::native::names::Names;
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
    texts: Vec<Option<Box<str>>>,
}

/// A record's fields. A later version may add some at the end.
struct Fields<'a>(Cursor<'a>);

impl Fields<'_> {
    #[inline]
    fn word(&mut self) -> Result<u32, Fault> {
        self.0.word().ok_or(Fault::Short)
    }

    #[inline]
    fn wide(&mut self) -> Result<u64, Fault> {
        self.0.wide().ok_or(Fault::Short)
    }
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
        known: &Definitions,
        scale: Scale,
        sink: &mut (impl Sink + ?Sized),
    ) -> Result<Option<usize>, Fault> {
        let Some(longest) = bytes.first_chunk::<32>() else { return Ok(None) };
        let mut fields = Fields(Cursor(longest));
        let (head, elapsed) = (Head(fields.word()?), fields.word()?);
        let kind = match (head.kind(), head.shape()) {
            (Some(Kind::Pop), (0, false)) => {
                self.core_event(Kind::Pop, head, &mut fields, known)?
            }
            (Some(Kind::Push), (_, false)) => {
                self.core_event(Kind::Push, head, &mut fields, known)?
            }
            (Some(Kind::Mark), (_, false)) => {
                self.core_event(Kind::Mark, head, &mut fields, known)?
            }
            _ => return Ok(None),
        };
        let ticks = self.ticks.wrapping_add(elapsed.into());
        let latest = self.latest.max(ticks);
        sink.event(Event::new(scale.nanos(latest), self.thread, kind))?;
        (self.ticks, self.latest) = (ticks, latest);
        Ok(Some(longest.len() - fields.0.0.len()))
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
                let kind = self.core_event(kind, head, &mut fields, known)?;
                sink.event(Event::new(origin.time, origin.thread, kind))?;
            }
            Some(kind @ (Kind::Submit | Kind::Run | Kind::Leave | Kind::Call)) => {
                let Origin { time, thread, .. } = self.origin(head, scale);
                let send = |kind: EventKind<&str>| Ok(sink.event(Event::new(time, thread, kind))?);
                if !styles::expand(kind, head, fields.0, known, send)? {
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

    /// What a record of a range or a mark says.
    #[inline(always)]
    fn core_event<'a>(
        &'a self,
        kind: Kind,
        head: Head,
        fields: &mut Fields<'_>,
        known: &'a Definitions,
    ) -> Result<EventKind<&'a str>, Fault> {
        Ok(match kind {
            Kind::Push => EventKind::Push(self.attributes(head, fields, known)?),
            Kind::Mark => EventKind::Mark(self.attributes(head, fields, known)?),
            Kind::Start => {
                let attributes = self.attributes(head, fields, known)?;
                EventKind::Start { id: fields.word()?.into(), attributes }
            }
            Kind::End => EventKind::End { id: fields.word()?.into() },
            _ => EventKind::Pop { domain: known.names.domain(head.domain()) },
        })
    }

    #[inline]
    fn name<'a>(&'a self, name: u32, names: &'a Names) -> Result<&'a str, Fault> {
        let Some(place) = name.checked_sub(record::LOCAL_TEXT) else {
            return Ok(names.string(name));
        };
        self.texts.get(place as usize).and_then(Option::as_deref).ok_or(Fault::UnknownText)
    }

    #[inline(always)]
    fn attributes<'a>(
        &'a self,
        head: Head,
        fields: &mut Fields<'_>,
        known: &'a Definitions,
    ) -> Result<Attributes<&'a str>, Fault> {
        let (domain, names) = (head.domain(), &known.names);
        let mut attributes = match fields.word()? {
            name @ ..record::LOCAL_TEXT => known.registered(domain, name),
            name => Attributes::new(names.domain(domain), self.name(name, names)?),
        };
        if head.has_color() {
            attributes.color = Some(Color::from_argb(fields.word()?));
        }
        if head.has_category() {
            attributes.category = fields.word()?;
        }
        if let Some(payload_type) = head.payload_type() {
            attributes.payload = Payload::from_raw(payload_type, fields.wide()?);
        }
        Ok(attributes)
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
                *place = Some(text().into());
            }
            Kind::Part => known.add_part(self.thread, fields.word()? as usize, tail),
            Kind::DefineString => known.names.strings.insert(fields.word()?, text().into()),
            Kind::DefineDomain => known.names.define_domain(head.domain(), &text()),
            Kind::DefineSite => {
                let (id, line) = (fields.word()?, fields.word()?);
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
                        name: self.name(fields.word()?, names)?,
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

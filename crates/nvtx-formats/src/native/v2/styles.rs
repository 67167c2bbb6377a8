//! Gives back the NVTX calls that a record of a task or a call stands for.

use nvtx_model::{Attributes, Color, EventKind, Sink, ThreadId};
use nvtx_protocol::link::{self, Id, Link};
use nvtx_protocol::record::{Head, Kind};
use nvtx_protocol::shortcuts::Style;
use nvtx_protocol::{Payload, abi};

use super::definitions::Definitions;
use crate::native::bytes::{Cursor, Fault};

/// Reads a style's definition.
pub(super) fn define(head: Head, mut fields: Cursor<'_>, known: &mut Definitions) -> Option<()> {
    let (id, domain, name) = (fields.word()?, head.domain() as usize, fields.word()? as usize);
    let (category, color, copy) = (fields.word()?, fields.word()?, fields.word()?);
    known.names.repeats.note_definition();
    known.styles.insert(id, Style { domain, name, category, color, copy });
    Some(())
}

/// Gives `sink` the calls, and says whether it could: the style's definition may be lost.
#[inline(always)]
pub(super) fn expand<S: Sink + ?Sized>(
    kind: Kind,
    head: Head,
    mut fields: Cursor<'_>,
    (thread, time): (ThreadId, u64),
    known: &mut Definitions,
    sink: &mut S,
) -> Result<bool, Fault> {
    let subject = fields.wide().ok_or(Fault::Short)?;
    let (id, value, call) = match kind {
        Kind::Call => (subject as u32, subject >> 32, (subject >> 32) as u32),
        _ => (head.domain(), subject, Id(subject).call()),
    };
    let Some(&style) = known.styles.get(id) else { return Ok(false) };
    // Its kind tells these words from those of a plain record, and `which` its two calls from each other.
    let number = |known: &mut Definitions, which: u32, color: u32, bits: u64| {
        known.names.repeats.of([kind as u32, id, which, color], 0, thread, time, bits)
    };
    let mark = |link: Link, known: &mut Definitions, sink: &mut S| {
        sink.repeat(number(known, u32::MAX, 0, value), &|| {
            let mut mark = Attributes::new(link::DOMAIN, link.name());
            (mark.category, mark.payload, mark.registered) = (style.copy, Some(value.into()), true);
            EventKind::Mark(mark)
        })
    };
    let mut push = |default: Option<Payload>, known: &mut Definitions, sink: &mut S| {
        let given = fields.word().zip(fields.wide());
        let payload = given.and_then(|(of, bits)| Payload::from_raw(of as u8, bits)).or(default);
        let argb = match style.color {
            Style::COLOR_OF_CALL => abi::OPAQUE | link::color_of_call(call),
            argb => argb,
        };
        let (payload_type, bits) = payload.map_or((0, 0), Payload::to_raw);
        sink.repeat(number(known, payload_type.into(), argb, bits), &|| {
            let mut range = known.registered(style.domain as u32, style.name as u32);
            range.color = (argb != 0).then(|| Color::from_argb(argb));
            (range.category, range.payload) = (style.category, payload);
            EventKind::Push(range)
        })
    };
    match kind {
        Kind::Run => {
            mark(Link::Enter, known, sink)?;
            push(Some(Payload::U64(call.into())), known, sink)?;
        }
        Kind::Leave => {
            let pop = number(known, 0, 0, 0);
            sink.repeat(pop, &|| EventKind::Pop {
                domain: known.names.domain(style.domain as u32),
            })?;
            mark(Link::Exit, known, sink)?;
        }
        Kind::Call => {
            push(None, known, sink)?;
            mark(Link::Call, known, sink)?;
        }
        _ => mark(Link::Submit, known, sink)?,
    }
    Ok(true)
}

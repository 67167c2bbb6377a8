//! Gives back the NVTX calls that a record of a task or a call stands for.

use nvtx_model::{Attributes, Color, EventKind};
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
    known.styles.insert(id, Style { domain, name, category, color, copy });
    Some(())
}

/// Gives `send` the calls, and says whether it could: the style's definition may be lost.
#[inline(always)]
pub(super) fn expand(
    kind: Kind,
    head: Head,
    mut fields: Cursor<'_>,
    known: &Definitions,
    mut send: impl FnMut(EventKind<&str>) -> Result<(), Fault>,
) -> Result<bool, Fault> {
    let subject = fields.wide().ok_or(Fault::Short)?;
    let (style, value, call) = match kind {
        Kind::Call => (subject as u32, subject >> 32, (subject >> 32) as u32),
        _ => (head.domain(), subject, Id(subject).call()),
    };
    let Some(style) = known.styles.get(style) else { return Ok(false) };
    let mark = |link: Link| {
        let mut mark = Attributes::new(link::DOMAIN, link.name());
        (mark.category, mark.payload, mark.registered) = (style.copy, Some(value.into()), true);
        EventKind::Mark(mark)
    };
    let mut push = |default: Option<Payload>| {
        let given = fields.word().zip(fields.wide());
        let payload = given.and_then(|(of, bits)| Payload::from_raw(of as u8, bits)).or(default);
        let color = match style.color {
            0 => None,
            Style::COLOR_OF_CALL => Some(Color::from_argb(abi::OPAQUE | link::color_of_call(call))),
            argb => Some(Color::from_argb(argb)),
        };
        let mut range = known.registered(style.domain as u32, style.name as u32);
        (range.category, range.color, range.payload) = (style.category, color, payload);
        EventKind::Push(range)
    };
    match kind {
        Kind::Run => {
            send(mark(Link::Enter))?;
            send(push(Some(Payload::U64(call.into()))))?;
        }
        Kind::Leave => {
            send(EventKind::Pop { domain: known.names.domain(style.domain as u32) })?;
            send(mark(Link::Exit))?;
        }
        Kind::Call => {
            send(push(None))?;
            send(mark(Link::Call))?;
        }
        _ => send(mark(Link::Submit))?,
    }
    Ok(true)
}

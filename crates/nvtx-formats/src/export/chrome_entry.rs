//! Writes the entries of Chrome JSON's `traceEvents`.

use std::io::{self, Write};

use nvtx_model::{Attributes, ThreadId};

use crate::json_object::Object;
use crate::json_values;

/// Where and when an event happened.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stamp {
    pub thread: ThreadId,
    pub time: u64,
    /// How many events of its thread came before it at the same time.
    pub order: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Phase {
    Complete {
        end: Stamp,
    },
    /// A pushed range that never closed.
    Begin,
    AsyncBegin {
        id: u64,
        pushed: bool,
    },
    AsyncEnd {
        id: u64,
    },
    Instant,
    /// An instant that viewers do not draw.
    Hidden,
    FlowStart {
        id: u64,
    },
    FlowEnd {
        id: u64,
    },
    /// Metadata whose argument is a name.
    Naming,
    Lost {
        count: u64,
    },
}

#[derive(Debug)]
pub(super) struct Entries<W> {
    out: W,
    line: Vec<u8>,
    is_first: bool,
}

impl<W: Write> Entries<W> {
    const OPENING: &[u8] = b"{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n";

    pub(super) fn new(out: W) -> Self {
        Self { out, line: Vec::new(), is_first: true }
    }

    /// `text` is the name that `Phase::Naming` gives, or else that of the category.
    pub(super) fn write(
        &mut self,
        phase: Phase,
        at: Stamp,
        attributes: &Attributes<&str>,
        text: Option<&str>,
    ) -> io::Result<()> {
        self.line.clear();
        let is_first = std::mem::take(&mut self.is_first);
        self.line.extend_from_slice(if is_first { Self::OPENING } else { b",\n" });
        let mut entry = Object::open(&mut self.line);
        write_phase(&mut entry, phase, at)?;
        entry.field("name", attributes.name)?.field("cat", attributes.domain)?;
        entry.field("pid", at.thread.pid)?.field("tid", at.thread.tid)?;
        write_args(&mut entry, phase, attributes, text)?;
        write_extension(&mut entry, phase, at, attributes)?;
        entry.close();
        self.out.write_all(&self.line)
    }

    pub(super) fn finish(mut self) -> io::Result<()> {
        if self.is_first {
            self.out.write_all(Self::OPENING)?;
        }
        self.out.write_all(b"\n]}\n")?;
        self.out.flush()
    }
}

fn write_phase(entry: &mut Object<'_>, phase: Phase, at: Stamp) -> io::Result<()> {
    match phase {
        Phase::Complete { .. } => entry.field("ph", "X"),
        Phase::Begin => entry.field("ph", "B"),
        Phase::AsyncBegin { id, .. } => entry.field("ph", "b")?.field("id", id),
        Phase::AsyncEnd { id } => entry.field("ph", "e")?.field("id", id),
        Phase::Instant => entry.field("ph", "i")?.field("s", "t"),
        Phase::Hidden | Phase::Naming | Phase::Lost { .. } => entry.field("ph", "M"),
        Phase::FlowStart { id } => entry.field("ph", "s")?.field("id", id),
        Phase::FlowEnd { id } => entry.field("ph", "f")?.field("bp", "e")?.field("id", id),
    }?;
    write_microseconds(entry.key("ts"), at.time)?;
    if let Phase::Complete { end } = phase {
        write_microseconds(entry.key("dur"), end.time - at.time)?;
    }
    Ok(())
}

fn write_microseconds(out: &mut Vec<u8>, nanoseconds: u64) -> io::Result<()> {
    serde_json::to_writer(&mut *out, &(nanoseconds / 1000))?;
    let digit = |unit| b'0' + (nanoseconds / unit % 10) as u8;
    out.write_all(&[b'.', digit(100), digit(10), digit(1)])
}

/// What viewers show of an event that is selected.
fn write_args(
    entry: &mut Object<'_>,
    phase: Phase,
    attributes: &Attributes<&str>,
    text: Option<&str>,
) -> io::Result<()> {
    let Attributes { color, payload, .. } = *attributes;
    if text.is_none()
        && color.is_none()
        && payload.is_none()
        && !matches!(phase, Phase::Lost { .. })
    {
        return Ok(());
    }
    let mut args = Object::open(entry.key("args"));
    match phase {
        Phase::Naming => args.field("name", text),
        Phase::Lost { count } => args.field("count", count),
        _ => args.optional("category", text),
    }?;
    if let Some(payload) = payload {
        json_values::write_payload(args.key("payload"), payload)?;
    }
    if let Some(color) = color {
        json_values::write_color(args.key("color"), color)?;
    }
    args.close();
    Ok(())
}

/// What only our own reader needs.
fn write_extension(
    entry: &mut Object<'_>,
    phase: Phase,
    at: Stamp,
    attributes: &Attributes<&str>,
) -> io::Result<()> {
    let Attributes { registered, category, payload, .. } = *attributes;
    let payload_type = payload.map(json_values::type_name);
    let end_order = if let Phase::Complete { end } = phase { end.order } else { 0 };
    let pushed = matches!(phase, Phase::AsyncBegin { pushed: true, .. });
    if (payload_type, category, registered, at.order, end_order, pushed) == Default::default() {
        return Ok(());
    }
    let mut extension = Object::open(entry.key("nvtx"));
    extension.optional("payload_type", payload_type)?.optional("category", category)?;
    extension.optional("registered", registered)?.optional("pushed", pushed)?;
    extension.optional("order", at.order)?.optional("end_order", end_order)?.close();
    Ok(())
}

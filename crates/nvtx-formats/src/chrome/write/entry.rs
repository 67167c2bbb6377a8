//! Writes the entries of `traceEvents`.

use std::io::{self, Write};

use nvtx_model::{Arrow, Attributes, Payload, ThreadId, Value, reserved};

use crate::chrome::extension::{Extension, PLAIN, is_default};
use crate::json_object::{Object, write_inert_json};
use crate::json_values::{type_name, write_color, write_payload};

#[derive(Clone, Copy, Debug)]
pub(super) enum Phase {
    Complete {
        duration: u64,
        cpu: Option<u64>,
    },
    /// A pushed range that never closed.
    Begin,
    AsyncBegin {
        id: u64,
    },
    AsyncEnd {
        id: u64,
    },
    Instant,
    Counter,
    /// Viewers do not draw it.
    Metadata,
    FlowStart {
        id: u64,
    },
    FlowEnd {
        id: u64,
    },
}

/// An end of an arrow that rides on a range's own entry, with the id that ties it to the other.
#[derive(Clone, Copy, Debug)]
pub(super) enum Flow {
    Out(u64),
    In(u64),
}

/// What every entry has.
#[derive(Clone, Copy, Debug)]
pub(super) struct Head<'a> {
    pub phase: Phase,
    pub domain: &'a str,
    pub name: &'a str,
    pub thread: ThreadId,
    pub time: u64,
}

/// What viewers show of a range or mark that is selected.
#[derive(Debug)]
pub(super) struct Details<'a> {
    pub attributes: Attributes<&'a str>,
    pub category: Option<&'a str>,
    pub template: Option<&'a str>,
    pub fields: Vec<(&'a str, Value<&'a str>)>,
}

#[derive(Debug)]
pub(super) struct Entries<W> {
    out: W,
    line: Vec<u8>,
    /// The text of the next entry's `args`, if it has any.
    args: Vec<u8>,
    /// That of the next entry.
    pub flow: Option<Flow>,
    is_first: bool,
}

impl<W: Write> Entries<W> {
    const OPENING: &[u8] = b"{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n";

    pub(super) fn new(out: W) -> Self {
        Self { out, line: Vec::new(), args: Vec::new(), flow: None, is_first: true }
    }

    /// Gives the next entry the arguments that `fill` writes.
    pub(super) fn args(
        &mut self,
        fill: impl FnOnce(&mut Object<'_>) -> io::Result<()>,
    ) -> io::Result<&mut Self> {
        let mut args = Object::open(&mut self.args);
        fill(&mut args)?;
        args.close();
        Ok(self)
    }

    /// The same with the members of a struct.
    pub(super) fn args_of(&mut self, members: impl serde::Serialize) -> io::Result<&mut Self> {
        write_inert_json(&mut self.args, members)?;
        Ok(self)
    }

    /// The same with what a range or mark carries. Its types go into `nvtx`.
    pub(super) fn details<'a>(
        &mut self,
        details: &Details<'a>,
        nvtx: &mut Extension<'a>,
    ) -> io::Result<&mut Self> {
        let Attributes { category, color, payload, location, .. } = details.attributes;
        (nvtx.category, nvtx.payload_type) = (category, payload.and_then(unusual_type));
        let is_free = |name| details.fields.iter().all(|&(own, _)| own != name);
        self.args(|args| {
            for &(name, value) in &details.fields {
                let out = args.text_key(name)?;
                let doubtful_type = match value {
                    Value::Number(number) => {
                        write_payload(out, number).map(|()| type_name(number))?
                    }
                    Value::Bool(flag) => write_inert_json(out, flag).map(|()| PLAIN)?,
                    Value::Text(text) => write_inert_json(out, text).map(|()| PLAIN)?,
                };
                if !matches!(doubtful_type, "u64" | PLAIN) || matches!(name, "category" | "color") {
                    nvtx.types.insert(name.into(), doubtful_type);
                }
            }
            args.optional("category", details.category.filter(|_| is_free("category")))?;
            if let Some(payload) = payload {
                write_payload(args.key(reserved::PAYLOAD), payload)?;
            }
            match color {
                Some(color) if is_free("color") => write_color(args.key("color"), color)?,
                _ => drop(args.optional(reserved::COLOR, color.map(|color| color.argb()))?),
            }
            let (file, line) = location.unwrap_or_default();
            args.optional(reserved::TEMPLATE, details.template)?;
            args.optional(reserved::FILE, file)?.optional(reserved::LINE, line).map(drop)
        })
    }

    pub(super) fn write(&mut self, head: Head<'_>, nvtx: &Extension<'_>) -> io::Result<()> {
        self.line.clear();
        let is_first = std::mem::take(&mut self.is_first);
        self.line.extend_from_slice(if is_first { Self::OPENING } else { b",\n" });
        let mut entry = Object::open(&mut self.line);
        match head.phase {
            Phase::Complete { .. } => entry.field("ph", "X"),
            Phase::Begin => entry.field("ph", "B"),
            Phase::AsyncBegin { id } => entry.field("ph", "b")?.field("id", id),
            Phase::AsyncEnd { id } => entry.field("ph", "e")?.field("id", id),
            Phase::Instant => entry.field("ph", "i")?.field("s", "t"),
            Phase::Counter => entry.field("ph", "C"),
            Phase::Metadata => entry.field("ph", "M"),
            Phase::FlowStart { id } => entry.field("ph", "s")?.field("id", id),
            Phase::FlowEnd { id } => entry.field("ph", "f")?.field("bp", "e")?.field("id", id),
        }?;
        write_microseconds(entry.key("ts"), head.time)?;
        if let Phase::Complete { duration, cpu } = head.phase {
            write_microseconds(entry.key("dur"), duration)?;
            cpu.map(|cpu| write_microseconds(entry.key("tdur"), cpu)).transpose()?;
        }
        entry.field("name", head.name)?.field("cat", head.domain)?;
        entry.field("pid", head.thread.pid)?.field("tid", head.thread.tid)?;
        match self.flow.take() {
            Some(Flow::Out(id)) => entry.field("bind_id", id)?.field("flow_out", true)?,
            Some(Flow::In(id)) => entry.field("bind_id", id)?.field("flow_in", true)?,
            None => &mut entry,
        };
        if self.args.len() > "{}".len() {
            entry.key("args").extend_from_slice(&self.args);
        }
        self.args.clear();
        if !is_default(nvtx) {
            entry.field("nvtx", nvtx)?;
        }
        entry.close();
        self.out.write_all(&self.line)
    }

    pub(super) fn arrow(
        &mut self,
        Arrow { domain, name, ends }: Arrow<'_>,
        id: u64,
    ) -> io::Result<()> {
        let mut ends = [Phase::FlowStart { id }, Phase::FlowEnd { id }].into_iter().zip(ends);
        ends.try_for_each(|(phase, (thread, time))| {
            self.write(Head { phase, domain, name, thread, time }, &Extension::default())
        })
    }

    pub(super) fn finish(mut self) -> io::Result<()> {
        if self.is_first {
            self.out.write_all(Self::OPENING)?;
        }
        self.out.write_all(b"\n]}\n")?;
        self.out.flush()
    }
}

/// The type of `number`, unless it is the one that a reader tries first.
pub(super) fn unusual_type(number: Payload) -> Option<&'static str> {
    Some(type_name(number)).filter(|&name| name != "u64")
}

fn write_microseconds(out: &mut Vec<u8>, nanoseconds: u64) -> io::Result<()> {
    serde_json::to_writer(&mut *out, &(nanoseconds / 1000))?;
    let digit = |unit| b'0' + (nanoseconds / unit % 10) as u8;
    out.write_all(&[b'.', digit(100), digit(10), digit(1)])
}

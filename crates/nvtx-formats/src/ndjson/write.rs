//! Events to lines.

use std::io::{self, Write};

use nvtx_model::{Attributes, Ending, Event, EventKind, RangeKind};

use super::fields::{self, Pending};
use super::header::Header;
use crate::json_object::Object;
use crate::json_values;

/// Writes events as ndjson. Each line is one `write_all`, so give it a buffered writer for speed.
#[derive(Debug)]
pub struct NdjsonWriter<W> {
    out: W,
    line: Vec<u8>,
    fields: Pending,
}

impl<W: Write> NdjsonWriter<W> {
    /// Writes the header.
    pub fn new(mut out: W) -> io::Result<Self> {
        out.write_all((Header::line() + "\n").as_bytes())?;
        Ok(Self { out, line: Vec::new(), fields: Pending::default() })
    }

    /// Writes one event. A field waits for the event that it belongs to, and is part of its line.
    pub fn write(&mut self, event: &Event<&str>) -> io::Result<()> {
        if let EventKind::Field { name, value } = event.kind {
            self.fields.add(name, value);
            return Ok(());
        }
        self.line.clear();
        let mut line = Object::open(&mut self.line);
        self.fields.write(write_event(&mut line, event)?)?;
        line.close();
        self.line.push(b'\n');
        self.out.write_all(&self.line)
    }

    /// Flushes the writer below.
    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

fn write_event<'a, 'b>(
    line: &'a mut Object<'b>,
    event: &Event<&str>,
) -> io::Result<&'a mut Object<'b>> {
    line.field("time", event.time)?;
    line.field("pid", event.thread.pid)?.field("tid", event.thread.tid)?;
    match event.kind {
        EventKind::Push(attributes) => write_attributes(line.field("event", "push")?, &attributes),
        EventKind::Pop { domain } => line.field("event", "pop")?.optional("domain", domain),
        EventKind::Start { id, attributes } => {
            write_attributes(line.field("event", "start")?.field("id", id)?, &attributes)
        }
        EventKind::End { id } => line.field("event", "end")?.field("id", id),
        EventKind::Mark(attributes) => write_attributes(line.field("event", "mark")?, &attributes),
        EventKind::NameThread { tid, name } => {
            line.field("event", "name_thread")?.field("thread", tid)?.optional("name", name)
        }
        EventKind::NameCategory { domain, category, name } => {
            line.field("event", "name_category")?.optional("domain", domain)?;
            line.field("category", category)?.optional("name", name)
        }
        EventKind::CreateDomain { domain } => {
            line.field("event", "create_domain")?.optional("domain", domain)
        }
        EventKind::DestroyDomain { domain } => {
            line.field("event", "destroy_domain")?.optional("domain", domain)
        }
        EventKind::CreateResource { id, domain, name, identifier_type, identifier } => {
            line.field("event", "create_resource")?.field("id", id)?;
            line.optional("domain", domain)?.optional("name", name)?;
            line.field("identifier_type", identifier_type)?.field("identifier", identifier)
        }
        EventKind::DestroyResource { id } => {
            line.field("event", "destroy_resource")?.field("id", id)
        }
        EventKind::Lost { count } => line.field("event", "lost")?.field("count", count),
        EventKind::CpuClock { cpu, preempted } => {
            line.field("event", "cpu")?.field("cpu", cpu)?;
            match preempted {
                Some(nanos) => line.field("preempted", nanos),
                None => Ok(line),
            }
        }
        EventKind::Cut => line.field("event", "cut"),
        EventKind::Sample { domain, name, unit, value } => {
            line.field("event", "sample")?.optional("domain", domain)?;
            line.optional("name", name)?.optional("unit", unit)?;
            json_values::write_payload(line.key("value"), value)?;
            line.optional(
                "value_type",
                (!fields::has_plain_type(value)).then(|| json_values::type_name(value)),
            )
        }
        EventKind::Deferred { attributes, tid, kind, start, end } => {
            let kind = match kind {
                None => "mark",
                Some(RangeKind::PushPop) => "push_pop",
                Some(RangeKind::StartEnd) => "start_end",
            };
            line.field("event", "deferred")?.field("kind", kind)?.field("thread", tid)?;
            write_attributes(line.field("start", start)?.field("end", end)?, &attributes)
        }
        EventKind::OsThreadName { tid, name } => {
            line.field("event", "os_thread_name")?.field("thread", tid)?.optional("name", name)
        }
        EventKind::Process { name, host, rank, wall_clock } => {
            line.field("event", "process")?.optional("name", name)?.optional("host", host)?;
            line.optional("rank", rank)?.optional("wall_clock", wall_clock)
        }
        EventKind::Exit(Ending::Exited(status)) => {
            line.field("event", "exit")?.optional("status", status)
        }
        EventKind::Exit(Ending::Killed(signal)) => {
            line.field("event", "exit")?.field("signal", signal)
        }
        _ => Err(io::Error::other(format!("ndjson has no form for {:?}", event.kind))),
    }
}

fn write_attributes<'a, 'b>(
    line: &'a mut Object<'b>,
    attributes: &Attributes<&str>,
) -> io::Result<&'a mut Object<'b>> {
    line.optional("domain", attributes.domain)?.optional("name", attributes.name)?;
    line.optional("registered", attributes.registered)?
        .optional("category", attributes.category)?;
    if let Some(color) = attributes.color {
        json_values::write_color(line.key("color"), color)?;
    }
    if let Some(payload) = attributes.payload {
        json_values::write_payload(line.key("payload"), payload)?;
        line.field("payload_type", json_values::type_name(payload))?;
    }
    if let Some((file, number)) = attributes.location {
        line.field("file", file)?.field("line", number)?;
    }
    Ok(line)
}

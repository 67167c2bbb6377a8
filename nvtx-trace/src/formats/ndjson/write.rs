//! Events to lines.

use std::io::{self, Write};

use serde::Serialize;

use super::{FORMAT, VERSION};
use crate::event::{Attributes, Event, EventKind};
use crate::formats::payload_json;

/// Writes events as ndjson. Each line is one `write_all`, so give it a buffered writer for speed.
#[derive(Debug)]
pub struct NdjsonWriter<W> {
    out: W,
    line: Vec<u8>,
}

impl<W: Write> NdjsonWriter<W> {
    /// Writes the header.
    pub fn new(mut out: W) -> io::Result<Self> {
        out.write_all(format!("{{\"format\":\"{FORMAT}\",\"version\":{VERSION}}}\n").as_bytes())?;
        Ok(Self { out, line: Vec::new() })
    }

    /// Writes one event.
    pub fn write(&mut self, event: &Event<&str>) -> io::Result<()> {
        self.line.clear();
        Line(&mut self.line).event(event)?;
        self.out.write_all(&self.line)
    }

    /// Flushes the writer below.
    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

struct Line<'a>(&'a mut Vec<u8>);

impl Line<'_> {
    fn event(&mut self, event: &Event<&str>) -> io::Result<()> {
        self.field("time", event.time)?;
        self.field("pid", event.thread.pid)?.field("tid", event.thread.tid)?;
        match event.kind {
            EventKind::Push(attributes) => self.kind("push")?.attributes(&attributes),
            EventKind::Pop { domain } => self.kind("pop")?.text("domain", domain),
            EventKind::Start { id, attributes } => {
                self.kind("start")?.field("id", id)?.attributes(&attributes)
            }
            EventKind::End { id } => self.kind("end")?.field("id", id),
            EventKind::Mark(attributes) => self.kind("mark")?.attributes(&attributes),
            EventKind::NameThread { tid, name } => {
                self.kind("name_thread")?.field("thread", tid)?.text("name", name)
            }
            EventKind::NameCategory { domain, category, name } => {
                self.kind("name_category")?.text("domain", domain)?;
                self.field("category", category)?.text("name", name)
            }
            EventKind::CreateDomain { domain } => {
                self.kind("create_domain")?.text("domain", domain)
            }
            EventKind::DestroyDomain { domain } => {
                self.kind("destroy_domain")?.text("domain", domain)
            }
            EventKind::CreateResource { id, domain, name, identifier_type, identifier } => {
                self.kind("create_resource")?.field("id", id)?;
                self.text("domain", domain)?.text("name", name)?;
                self.field("identifier_type", identifier_type)?.field("identifier", identifier)
            }
            EventKind::DestroyResource { id } => self.kind("destroy_resource")?.field("id", id),
            EventKind::Lost { count } => self.kind("lost")?.field("count", count),
        }?;
        self.0.write_all(b"}\n")
    }

    fn attributes(&mut self, attributes: &Attributes<&str>) -> io::Result<&mut Self> {
        self.text("domain", attributes.domain)?.text("name", attributes.name)?;
        if attributes.registered {
            self.field("registered", true)?;
        }
        if attributes.category != 0 {
            self.field("category", attributes.category)?;
        }
        if let Some(color) = attributes.color {
            write!(self.key("color"), "\"{:#010X}\"", color.argb())?;
        }
        if let Some(payload) = attributes.payload {
            payload_json::write(self.key("payload"), payload)?;
            self.field("payload_type", payload_json::type_name(payload))?;
        }
        Ok(self)
    }

    fn kind(&mut self, kind: &str) -> io::Result<&mut Self> {
        self.field("event", kind)
    }

    /// Empty text is left out.
    fn text(&mut self, key: &str, text: &str) -> io::Result<&mut Self> {
        if text.is_empty() { Ok(self) } else { self.field(key, text) }
    }

    fn field(&mut self, key: &str, value: impl Serialize) -> io::Result<&mut Self> {
        serde_json::to_writer(self.key(key), &value)?;
        Ok(self)
    }

    fn key(&mut self, key: &str) -> &mut Vec<u8> {
        self.0.extend_from_slice(if self.0.is_empty() { b"{\"" } else { b",\"" });
        self.0.extend_from_slice(key.as_bytes());
        self.0.extend_from_slice(b"\":");
        self.0
    }
}

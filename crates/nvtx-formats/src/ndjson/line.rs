//! One line's fields, and the event that they spell.

use std::borrow::Cow;

use nvtx_model::{Attributes, Event, EventKind, ThreadId};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::json_values;
use crate::limits::check_name;

/// A string that is borrowed unless it has escapes. Serde would copy an `Option<Cow>`.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Default, Deserialize)]
#[serde(expecting = "an object")]
pub(super) struct Line<'a> {
    time: Option<u64>,
    pid: Option<u32>,
    tid: Option<u32>,
    #[serde(borrow)]
    event: Option<Text<'a>>,
    id: Option<u64>,
    domain: Option<Text<'a>>,
    name: Option<Text<'a>>,
    registered: Option<bool>,
    category: Option<u32>,
    color: Option<Text<'a>>,
    payload: Option<&'a RawValue>,
    payload_type: Option<Text<'a>>,
    thread: Option<u32>,
    identifier_type: Option<i32>,
    identifier: Option<u64>,
    count: Option<u64>,
}

impl Line<'_> {
    /// A kind of event that a later version adds may give any field another type.
    pub(super) fn parse(json: &str) -> serde_json::Result<Line<'_>> {
        #[derive(Deserialize)]
        struct Kind<'a> {
            #[serde(borrow)]
            event: Text<'a>,
        }

        serde_json::from_str(json).or_else(|error| {
            let kind = serde_json::from_str(json).ok();
            let bare = kind.map(|Kind { event }| Line { event: Some(event), ..Line::default() });
            bare.filter(|line| line.event() == Ok(None)).ok_or(error)
        })
    }

    /// Empty if the line is no event.
    pub(super) fn kind(&self) -> &str {
        text(&self.event)
    }

    /// `None` for a kind of event that this version does not know.
    pub(super) fn event(&self) -> Result<Option<Event<&str>>, String> {
        let (domain, name) = (check_name(text(&self.domain))?, check_name(text(&self.name))?);
        let id = || required(self.id, "id");
        let kind = match self.kind() {
            "" => return Err(missing("event")),
            "push" => EventKind::Push(self.attributes(domain, name)?),
            "pop" => EventKind::Pop { domain },
            "start" => EventKind::Start { id: id()?, attributes: self.attributes(domain, name)? },
            "end" => EventKind::End { id: id()? },
            "mark" => EventKind::Mark(self.attributes(domain, name)?),
            "name_thread" => EventKind::NameThread { tid: required(self.thread, "thread")?, name },
            "name_category" => {
                let category = required(self.category, "category")?;
                EventKind::NameCategory { domain, category, name }
            }
            "create_domain" => EventKind::CreateDomain { domain },
            "destroy_domain" => EventKind::DestroyDomain { domain },
            "create_resource" => EventKind::CreateResource {
                id: id()?,
                domain,
                name,
                identifier_type: required(self.identifier_type, "identifier_type")?,
                identifier: required(self.identifier, "identifier")?,
            },
            "destroy_resource" => EventKind::DestroyResource { id: id()? },
            "lost" => EventKind::Lost { count: required(self.count, "count")? },
            _ => return Ok(None),
        };
        let thread = ThreadId { pid: required(self.pid, "pid")?, tid: required(self.tid, "tid")? };
        Ok(Some(Event::new(required(self.time, "time")?, thread, kind)))
    }

    fn attributes<'a>(
        &self,
        domain: &'a str,
        name: &'a str,
    ) -> Result<Attributes<&'a str>, String> {
        let color = self.color.as_ref().map(|Text(color)| {
            json_values::parse_color(color)
                .ok_or_else(|| format!("the color `{color}` is not 0xAARRGGBB"))
        });
        let payload = self.payload.map(|value| {
            let Text(type_name) = required(self.payload_type.as_ref(), "payload_type")?;
            json_values::parse_payload(type_name, value.get())
                .ok_or_else(|| format!("the payload {value} is not of type `{type_name}`"))
        });
        Ok(Attributes::new(domain, name).with(
            self.registered.unwrap_or(false),
            self.category.unwrap_or(0),
            color.transpose()?,
            payload.transpose()?,
        ))
    }
}

fn text<'a>(field: &'a Option<Text<'_>>) -> &'a str {
    field.as_ref().map_or("", |Text(text)| text)
}

fn required<T>(field: Option<T>, name: &str) -> Result<T, String> {
    field.ok_or_else(|| missing(name))
}

fn missing(name: &str) -> String {
    format!("the field `{name}` is missing")
}

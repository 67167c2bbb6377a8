//! One line's members, and the event that they spell.

use nvtx_model::{Attributes, Ending, Event, EventKind, RangeKind, ThreadId};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::fields::{self, Field, Members, Text};
use crate::json_values;
use crate::limits::check_name;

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
    file: Option<Text<'a>>,
    line: Option<u32>,
    fields: Option<Box<Members<'a, &'a RawValue>>>,
    field_types: Option<Box<Members<'a, Text<'a>>>>,
    unit: Option<Text<'a>>,
    value: Option<&'a RawValue>,
    value_type: Option<Text<'a>>,
    kind: Option<Text<'a>>,
    start: Option<u64>,
    end: Option<u64>,
    host: Option<Text<'a>>,
    rank: Option<u32>,
    wall_clock: Option<u64>,
    status: Option<i32>,
    signal: Option<i32>,
    cpu: Option<u64>,
    preempted: Option<u64>,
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
            "cpu" => {
                EventKind::CpuClock { cpu: required(self.cpu, "cpu")?, preempted: self.preempted }
            }
            "cut" => EventKind::Cut,
            "sample" => {
                let json = required(self.value, "value")?.get();
                let type_name =
                    self.value_type.as_ref().map_or(fields::plain_type(json), |name| &name.0);
                let value = json_values::parse_payload(type_name, json)
                    .ok_or_else(|| format!("the value {json} is not of type `{type_name}`"))?;
                EventKind::Sample { domain, name, unit: check_name(text(&self.unit))?, value }
            }
            "deferred" => self.deferred(self.attributes(domain, name)?)?,
            "os_thread_name" => {
                EventKind::OsThreadName { tid: required(self.thread, "thread")?, name }
            }
            "process" => {
                let host = check_name(text(&self.host))?;
                EventKind::Process { name, host, rank: self.rank, wall_clock: self.wall_clock }
            }
            "exit" => {
                EventKind::Exit(self.signal.map_or(Ending::Exited(self.status), Ending::Killed))
            }
            _ => return Ok(None),
        };
        let thread = ThreadId { pid: required(self.pid, "pid")?, tid: required(self.tid, "tid")? };
        Ok(Some(Event::new(required(self.time, "time")?, thread, kind)))
    }

    /// The fields of its event, in their order.
    pub(super) fn fields(&self) -> Result<Vec<Field<'_>>, String> {
        let fields = self.fields.as_deref().into_iter().flatten().map(|(name, json)| {
            let type_name = self.field_types.as_ref().and_then(|types| types.get(name));
            fields::parse(name, json, type_name.map(|Text(type_name)| &**type_name))
        });
        fields.collect()
    }

    fn deferred<'a>(&self, attributes: Attributes<&'a str>) -> Result<EventKind<&'a str>, String> {
        let kind = match text(&self.kind) {
            "mark" => None,
            "push_pop" => Some(RangeKind::PushPop),
            "start_end" => Some(RangeKind::StartEnd),
            _ => return Err("the field `kind` is not `mark`, `push_pop` or `start_end`".to_owned()),
        };
        let (start, end) = (required(self.start, "start")?, required(self.end, "end")?);
        if end < start {
            return Err("`end` is before `start`".to_owned());
        }
        Ok(EventKind::Deferred {
            attributes,
            tid: required(self.thread, "thread")?,
            kind,
            start,
            end,
        })
    }

    fn attributes<'a>(
        &'a self,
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
        let mut attributes = Attributes::new(domain, name);
        if let Some(Text(file)) = &self.file {
            attributes.location = Some((check_name(file)?, required(self.line, "line")?));
        }
        (attributes.registered, attributes.category) =
            (self.registered.unwrap_or(false), self.category.unwrap_or(0));
        (attributes.color, attributes.payload) = (color.transpose()?, payload.transpose()?);
        Ok(attributes)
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

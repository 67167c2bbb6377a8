//! What an entry carries: its names, and its `args` as attributes, fields or a counter's values.

use nvtx_model::{Attributes, EventKind, Label, Payload, Spans, Symbol, Value, reserved};

use super::time::nanoseconds;
use crate::chrome::extension::{Extension, PLAIN};
use crate::chrome::parse::{Entry, Json};
use crate::json_values::{parse_color, parse_payload};
use crate::limits::check_name;

/// An object under a longer path stays JSON, since each of its members would repeat the path.
const LONGEST_PATH: usize = 256;

pub(super) fn name(json: Json<'_>, spans: &mut Spans) -> Result<Symbol, String> {
    Ok(spans.intern(check_name(&json.text())?))
}

/// Buffers that are kept from one entry to the next.
#[derive(Default)]
pub(super) struct Arguments {
    fields: Vec<(Symbol, Value<Symbol>)>,
    path: String,
}

impl Arguments {
    pub(super) fn label(
        &mut self,
        entry: &Entry<'_>,
        nvtx: &Extension<'_>,
        spans: &mut Spans,
    ) -> Result<Label, String> {
        let mut attributes = Attributes::new(name(entry.cat, spans)?, name(entry.name, spans)?);
        attributes.category = nvtx.category;
        entry.args.for_each_member(|key, json| {
            let key = key.text();
            let type_name = nvtx.types.get(&key).copied();
            let is_attribute = match &*key {
                _ if type_name.is_some() => false,
                reserved::PAYLOAD => {
                    attributes.payload = number(json, nvtx.payload_type);
                    attributes.payload.is_some()
                }
                "color" => {
                    attributes.color = parse_color(&json.text());
                    attributes.color.is_some()
                }
                // It is the category's name, for viewers.
                "category" => nvtx.category != 0,
                reserved::FILE => {
                    attributes.location.get_or_insert_default().0 = spans.intern(&json.text());
                    true
                }
                reserved::LINE => {
                    attributes.location.get_or_insert_default().1 =
                        json.text().parse().unwrap_or(0);
                    true
                }
                _ => false,
            };
            if !is_attribute {
                self.add(&key, json, type_name, spans);
            }
        });
        if let Some(cpu) = cpu_time(entry) {
            let cpu = Value::Number(Payload::U64(cpu));
            self.fields.push((spans.intern(reserved::CPU), cpu));
        }
        Ok(spans.with_fields(Spans::label(&attributes), self.fields.drain(..)))
    }

    /// The members of an object become fields named `key.member`. An array stays JSON.
    fn add(&mut self, key: &str, json: Json<'_>, type_name: Option<&str>, spans: &mut Spans) {
        let outer = self.path.len();
        self.path += key;
        let value = match json.spelling() {
            "" => None,
            "true" => Some(Value::Bool(true)),
            "false" => Some(Value::Bool(false)),
            object if object.starts_with('{') && self.path.len() < LONGEST_PATH => {
                self.path.push('.');
                json.for_each_member(|key, json| self.add(&key.text(), json, None, spans));
                None
            }
            _ => Some(match number(json, type_name.filter(|&name| name != PLAIN)) {
                Some(number) => Value::Number(number),
                None => Value::Text(spans.intern(&json.text())),
            }),
        };
        self.fields.extend(value.map(|value| (spans.intern(&self.path), value)));
        self.path.truncate(outer);
    }
}

/// The two clocks differ, so `tdur` can be a little more than `dur`.
fn cpu_time(entry: &Entry<'_>) -> Option<u64> {
    let read = |json: Json<'_>| u64::try_from(nanoseconds(&json.given()?.text())?).ok();
    Some(read(entry.tdur)?.min(read(entry.dur)?))
}

/// A sample for each number in `args`, of the counter `name.key`; a lone `value` is that of `name`.
pub(super) fn samples(
    entry: &Entry<'_>,
    nvtx: &Extension<'_>,
    spans: &mut Spans,
) -> Result<Vec<EventKind<Symbol>>, String> {
    let (domain, unit) = (name(entry.cat, spans)?, spans.intern(&nvtx.unit));
    let counter = match entry.id.given() {
        Some(id) => format!("{}[{}]", entry.name.text(), id.text()).into(),
        None => entry.name.text(),
    };
    let mut values = Vec::new();
    // Some writers put numbers in strings.
    let type_name = nvtx.payload_type.or(Some("u64"));
    entry.args.for_each_member(|key, json| {
        values.extend(number(json, type_name).map(|value| (key.text(), value)));
    });
    if values.len() > 1 && counter.len() > LONGEST_PATH {
        return Err(format!("a group of counters has a name of more than {LONGEST_PATH} bytes"));
    }
    let samples = values.iter().map(|&(ref key, value)| {
        let name = match values.len() == 1 && (key == "value" || *key == counter) {
            true => spans.intern(check_name(&counter)?),
            false => spans.intern(check_name(&format!("{counter}.{key}"))?),
        };
        Ok(EventKind::Sample { domain, name, unit, value })
    });
    samples.collect()
}

/// Without a type, it must be no string, and is the first of u64, i64 and f64 that fits.
fn number(json: Json<'_>, type_name: Option<&str>) -> Option<Payload> {
    let json = json.spelling();
    if type_name.is_none() && json.starts_with(['"', '[']) {
        return None;
    }
    let mut types = type_name.into_iter().chain(["u64", "i64", "f64"]);
    types.find_map(|type_name| parse_payload(type_name, json))
}

/// An integer, also after a script has made a float or a string of it.
pub(super) fn whole<T: TryFrom<i128>>(json: Json<'_>) -> Option<T> {
    let text = json.text();
    let float = || text.parse::<f64>().ok().filter(|float| float.is_finite());
    text.parse().ok().or_else(|| Some(float()? as i128))?.try_into().ok()
}

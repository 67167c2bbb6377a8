//! An event's fields, as the objects `fields` and `field_types` of its line.

use std::borrow::Cow;
use std::io;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use nvtx_model::Value;
use nvtx_protocol::Payload;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::json_object::{Object, write_inert_json};
use crate::json_values;
use crate::limits::check_name;

/// A string that is borrowed unless it has escapes. Serde would copy an `Option<Cow>`.
#[derive(Deserialize, PartialEq, Eq, Hash)]
pub(super) struct Text<'a>(#[serde(borrow)] pub(super) Cow<'a, str>);

/// An object's members, in their order.
pub(super) type Members<'a, T> = IndexMap<Text<'a>, T, RandomState>;

/// A field of a line; no value removes an earlier one.
pub(super) type Field<'a> = (&'a str, Option<Value<Cow<'a, str>>>);

/// The type of a number that has none beside it.
pub(super) fn plain_type(json: &str) -> &'static str {
    match json {
        _ if json.contains(['.', 'e', 'E']) => "f64",
        _ if json.starts_with('-') => "i64",
        _ => "u64",
    }
}

/// Whether a number reads back as it is with no type beside it.
pub(super) fn has_plain_type(number: Payload) -> bool {
    match number {
        Payload::U64(_) | Payload::I64(..0) => true,
        Payload::F64(value) => value.is_finite(),
        _ => false,
    }
}

pub(super) fn parse<'a>(
    name: &'a Text<'_>,
    json: &'a RawValue,
    type_name: Option<&str>,
) -> Result<Field<'a>, String> {
    let (name, json) = (check_name(&name.0)?, json.get());
    let value = match (json, type_name) {
        ("null", _) => return Ok((name, None)),
        ("true" | "false", _) => Some(Value::Bool(json == "true")),
        (_, None) if json.starts_with('"') => {
            serde_json::from_str(json).ok().map(|Text(text)| Value::Text(text))
        }
        (_, None) if json.starts_with(['[', '{']) => Some(Value::Text(json.into())),
        _ => json_values::parse_payload(type_name.unwrap_or(plain_type(json)), json)
            .map(Value::Number),
    };
    let problem = || {
        let expected = if json.starts_with('"') { "text" } else { plain_type(json) };
        format!("the value of `{name}` is not of type `{}`", type_name.unwrap_or(expected))
    };
    Ok((name, Some(value.ok_or_else(problem)?)))
}

/// The fields that wait for their event. Of two with one name, the later value holds.
#[derive(Debug, Default)]
pub(super) struct Pending(IndexMap<String, Option<Value<String>>, RandomState>);

impl Pending {
    pub(super) fn add(&mut self, name: &str, value: Option<Value<&str>>) {
        self.0.insert(name.to_owned(), value.map(|value| value.map(|&text| text.to_owned())));
    }

    /// Moves them into `line`.
    pub(super) fn write(&mut self, line: &mut Object<'_>) -> io::Result<()> {
        write_members(line, "fields", self.0.iter(), |out, value| match value {
            None => write_inert_json(out, ()),
            Some(Value::Bool(value)) => write_inert_json(out, value),
            Some(Value::Text(text)) => write_inert_json(out, text),
            Some(Value::Number(number)) => json_values::write_payload(out, *number),
        })?;
        let types = self.0.iter().filter_map(|(name, value)| {
            let number = value.as_ref()?.as_number().filter(|&number| !has_plain_type(number))?;
            Some((name, json_values::type_name(number)))
        });
        write_members(line, "field_types", types, |out, name| write_inert_json(out, name))?;
        self.0.clear();
        Ok(())
    }
}

/// An object with no members is left out.
fn write_members<'a, T>(
    line: &mut Object<'_>,
    key: &str,
    members: impl Iterator<Item = (&'a String, T)>,
    write_value: impl Fn(&mut Vec<u8>, T) -> io::Result<()>,
) -> io::Result<()> {
    let mut members = members.peekable();
    if members.peek().is_some() {
        let mut object = Object::open(line.key(key));
        members.try_for_each(|(name, value)| write_value(object.text_key(name)?, value))?;
        object.close();
    }
    Ok(())
}

//! The fields of one entry of `traceEvents`. Writers differ in the types that they give them, so
//! each is kept as JSON text until it is needed.

use std::borrow::Cow;
use std::fmt;

use nvtx_model::Color;
use nvtx_protocol::Payload;
use serde::Deserialize;
use serde::de::{self, Deserializer as _};
use serde_json::value::RawValue;

use crate::json_values;

pub(super) type Field<'a> = Option<&'a RawValue>;

#[derive(Deserialize)]
pub(super) struct Entry<'a> {
    #[serde(borrow)]
    pub ph: Field<'a>,
    pub name: Field<'a>,
    pub cat: Field<'a>,
    pub ts: Field<'a>,
    pub dur: Field<'a>,
    pub pid: Field<'a>,
    pub tid: Field<'a>,
    pub id: Field<'a>,
    id2: Field<'a>,
    pub scope: Field<'a>,
    args: Field<'a>,
    #[serde(default)]
    pub nvtx: Extension<'a>,
}

/// What our own export adds, so that it reads back exactly. Viewers ignore it.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Extension<'a> {
    pub payload_type: Option<&'a str>,
    pub category: u32,
    pub registered: bool,
    /// How many events of its thread come before it at the same time.
    pub order: u32,
    /// The same for its end.
    pub end_order: u32,
    /// It is written as async, but was pushed.
    pub pushed: bool,
}

#[derive(Default, Deserialize)]
pub(super) struct Args<'a> {
    #[serde(borrow)]
    pub name: Field<'a>,
    pub count: Field<'a>,
    payload: Field<'a>,
    color: Field<'a>,
}

#[derive(Default, Deserialize)]
pub(super) struct ScopedId<'a> {
    #[serde(borrow)]
    pub local: Field<'a>,
    pub global: Field<'a>,
}

impl<'a> Entry<'a> {
    pub(super) fn args(&self) -> Args<'a> {
        object(self.args)
    }

    pub(super) fn scoped_id(&self) -> ScopedId<'a> {
        object(self.id2)
    }
}

impl Args<'_> {
    /// Without a type, it must be a number, and is the first of u64, i64 and f64 that fits.
    pub(super) fn payload(&self, type_name: Option<&str>) -> Option<Payload> {
        let json = self.payload?.get();
        if type_name.is_none() && json.starts_with('"') {
            return None;
        }
        let mut types = type_name.into_iter().chain(["u64", "i64", "f64"]);
        types.find_map(|type_name| json_values::parse_payload(type_name, json))
    }

    pub(super) fn color(&self) -> Option<Color> {
        json_values::parse_color(&text(self.color))
    }
}

/// Anything but such an object counts as an empty one.
fn object<'a, T: Default + Deserialize<'a>>(field: Field<'a>) -> T {
    let json = field.map(RawValue::get).filter(|json| json.starts_with('{'));
    json.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
}

/// A string's content, or any other value's JSON; empty if the field is absent.
pub(super) fn text(field: Field<'_>) -> Cow<'_, str> {
    let json = field.map_or("", RawValue::get);
    match json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        None => json.into(),
        Some(plain) if !plain.contains('\\') => plain.into(),
        Some(escaped) => {
            let decoded = serde_json::Deserializer::from_str(json).deserialize_bytes(Lossy);
            decoded.map_or(escaped.into(), Cow::Owned)
        }
    }
}

/// Takes a string as bytes, since as text half a surrogate pair is an error.
struct Lossy;

impl de::Visitor<'_> for Lossy {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        Ok(String::from_utf8_lossy(bytes).into_owned())
    }
}

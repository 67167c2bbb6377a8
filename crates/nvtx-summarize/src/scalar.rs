//! A field of an event, of whatever type. Whether the type matters depends on the other fields: an
//! entry that does not count may hold anything.

use std::borrow::Cow;
use std::fmt;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

/// Times and ids are within this of zero, so that the sum or difference of three is an `i64`.
const LARGEST: i64 = 1 << 61;

#[derive(Debug)]
pub(super) enum Scalar<'a> {
    /// Text without escapes.
    Text(&'a str),
    Integer(i64),
    /// Whatever is rare in a real trace.
    Other(Box<Value>),
}

impl Scalar<'_> {
    #[inline]
    pub(super) fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Integer(_) => None,
            Self::Other(value) => value.as_str(),
        }
    }

    #[inline]
    pub(super) fn is_null(&self) -> bool {
        matches!(self, Self::Other(value) if value.is_null())
    }

    /// Whether it says nothing: null, false, zero or empty.
    #[inline]
    pub(super) fn is_blank(&self) -> bool {
        match self {
            Self::Text(text) => text.is_empty(),
            Self::Integer(integer) => *integer == 0,
            Self::Other(value) => match &**value {
                Value::Null => true,
                Value::Bool(flag) => !flag,
                Value::Number(number) => number.as_f64() == Some(0.0),
                Value::String(text) => text.is_empty(),
                Value::Array(list) => list.is_empty(),
                Value::Object(map) => map.is_empty(),
            },
        }
    }

    /// A number, or one in a string, cut toward zero.
    #[inline]
    pub(super) fn as_integer(&self) -> Option<i64> {
        let integer = match self {
            Self::Integer(integer) => *integer,
            other => other.convert_to_integer()?,
        };
        (-LARGEST..LARGEST).contains(&integer).then_some(integer)
    }

    #[cold]
    fn convert_to_integer(&self) -> Option<i64> {
        let cut = |float: f64| float.is_finite().then_some(float as i64);
        let parse = |text: &str| text.parse().ok().or_else(|| cut(text.parse().ok()?));
        match self {
            Self::Other(value) if value.is_number() => cut(value.as_f64()?),
            other => parse(other.as_str()?.trim()),
        }
    }

    /// Text as it is, and anything else as its JSON.
    #[inline]
    pub(super) fn text(&self) -> Cow<'_, str> {
        self.as_str().map_or_else(|| self.to_json().into(), Cow::Borrowed)
    }

    #[cold]
    pub(super) fn to_json(&self) -> String {
        match self {
            Self::Text(text) => Value::from(*text).to_string(),
            Self::Integer(integer) => integer.to_string(),
            Self::Other(value) => value.to_string(),
        }
    }
}

impl<'de> Deserialize<'de> for Scalar<'de> {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ScalarVisitor)
    }
}

struct ScalarVisitor;

#[cold]
fn other<'a, E>(value: impl Into<Value>) -> Result<Scalar<'a>, E> {
    Ok(Scalar::Other(Box::new(value.into())))
}

impl<'de> Visitor<'de> for ScalarVisitor {
    type Value = Scalar<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    #[inline]
    fn visit_borrowed_str<E: Error>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Scalar::Text(text))
    }

    #[inline]
    fn visit_i64<E: Error>(self, integer: i64) -> Result<Self::Value, E> {
        Ok(Scalar::Integer(integer))
    }

    #[inline]
    fn visit_u64<E: Error>(self, integer: u64) -> Result<Self::Value, E> {
        integer.try_into().map(Scalar::Integer).or_else(|_| other(integer))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        other(text)
    }

    fn visit_f64<E: Error>(self, float: f64) -> Result<Self::Value, E> {
        other(float)
    }

    fn visit_bool<E: Error>(self, flag: bool) -> Result<Self::Value, E> {
        other(flag)
    }

    fn visit_unit<E: Error>(self) -> Result<Self::Value, E> {
        other(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
        other(Value::deserialize(SeqAccessDeserializer::new(list))?)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        other(Value::deserialize(MapAccessDeserializer::new(map))?)
    }
}

//! The timed events of one trace, borrowed from its text.

use std::fmt;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::scalar::Scalar;

/// An entry of `traceEvents` that counts. Times are in microseconds.
#[derive(Clone, Copy, Debug)]
pub struct RawEvent<'a> {
    /// Never empty.
    pub name: &'a str,
    /// Empty if there is none.
    pub detail: &'a str,
    /// Its `ts`.
    pub start: i64,
    /// Its `ts` and `dur`, added.
    pub end: i64,
    /// Its `pid` and `tid`.
    pub thread: (i64, i64),
}

/// Gives `sink` each event that counts, and returns the first input file. An error, the sink's too,
/// has the line and column.
pub fn read_trace(
    text: &str,
    mut sink: impl FnMut(RawEvent<'_>) -> Result<(), String>,
) -> Result<Option<String>, String> {
    if text.trim_ascii().is_empty() {
        return Err("the file is empty".to_owned());
    }
    let mut json = serde_json::Deserializer::from_str(text);
    let input = json.deserialize_any(File(&mut sink)).and_then(|input| json.end().map(|()| input));
    input.map_err(|error| {
        // The cause may quote the file at any length.
        let (line, column) = (error.line(), error.column());
        let (place, message) = (format!(" at line {line} column {column}"), error.to_string());
        format!("{:.300}{place}", message.strip_suffix(&place).unwrap_or(&message))
    })
}

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "camelCase")]
enum FileKey {
    TraceEvents,
    OtherData,
    #[serde(other)]
    Other,
}

struct File<'s, S>(&'s mut S);

impl<'de, S: FnMut(RawEvent<'_>) -> Result<(), String>> Visitor<'de> for File<'_, S> {
    type Value = Option<String>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a Chrome trace: an object or a list of events")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, events: A) -> Result<Self::Value, A::Error> {
        Events(self.0).visit_seq(events).map(|()| None)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let (mut input, mut has_events) = (None, false);
        while let Some(key) = map.next_key()? {
            match key {
                FileKey::TraceEvents if has_events => {
                    return Err(Error::duplicate_field("traceEvents"));
                }
                FileKey::TraceEvents => {
                    has_events = true;
                    map.next_value_seed(Events(&mut *self.0))?;
                }
                FileKey::OtherData => {
                    let data: Value = map.next_value()?;
                    input = data["inputFiles"][0].as_str().map(str::to_owned);
                }
                FileKey::Other => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        Ok(input)
    }
}

struct Events<'s, S>(&'s mut S);

impl<'de, S: FnMut(RawEvent<'_>) -> Result<(), String>> DeserializeSeed<'de> for Events<'_, S> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de, S: FnMut(RawEvent<'_>) -> Result<(), String>> Visitor<'de> for Events<'_, S> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of events")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut events: A) -> Result<(), A::Error> {
        while events.next_element_seed(Entry(&mut *self.0))?.is_some() {}
        Ok(())
    }
}

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "lowercase")]
enum Key {
    Args,
    Detail,
    Dur,
    Name,
    Ph,
    Pid,
    Tid,
    Ts,
    #[serde(other)]
    Other,
}

struct Entry<'s, S>(&'s mut S);

impl<'de, S: FnMut(RawEvent<'_>) -> Result<(), String>> DeserializeSeed<'de> for Entry<'_, S> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de, S: FnMut(RawEvent<'_>) -> Result<(), String>> Visitor<'de> for Entry<'_, S> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an event")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let (mut name, mut detail, mut ts, mut dur) = (None, None, None, None);
        let (mut pid, mut tid, mut is_complete) = (Scalar::Integer(0), Scalar::Integer(0), true);
        while let Some(key) = map.next_key()? {
            match key {
                Key::Args => detail = map.next_value_seed(Args)?,
                Key::Dur => dur = Some(map.next_value()?),
                Key::Name => name = Some(map.next_value::<Scalar<'_>>()?),
                Key::Ph => {
                    let phase: Scalar<'_> = map.next_value()?;
                    is_complete = phase.as_str() == Some("X") || phase.is_null();
                }
                Key::Pid => pid = map.next_value()?,
                Key::Tid => tid = map.next_value()?,
                Key::Ts => ts = Some(map.next_value()?),
                Key::Detail | Key::Other => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        let name = name.as_ref().filter(|name| !name.is_null()).map(Scalar::text);
        let name = name.filter(|name| is_complete && !name.is_empty());
        let (Some(name), Some(ts), Some(dur)) = (name, ts, dur) else { return Ok(()) };
        let detail = detail.as_ref().filter(|detail| !detail.is_blank()).map(Scalar::text);
        let start = integer("ts", ts)?;
        let event = RawEvent {
            name: &name,
            detail: detail.as_deref().unwrap_or(""),
            start,
            end: start + integer("dur", dur)?,
            thread: (integer("pid", pid)?, integer("tid", tid)?),
        };
        (self.0)(event).map_err(Error::custom)
    }
}

#[inline]
fn integer<E: Error>(key: &str, value: Scalar<'_>) -> Result<i64, E> {
    value.as_integer().ok_or_else(|| not_a_number(key, &value))
}

#[cold]
fn not_a_number<E: Error>(key: &str, value: &Scalar<'_>) -> E {
    E::custom(format_args!("`{key}` must be a number below 2^61, not {},", value.to_json()))
}

/// The `detail` of `args`. Arguments that are no object have none.
struct Args;

impl<'de> DeserializeSeed<'de> for Args {
    type Value = Option<Scalar<'de>>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! without_detail {
    ($($method:ident($($value:ty)?)),*) => {
        $(fn $method<E: Error>(self $(, _: $value)?) -> Result<Self::Value, E> {
            Ok(None)
        })*
    };
}

impl<'de> Visitor<'de> for Args {
    type Value = Option<Scalar<'de>>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("arguments")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut detail = None;
        while let Some(key) = map.next_key()? {
            match key {
                Key::Detail => detail = Some(map.next_value()?),
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        Ok(detail)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
        IgnoredAny.visit_seq(list).map(|_| None)
    }

    without_detail!(
        visit_unit(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str)
    );
}

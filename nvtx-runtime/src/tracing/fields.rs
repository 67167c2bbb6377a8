//! The values that a span or an event was given.

use std::fmt::{self, Write};

use nvtx_protocol::Payload;
use tracing_core::field::{Field, Visit};

use crate::fields::{Field as _, Value};

enum Recorded {
    Number(Payload),
    Bool(bool),
    Text(String),
}

/// The values are kept apart, since one may hold any of the characters that join them.
pub(super) struct Fields {
    values: Vec<(&'static str, Recorded)>,
    payload_field: Option<&'static str>,
    pub(super) payload: Option<Payload>,
}

impl Fields {
    pub(super) fn new(payload_field: Option<&'static str>) -> Self {
        Self { values: Vec::new(), payload_field, payload: None }
    }

    pub(super) fn take(&mut self, name: &str) -> Option<String> {
        let index = self.values.iter().position(|(field, _)| *field == name)?;
        Some(self.values.remove(index).1.to_string())
    }

    pub(super) fn add(&mut self, late: Self) {
        // The payload's field may change from a number to text, or back.
        if let Some(field) = late.payload_field.filter(|&field| late.has(field)) {
            self.payload = late.payload;
            self.take(field);
        }
        late.values.into_iter().for_each(|(field, value)| self.set(field, value));
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&'static str, Value<'_>)> + Clone {
        self.values.iter().map(|(name, recorded)| {
            let value = match recorded {
                Recorded::Number(number) => Value::Number(*number),
                Recorded::Bool(flag) => Value::Bool(*flag),
                Recorded::Text(text) => Value::Text(text),
            };
            (*name, value)
        })
    }

    fn has(&self, name: &str) -> bool {
        self.payload.is_some() && self.payload_field == Some(name)
            || self.values.iter().any(|(field, _)| *field == name)
    }

    fn set(&mut self, name: &'static str, value: Recorded) {
        match self.values.iter_mut().find(|(field, _)| *field == name) {
            Some((_, old)) => *old = value,
            None => self.values.push((name, value)),
        }
    }

    fn number(&mut self, field: &Field, payload: Payload, value: Value<'_>) {
        match value {
            _ if self.payload_field == Some(field.name()) => self.payload = Some(payload),
            Value::Bool(flag) => self.set(field.name(), Recorded::Bool(flag)),
            Value::Display(wide) => self.set(field.name(), Recorded::Text(wide.to_string())),
            _ => self.set(field.name(), Recorded::Number(payload)),
        }
    }
}

impl fmt::Display for Recorded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Bool(flag) => flag.fmt(f),
            Self::Text(text) => f.write_str(text),
        }
    }
}

impl fmt::Display for Fields {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (name, value)) in self.values.iter().enumerate() {
            write!(f, "{}{name}={value}", if index == 0 { '{' } else { ',' })?;
        }
        if self.values.is_empty() { Ok(()) } else { f.write_char('}') }
    }
}

macro_rules! record_numbers {
    ($($method:ident: $type:ty),*) => {$(
        fn $method(&mut self, field: &Field, value: $type) {
            self.number(field, value.into(), value.value());
        }
    )*};
}

impl Visit for Fields {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        let mut text = String::new();
        // Unlike `format!`, this does not panic when a `Debug` fails.
        let _ = write!(text, "{value:?}");
        self.set(field.name(), Recorded::Text(text));
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.set(field.name(), Recorded::Text(value.to_owned()));
    }

    record_numbers! {
        record_u64: u64, record_i64: i64, record_u128: u128, record_i128: i128, record_f64: f64,
        record_bool: bool
    }
}

//! A span's fields, and the name that they give its range.

use std::fmt::{self, Write};

use nvtx_protocol::Payload;
use tracing_core::field::{Field, Visit};

use crate::registry::{Event, LiveDomain, Message};
use crate::text::Text;

/// The values are kept apart, since one may hold any of the characters that join them.
pub(super) struct Fields {
    values: Vec<(&'static str, String)>,
    payload_field: Option<&'static str>,
    payload: Option<Payload>,
}

impl Fields {
    pub(super) fn new(payload_field: Option<&'static str>) -> Self {
        Self { values: Vec::new(), payload_field, payload: None }
    }

    pub(super) fn take(&mut self, name: &str) -> Option<String> {
        let index = self.values.iter().position(|(field, _)| *field == name)?;
        Some(self.values.remove(index).1)
    }

    fn has(&self, name: &str) -> bool {
        self.payload.is_some() && self.payload_field == Some(name)
            || self.values.iter().any(|(field, _)| *field == name)
    }

    fn set(&mut self, name: &'static str, value: String) {
        match self.values.iter_mut().find(|(field, _)| *field == name) {
            Some((_, old)) => *old = value,
            None => self.values.push((name, value)),
        }
    }

    fn number(&mut self, field: &Field, value: impl Into<Payload> + fmt::Debug) {
        if self.payload_field == Some(field.name()) {
            self.payload = Some(value.into());
        } else {
            self.record_debug(field, &value);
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
            self.number(field, value);
        }
    )*};
}

impl Visit for Fields {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        let mut text = String::new();
        // Unlike `format!`, this does not panic when a `Debug` fails.
        let _ = write!(text, "{value:?}");
        self.set(field.name(), text);
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.set(field.name(), value.to_owned());
    }

    record_numbers! {
        record_u64: u64, record_i64: i64, record_u128: u128, record_i128: i128, record_f64: f64,
        record_bool: bool
    }
}

/// What the layer keeps with a span that it shows.
pub(super) struct Shown {
    pub(super) domain: &'static LiveDomain,
    fields: Fields,
    label: Text,
}

impl Shown {
    pub(super) fn new(domain: &'static LiveDomain, name: &str, fields: Fields) -> Self {
        Self { domain, label: Text::formatted(format_args!("{name}{fields}")), fields }
    }

    pub(super) fn add(&mut self, name: &str, late: Fields) {
        // The payload's field may change from a number to text, or back.
        if let Some(field) = late.payload_field.filter(|&field| late.has(field)) {
            self.fields.payload = late.payload;
            self.fields.take(field);
        }
        late.values.into_iter().for_each(|(field, value)| self.fields.set(field, value));
        self.label = Text::formatted(format_args!("{name}{}", self.fields));
    }

    pub(super) fn event(&self) -> Event<'_> {
        let message = Message::Inline(&self.label);
        Event { message, category: 0, rgb: None, payload: self.fields.payload }
    }
}

//! What the layer keeps with a span that it shows, and sends for it.

use std::ptr;

use tracing_core::Metadata;

use super::fields::Fields;
use crate::cold::{self, Exclusive};
use crate::fields::{Key, Shape, Subject, Title, Values};
use crate::range::{Details, Style};
use crate::registry::{LiveDomain, Message};
use crate::set::Set;
use crate::stack::{Hold, Pushed};
use crate::text::Text;

pub(super) struct Shown {
    style: Style<'static>,
    metadata: &'static Metadata<'static>,
    name: Option<String>,
    fields: Fields,
    label: Text,
}

impl Shown {
    /// `name` takes the place of the callsite's.
    pub(super) fn new(
        domain: &'static LiveDomain,
        metadata: &'static Metadata<'static>,
        name: Option<String>,
        fields: Fields,
    ) -> Option<Self> {
        let mut style = Style::shown(domain);
        // Nsight shows the payload as it does for a span without fields.
        (style.shape, style.keeps_payload) = (Some(shape_of(metadata)?), true);
        let mut shown = Self { style, metadata, name, fields, label: Text::empty() };
        shown.relabel();
        Some(shown)
    }

    pub(super) fn add(&mut self, late: Fields) {
        self.fields.add(late);
        self.relabel();
    }

    fn relabel(&mut self) {
        let name = self.name.as_deref().unwrap_or(self.metadata.name());
        self.label = Text::formatted(format_args!("{name}{}", self.fields));
    }

    /// Opens a range, which has a key if the span has fields that could be recorded in it.
    pub(super) fn push(&self) -> (Option<Pushed>, Option<Key>) {
        let key = if self.metadata.fields().is_empty() { None } else { Key::next() };
        (self.send(|style, details| style.push(Details { key, ..details }, Hold::Guard)), key)
    }

    pub(super) fn mark(&self) {
        self.send(|style, details| style.mark(details));
    }

    fn send<T>(&self, send: impl FnOnce(&Style<'_>, Details<'_>) -> Option<T>) -> Option<T> {
        let mut style: Style<'_> = self.style;
        style.name = Message::Inline(&self.label);
        if self.metadata.fields().is_empty() {
            return send(&style, Details::default());
        }
        style.gather(|values| fill(values, &self.fields), |details| send(&style, details))
    }
}

/// Gives an open range the fields that were recorded in it.
pub(super) fn record(key: Key, late: &Fields) {
    let fields: Vec<_> = late.iter().map(|(name, value)| (field_name(name), value)).collect();
    if let Some(mut values) = Values::of(Title::None, &fields) {
        values.payload = late.payload;
        Subject::Keyed(key).give(&mut values);
    }
}

/// A span with more fields than a shape has slots shows the rest only in its name.
fn fill(values: &mut Values, fields: &Fields) {
    values.payload = fields.payload;
    for (name, value) in fields.iter() {
        if let Some(slot) = values.slot_named(field_name(name)) {
            values.set(slot, value);
        }
    }
}

/// A reader would take a field named `payload` for the range's own.
fn field_name(name: &str) -> &str {
    if name == "payload" { "payload_" } else { name }
}

fn shape_of(metadata: &'static Metadata<'static>) -> Option<&'static Shape> {
    static SHAPES: Set<(&Metadata<'_>, &Shape)> = Set::new();
    let hash = (ptr::from_ref(metadata).addr() / align_of::<Metadata<'_>>()) as u32;
    let find =
        || SHAPES.find(hash, |(known, _)| ptr::eq(*known, metadata)).map(|&(_, shape)| shape);
    find().or_else(|| {
        let names: Vec<_> =
            metadata.fields().iter().map(|field| field_name(field.name())).collect();
        let title = Title::Span(metadata.name(), metadata.file().zip(metadata.line()));
        let shape = Shape::of(title, names.iter().copied())?;
        cold::once(find, |only: &Exclusive| SHAPES.insert(only, hash, (metadata, shape)).1)
    })
}

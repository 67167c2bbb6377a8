//! The values of one event, gathered before it is sent, so that a `Display` which panics or emits
//! events of its own finds nothing half done.

use std::fmt::{Arguments, Debug, Display};
use std::mem::MaybeUninit;
use std::ops::Range;

use nvtx_protocol::Payload;
use nvtx_protocol::ext::payload::Data;

use super::schema::SLOT_BYTES;
use super::shape::{Kind, Kinds, Shape, Title};
use super::value::{Field, Value};
use crate::registry::LiveDomain;
use crate::text::Text;

/// A payload, an interpolated name and fields. A template's variables take the first slots.
#[derive(Clone, Debug)]
pub struct Values {
    shape: &'static Shape,
    pub(crate) payload: Option<Payload>,
    kinds: Kinds,
    /// A number's bits, or where a string is in `strings`. Written wherever `kinds` has a kind.
    slots: [MaybeUninit<u64>; Kinds::SLOTS],
    /// Where each of the first `part_count` variables is in `name`.
    parts: [MaybeUninit<[u16; 2]>; Shape::MAX_FIELDS],
    part_count: usize,
    name: Option<Text>,
    strings: Text,
    has_extras: bool,
    /// Whether a task's text was gone by the time that it was needed.
    pub(crate) is_incomplete: bool,
}

/// Where the list of an event's payloads is put together.
type Room = [MaybeUninit<Data>; Kinds::SLOTS];

impl Values {
    pub(crate) const ROOM: Room = [const { MaybeUninit::uninit() }; Kinds::SLOTS];

    #[inline(always)]
    pub(crate) fn new(shape: &'static Shape) -> Self {
        Self {
            shape,
            payload: None,
            kinds: Kinds::default(),
            slots: [const { MaybeUninit::uninit() }; Kinds::SLOTS],
            parts: [const { MaybeUninit::uninit() }; Shape::MAX_FIELDS],
            part_count: 0,
            name: None,
            strings: Text::empty(),
            has_extras: false,
            is_incomplete: false,
        }
    }

    /// The first [`Shape::MAX_FIELDS`] of fields whose names are known only at run time.
    pub(crate) fn of(title: Title<'_>, fields: &[(&str, Value<'_>)]) -> Option<Self> {
        let mut values = Self::new(Shape::of(title, fields.iter().map(|&(name, _)| name))?);
        for (slot, &(_, value)) in (0..Shape::MAX_FIELDS).zip(fields) {
            values.set(slot, value);
        }
        Some(values)
    }

    /// Sets the payload.
    #[inline(always)]
    pub fn payload(&mut self, payload: Option<Payload>) {
        self.payload = payload;
    }

    /// Sets a field.
    #[inline(always)]
    pub fn field(&mut self, slot: usize, field: &(impl Field + ?Sized)) {
        self.set(slot, field.value());
    }

    /// Sets a field to what `Display` writes.
    #[inline]
    pub fn display(&mut self, slot: usize, field: &(impl Display + ?Sized)) {
        self.set_formatted(slot, format_args!("{field}"));
    }

    /// Sets a field to what `Debug` writes.
    #[inline]
    pub fn debug(&mut self, slot: usize, field: &(impl Debug + ?Sized)) {
        self.set_formatted(slot, format_args!("{field:?}"));
    }

    /// Adds literal text to the name.
    pub fn literal(&mut self, text: &str) {
        self.name.get_or_insert_with(Text::empty).push(text);
    }

    /// Adds the template's next variable to the name, and makes it a field.
    pub fn variable(&mut self, formatted: Arguments<'_>) {
        let name = self.name.get_or_insert_with(Text::empty);
        let start = name.len();
        name.push_formatted(formatted);
        let slot = self.part_count;
        self.parts[slot].write([start as u16, name.len() as u16]);
        self.part_count += 1;

        let text = &name.as_str()[start..];
        let (kind, bits) = typed(text).unwrap_or_else(|| {
            let start = self.strings.len();
            self.strings.push(text);
            (Kind::Text, end_string(&mut self.strings, start))
        });
        self.set_raw(slot, kind, bits);
    }

    /// Adds `placeholder` to the name, for a variable whose value is gone.
    pub(crate) fn missing_variable(&mut self, placeholder: &str) {
        self.variable(format_args!("{placeholder}"));
        self.kinds.set(self.part_count - 1, Kind::Absent);
        self.is_incomplete = true;
    }

    #[cfg(feature = "tracing")]
    pub(crate) fn slot_named(&self, name: &str) -> Option<usize> {
        self.shape.names.iter().position(|known| **known == *name)
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, slot: usize, value: Value<'_>) {
        match value {
            Value::None => self.kinds.set(slot, Kind::Absent),
            Value::Number(number) => {
                let (payload_type, bits) = number.to_raw();
                self.set_raw(slot, Kind::from_number(payload_type), bits);
            }
            Value::Bool(flag) => self.set_raw(slot, Kind::Bool, flag.into()),
            Value::Text(text) => self.set_text(slot, text),
            Value::Display(text) => self.display(slot, text),
        }
    }

    #[inline(always)]
    fn set_raw(&mut self, slot: usize, kind: Kind, bits: u64) {
        self.slots[slot].write(bits);
        self.kinds.set(slot, kind);
    }

    fn set_text(&mut self, slot: usize, text: &str) {
        let start = self.strings.len();
        self.strings.push(text);
        let bits = end_string(&mut self.strings, start);
        self.set_raw(slot, Kind::Text, bits);
    }

    fn set_formatted(&mut self, slot: usize, arguments: Arguments<'_>) {
        let start = self.strings.len();
        self.strings.push_formatted(arguments);
        let bits = end_string(&mut self.strings, start);
        self.set_raw(slot, Kind::Text, bits);
    }

    /// Fills the slots after the fields.
    fn set_extras(&mut self, payload: Option<Payload>, link: Option<(Kind, u64)>) {
        self.has_extras = true;
        let next = self.shape.names.len();
        self.set(next, payload.map_or(Value::None, Value::Number));
        self.kinds.set(next + 1, Kind::Absent);
        if let Some((kind, bits)) = link {
            self.set_raw(next + usize::from(payload.is_some()), kind, bits);
        }
    }

    /// The interpolated name, if there is one.
    #[inline]
    pub(crate) fn name(&self) -> Option<&Text> {
        self.name.as_ref()
    }

    pub(crate) fn field_count(&self) -> usize {
        self.shape.names.len()
    }

    /// What a slot was given: for a template's variable, its text.
    pub(crate) fn get(&self, slot: usize) -> Value<'_> {
        if let Some(name) = self.name.as_ref().filter(|_| slot < self.part_count) {
            // SAFETY: that many parts are written.
            let [start, end] = unsafe { self.parts[slot].assume_init() };
            return Value::Text(&name.as_str()[start.into()..end.into()]);
        }
        let kind = self.kinds.get(slot);
        if kind == Kind::Absent {
            return Value::None;
        }
        // SAFETY: a slot that has a kind is written.
        let bits = unsafe { self.slots[slot].assume_init() };
        match kind {
            Kind::Bool => Value::Bool(bits != 0),
            Kind::Text => Value::Text(&self.strings.as_str()[string_place(bits)]),
            _ => Payload::from_raw(kind as u8, bits).map_or(Value::None, Value::Number),
        }
    }

    /// The payloads for an event in `domain`, with a `payload` and a `link` after the fields; none if the
    /// tool takes none. They point into `self`, which must stay as it is until they are sent.
    #[inline(always)]
    pub(crate) fn encode<'a>(
        &mut self,
        domain: &'static LiveDomain,
        payload: Option<Payload>,
        link: Option<(Kind, u64)>,
        room: &'a mut Room,
    ) -> &'a [Data] {
        if self.has_extras || payload.is_some() || link.is_some() {
            self.set_extras(payload, link);
        }
        let runs = self.shape.runs(domain, &self.kinds);
        for (run, data) in runs.iter().zip(&mut *room) {
            let slots = &self.slots[usize::from(run.first)..];
            let (bytes, size) = if run.numbers == 0 {
                // SAFETY: the run is for these kinds, and a slot that has a kind is written.
                let place = string_place(unsafe { slots[0].assume_init() });
                let with_nul = &self.strings.with_nul()[place.start..=place.end];
                (with_nul.as_ptr().cast(), with_nul.len())
            } else {
                (slots.as_ptr().cast(), SLOT_BYTES * usize::from(run.numbers))
            };
            data.write(Data { schema_id: run.schema, size, bytes });
        }
        // SAFETY: there are no more runs than slots, and one item is written for each.
        unsafe { std::slice::from_raw_parts(room.as_ptr().cast(), runs.len()) }
    }
}

/// Ends the string that began at `start`, and gives its place as a slot holds it.
fn end_string(strings: &mut Text, start: usize) -> u64 {
    let end = strings.len();
    strings.begin_next();
    (start as u64) << 32 | end as u64
}

fn string_place(bits: u64) -> Range<usize> {
    (bits >> 32) as usize..bits as u32 as usize
}

/// The integer or `bool` that prints as `text`. A template's variable is known only by its text,
/// since asking for its type would get in the way of inference.
fn typed(text: &str) -> Option<(Kind, u64)> {
    match text.as_bytes() {
        b"true" => Some((Kind::Bool, 1)),
        b"false" => Some((Kind::Bool, 0)),
        b"0" | [b'1'..=b'9', ..] => Some((Kind::U64, text.parse().ok()?)),
        [b'-', b'1'..=b'9', ..] => Some((Kind::I64, text.parse::<i64>().ok()?.cast_unsigned())),
        _ => None,
    }
}

//! What many spans have in common.

use nvtx_protocol::Payload;

use super::id::{Id, ids};
use crate::event::{Color, Value};
use crate::symbols::{Symbol, Symbols};

ids!(SiteId => SiteRow, SchemaId => Schema);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    #[default]
    PushPop,
    StartEnd,
    Mark,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct SiteRow {
    pub domain: Symbol,
    pub name: Symbol,
    pub category: u32,
    pub color: Option<Color>,
    pub payload_type: u8,
    pub shape: Shape,
    pub file: Symbol,
    pub line: u32,
    pub schema: Option<SchemaId>,
    /// Whether its spans have their payloads and fields among the timeline's values.
    pub has_fields: bool,
    /// Whether one of those fields is a CPU time.
    pub has_cpu: bool,
    /// Whether each is one poll of an async range.
    pub is_poll: bool,
    /// Whether each is a run or poll of a task; and then whether it is not its first, and whether its
    /// payload is only its call's index.
    pub is_task: bool,
    pub is_later_poll: bool,
    pub has_default_payload: bool,
    /// Whether each is right inside a task that a filter hid.
    pub in_hidden_task: bool,
    /// Whether each ends only because its process did.
    pub is_cut_short: bool,
    /// Whether each is in other parts of the trace too.
    pub has_seam: bool,
}

/// What a site says beyond NVTX's attributes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Schema {
    pub template: Symbol,
    /// Each field's name and type.
    pub fields: Vec<(Symbol, u8)>,
}

/// A name with a value, or with none if the field is removed.
pub(crate) type Field = (Symbol, Option<Value<Symbol>>);

/// The same field, with its texts moved `from` one table `to` another.
pub(crate) fn translate((name, value): Field, from: &Symbols, to: &mut Symbols) -> Field {
    (to.adopt(name, from), value.map(|value| value.map(|&text| to.adopt(text, from))))
}

/// The other types are NVTX's for numbers.
const BOOL: u8 = 0xFE;
const TEXT: u8 = 0xFF;

/// A value's type, and the word that holds it.
pub(crate) fn encode(value: Value<Symbol>) -> (u8, u64) {
    match value {
        Value::Number(number) => number.to_raw(),
        Value::Bool(flag) => (BOOL, flag.into()),
        Value::Text(text) => (TEXT, text.to_word()),
    }
}

impl Schema {
    /// The fields of a span whose values begin `words`.
    pub(crate) fn decode<'a>(
        &'a self,
        words: &'a [u64],
    ) -> impl Iterator<Item = (Symbol, Value<Symbol>)> + Clone + 'a {
        self.fields.iter().zip(words).map(|(&(name, kind), &word)| {
            let other = if kind == BOOL {
                Value::Bool(word != 0)
            } else {
                Value::Text(Symbol::from_word(word))
            };
            (name, Payload::from_raw(kind, word).map_or(other, Value::Number))
        })
    }
}

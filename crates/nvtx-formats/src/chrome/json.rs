//! JSON values that are kept as text until they are needed, since writers differ in their types.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// The text of a value. It is empty for one that is absent or `null`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Json<'a>(&'a str);

impl<'a> Json<'a> {
    /// As the file spells it.
    #[must_use]
    pub fn spelling(self) -> &'a str {
        self.0
    }

    /// `None` if it is absent.
    #[must_use]
    pub fn given(self) -> Option<Self> {
        (!self.0.is_empty()).then_some(self)
    }

    /// A string's content, or any other value's JSON.
    #[must_use]
    #[inline]
    pub fn text(self) -> Cow<'a, str> {
        match self.0.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            None => self.0.into(),
            Some(plain) if !plain.contains('\\') => plain.into(),
            Some(escaped) => {
                let decoded = serde_json::Deserializer::from_str(self.0).deserialize_bytes(Lossy);
                decoded.map_or(escaped.into(), Cow::Owned)
            }
        }
    }

    /// Calls `each` with an object's keys and values. Anything else has none.
    #[inline]
    pub fn for_each_member(self, each: impl FnMut(Cow<'a, str>, Self)) {
        if self.0.starts_with('{') {
            // It was parsed once before.
            let _ = serde_json::Deserializer::from_str(self.0).deserialize_map(Members(each));
        }
    }

    /// An object's last value of this key.
    #[must_use]
    #[inline]
    pub fn member(self, wanted: &str) -> Self {
        let mut found = Self::default();
        self.for_each_member(|key, value| found = if key == wanted { value } else { found });
        found
    }
}

/// Gives each member of an object to a function.
pub(super) struct Members<F>(pub F);

impl<'a, F: FnMut(Cow<'a, str>, Json<'a>)> Visitor<'a> for Members<F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    #[inline]
    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<(), A::Error> {
        #[derive(serde::Deserialize)]
        struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

        while let Some((Key(key), value)) = map.next_entry()? {
            self.0(key, value);
        }
        Ok(())
    }
}

impl<'a> Deserialize<'a> for Json<'a> {
    #[inline]
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        let text = <&RawValue>::deserialize(deserializer)?.get();
        Ok(Self(if text == "null" { "" } else { text }))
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

/// Makes JSON of what Python, `printf` and loops that append commas write in its place: `NaN`
/// becomes a string, `Infinity` a number too large for a float, and a last comma goes.
pub(super) fn repair(mut text: &str) -> String {
    let mut json = String::with_capacity(text.len());
    while let Some(first) = text.chars().next() {
        let length = match first {
            '"' => string_length(text),
            _ => text
                .find(|next: char| !next.is_ascii_alphabetic() && next != '-')
                .unwrap_or(text.len()),
        };
        let (token, rest) = text.split_at(length.max(first.len_utf8()));
        json += match token {
            "NaN" | "nan" | "-nan" => "\"NaN\"",
            "Infinity" | "inf" => "1e999",
            "-Infinity" | "-inf" => "-1e999",
            "," if rest.trim_ascii_start().starts_with(['}', ']']) => "",
            other => other,
        };
        text = rest;
    }
    json
}

/// The length, with its quotes, of the string that `text` begins with.
fn string_length(text: &str) -> usize {
    let mut escaped = true;
    let closing = text.bytes().position(|byte| {
        let closes = !escaped && byte == b'"';
        escaped = !escaped && byte == b'\\';
        closes
    });
    closing.map_or(text.len(), |closing| closing + 1)
}

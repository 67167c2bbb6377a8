//! Writes a JSON object field by field.

use std::io::{self, Write};

use nvtx_model::acts_on_terminal;
use serde::Serialize;

/// An object that is being appended to a buffer, up to [`close`](Self::close).
pub(super) struct Object<'a> {
    out: &'a mut Vec<u8>,
    is_empty: bool,
}

impl<'a> Object<'a> {
    pub(super) fn open(out: &'a mut Vec<u8>) -> Self {
        out.push(b'{');
        Self { out, is_empty: true }
    }

    /// Writes the key, and leaves the value to the caller.
    pub(super) fn key(&mut self, key: &str) -> &mut Vec<u8> {
        if !std::mem::take(&mut self.is_empty) {
            self.out.push(b',');
        }
        self.out.push(b'"');
        self.out.extend_from_slice(key.as_bytes());
        self.out.extend_from_slice(b"\":");
        self.out
    }

    /// The same for a key that may need escapes.
    pub(super) fn text_key(&mut self, key: &str) -> io::Result<&mut Vec<u8>> {
        if !std::mem::take(&mut self.is_empty) {
            self.out.push(b',');
        }
        write_inert_json(&mut *self.out, key)?;
        self.out.push(b':');
        Ok(self.out)
    }

    pub(super) fn field(&mut self, key: &str, value: impl Serialize) -> io::Result<&mut Self> {
        write_inert_json(self.key(key), value)?;
        Ok(self)
    }

    /// Leaves the field out if it is empty, 0 or false.
    pub(super) fn optional<T>(&mut self, key: &str, value: T) -> io::Result<&mut Self>
    where
        T: Serialize + Default + PartialEq,
    {
        if value == T::default() { Ok(self) } else { self.field(key, value) }
    }

    pub(super) fn close(&mut self) {
        self.out.push(b'}');
    }
}

/// Writes JSON, and also escapes the control characters that it allows, since it may be printed.
pub fn write_inert_json(out: impl Write, value: impl Serialize) -> io::Result<()> {
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, Inert))?)
}

struct Inert;

impl serde_json::ser::Formatter for Inert {
    fn write_string_fragment<W>(&mut self, out: &mut W, text: &str) -> io::Result<()>
    where
        W: ?Sized + Write,
    {
        if text.bytes().all(|byte| byte < 0x7F) {
            return out.write_all(text.as_bytes());
        }
        text.chars().try_for_each(|character| match acts_on_terminal(character) {
            true => write!(out, "\\u{:04x}", u32::from(character)),
            false => write!(out, "{character}"),
        })
    }
}

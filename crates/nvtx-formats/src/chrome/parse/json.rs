//! Splits an object into its members, each of which stays text until it is needed.
//!
//! Traces are seldom quite JSON. Python writes `NaN`, `printf` writes `inf` and unescaped paths, and
//! loops leave a last comma. So only the punctuation is checked here.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserializer, Visitor};

/// Arrays and objects within each other.
const MAX_DEPTH: u32 = 128;

/// The text of a value. It is empty for one that is absent or `null`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Json<'a>(pub(super) &'a str);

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

    /// Whether it is this string, spelled without escapes.
    #[must_use]
    #[inline]
    pub fn is(self, text: &str) -> bool {
        matches!(self.0.as_bytes(), [b'"', inner @ .., b'"'] if inner == text.as_bytes())
    }

    /// A string's content, or any other value's JSON.
    #[must_use]
    #[inline]
    pub fn text(self) -> Cow<'a, str> {
        match self.0.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            None => self.0.into(),
            Some(plain) if memchr::memchr(b'\\', plain.as_bytes()).is_none() => plain.into(),
            Some(escaped) => {
                let decoded = serde_json::Deserializer::from_str(self.0).deserialize_bytes(Lossy);
                decoded.map_or(escaped.into(), Cow::Owned)
            }
        }
    }

    /// Calls `each` with an object's keys and values. Anything else has none.
    #[inline]
    pub fn for_each_member(self, each: impl FnMut(Self, Self)) {
        // It was checked as part of what it is in.
        let _ = split_object(self.0, each);
    }

    /// An object's last value of this key.
    #[must_use]
    #[inline]
    pub fn member(self, wanted: &str) -> Self {
        let mut found = Self::default();
        self.for_each_member(|key, value| found = if key.is(wanted) { value } else { found });
        found
    }
}

/// Calls `each` with the keys and values of the object that `text` begins with, and returns its
/// length, or what is wrong with it.
#[inline]
pub(super) fn split_object<'a>(
    text: &'a str,
    mut each: impl FnMut(Json<'a>, Json<'a>),
) -> Result<usize, &'static str> {
    if !text.starts_with('{') {
        return Err("not an object");
    }
    let mut cursor = Cursor { text, at: 0 };
    cursor.list(b'}', |cursor| {
        let (key, value) = cursor.member(1)?;
        each(key, if value.0 == "null" { Json::default() } else { value });
        Ok(())
    })?;
    Ok(cursor.at)
}

struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Cursor<'a> {
    /// Moves to the next byte that is not white space.
    #[inline]
    fn peek(&mut self) -> Result<u8, &'static str> {
        loop {
            match *self.text.as_bytes().get(self.at).ok_or("the event is not closed")? {
                ..=b' ' => self.at += 1,
                byte => return Ok(byte),
            }
        }
    }

    /// From an opening bracket to past `close`.
    #[inline]
    fn list(
        &mut self,
        close: u8,
        mut item: impl FnMut(&mut Self) -> Result<(), &'static str>,
    ) -> Result<(), &'static str> {
        self.at += 1;
        while self.peek()? != close {
            item(self)?;
            match self.peek()? {
                b',' => self.at += 1,
                next if next == close => break,
                _ => return Err("expected `,` or a closing bracket"),
            }
        }
        self.at += 1;
        Ok(())
    }

    #[inline(always)]
    fn member(&mut self, depth: u32) -> Result<(Json<'a>, Json<'a>), &'static str> {
        if self.peek()? != b'"' {
            return Err("expected a key in double quotes");
        }
        let key = self.value(depth)?;
        if self.peek()? != b':' {
            return Err("expected `:`");
        }
        self.at += 1;
        Ok((key, self.value(depth)?))
    }

    #[inline(always)]
    fn value(&mut self, depth: u32) -> Result<Json<'a>, &'static str> {
        let first = self.peek()?;
        let start = self.at;
        match first {
            b'"' => self.string()?,
            b'{' | b'[' => self.nested(first, depth + 1)?,
            _ => {
                while let Some(b'+' | b'-'..=b'9' | b'A'..=b'Z' | b'a'..=b'z') =
                    self.text.as_bytes().get(self.at)
                {
                    self.at += 1;
                }
            }
        }
        if self.at == start {
            Err("expected a value")
        } else {
            Ok(Json(&self.text[start..self.at]))
        }
    }

    fn nested(&mut self, open: u8, depth: u32) -> Result<(), &'static str> {
        match open {
            _ if depth > MAX_DEPTH => Err("nested deeper than the limit of 128"),
            b'{' => self.list(b'}', |cursor| cursor.member(depth).map(drop)),
            _ => self.list(b']', |cursor| cursor.value(depth).map(drop)),
        }
    }

    #[inline(always)]
    fn string(&mut self) -> Result<(), &'static str> {
        /// Most strings end sooner than a search is set up.
        const SHORT: usize = 8;
        self.at += 1;
        loop {
            let rest = self.text.as_bytes().get(self.at..).unwrap_or_default();
            let near = rest.iter().take(SHORT).position(|byte| matches!(byte, b'"' | b'\\'));
            let found = near.or_else(|| memchr::memchr2(b'"', b'\\', rest));
            let found = found.ok_or("a string is not closed")?;
            self.at += found + 1;
            if rest[found] == b'"' {
                return Ok(());
            }
            self.at += 1;
        }
    }
}

/// Takes a string as bytes, since as text half a surrogate pair is an error.
struct Lossy;

impl Visitor<'_> for Lossy {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        Ok(String::from_utf8_lossy(bytes).into_owned())
    }
}

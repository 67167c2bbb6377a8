//! What a range or mark of the plain API carries.

use nvtx_protocol::Payload;

use crate::color::Color;
use crate::fields::Value;
use crate::filter::Level;

/// A name, and what else a range or mark carries. A string converts into one.
///
/// ```
/// use nvtx_runtime::{Attributes, Color, Domain};
///
/// Domain::GLOBAL.mark(Attributes::new("flush").payload(4096).color(Color::Rgb(0x3366CC)));
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "give it to `Domain::push`, `start` or `mark`"]
pub struct Attributes<'a> {
    pub(crate) name: &'a str,
    pub(crate) payload: Option<Payload>,
    pub(crate) fields: &'a [(&'static str, Value<'a>)],
    pub(crate) color: Option<Color>,
    pub(crate) category: Option<&'a str>,
    pub(crate) level: Level,
}

impl<'a> Attributes<'a> {
    /// A name at level `Info`, and nothing else.
    #[inline]
    pub const fn new(name: &'a str) -> Self {
        Self { name, payload: None, fields: &[], color: None, category: None, level: Level::Info }
    }

    /// Attaches a number.
    #[inline]
    pub fn payload(self, payload: impl Into<Payload>) -> Self {
        Self { payload: Some(payload.into()), ..self }
    }

    /// Attaches named values.
    ///
    /// ```
    /// use nvtx_runtime::{Attributes, Domain};
    ///
    /// let fields = [("file", "a.bin".into()), ("offset", 4096.into()), ("cached", false.into())];
    /// let _read = Domain::GLOBAL.push(Attributes::new("read").fields(&fields));
    /// ```
    #[inline]
    pub const fn fields(self, fields: &'a [(&'static str, Value<'a>)]) -> Self {
        Self { fields, ..self }
    }

    /// Sets the colour.
    #[inline]
    pub const fn color(self, color: Color) -> Self {
        Self { color: Some(color), ..self }
    }

    /// Sets the category, which Nsight can group and filter by within a domain.
    #[inline]
    pub const fn category(self, category: &'a str) -> Self {
        Self { category: Some(category), ..self }
    }

    /// Sets the level that `NVTX_FILTER` selects by.
    #[inline]
    pub const fn level(self, level: Level) -> Self {
        Self { level, ..self }
    }
}

impl<'a> From<&'a str> for Attributes<'a> {
    #[inline]
    fn from(name: &'a str) -> Self {
        Self::new(name)
    }
}

impl<'a> From<&'a String> for Attributes<'a> {
    #[inline]
    fn from(name: &'a String) -> Self {
        Self::new(name)
    }
}

//! The value of a field.

use std::cmp::Ordering;
use std::fmt;

use nvtx_protocol::Payload;

/// The value of a field. `S` is its text: `&str` or `String`.
///
/// It prints as it would in Rust, and compares with numbers, `bool` and `&str`: `value == 4096`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value<S> {
    /// An integer or a float.
    Number(Payload),
    /// `true` or `false`.
    Bool(bool),
    /// Text, also that of a `%` or `?` field.
    Text(S),
}

impl<S> Value<S> {
    /// The same with its text converted.
    pub fn map<'a, T>(&'a self, text: impl FnOnce(&'a S) -> T) -> Value<T> {
        match *self {
            Self::Number(number) => Value::Number(number),
            Self::Bool(flag) => Value::Bool(flag),
            Self::Text(ref own) => Value::Text(text(own)),
        }
    }

    /// The number, if it is one.
    pub fn as_number(&self) -> Option<Payload> {
        if let Self::Number(number) = *self { Some(number) } else { None }
    }

    /// The number, if it is an integer and not negative.
    pub fn as_u64(&self) -> Option<u64> {
        self.as_number()?.as_u64()
    }

    /// The number, if it is an integer that fits.
    pub fn as_i64(&self) -> Option<i64> {
        self.as_number()?.as_i64()
    }

    /// The number, rounded if it is an integer beyond 2^53.
    pub fn as_f64(&self) -> Option<f64> {
        self.as_number().map(Payload::as_f64)
    }

    /// The `bool`, if it is one.
    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(flag) = *self { Some(flag) } else { None }
    }
}

impl<'a> Value<&'a str> {
    /// The text, if it is text.
    #[must_use]
    pub fn as_str(&self) -> Option<&'a str> {
        if let Self::Text(text) = *self { Some(text) } else { None }
    }

    /// How it compares with `other`. Numbers go by value, whatever their types; a number, a `bool`
    /// and a text have no order among them, and nor has NaN.
    #[must_use]
    pub fn compare(&self, other: Value<&str>) -> Option<Ordering> {
        match (*self, other) {
            (Self::Number(a), Value::Number(b)) => match (a.as_integer(), b.as_integer(), a, b) {
                (Some(a), Some(b), ..) => Some(a.cmp(&b)),
                // 0.1 is meant to equal the `f32` that was written as 0.1.
                (None, None, Payload::F32(_), _) | (None, None, _, Payload::F32(_)) => {
                    (a.as_f64() as f32).partial_cmp(&(b.as_f64() as f32))
                }
                _ => a.as_f64().partial_cmp(&b.as_f64()),
            },
            (Self::Bool(a), Value::Bool(b)) => Some(a.cmp(&b)),
            (Self::Text(a), Value::Text(b)) => Some(a.cmp(b)),
            _ => None,
        }
    }
}

/// For sorting: numbers by value, then `bool`s, then texts.
impl<S: Ord> Ord for Value<S> {
    fn cmp(&self, other: &Self) -> Ordering {
        let rank = |value: &Self| (value.as_number().is_none(), value.as_bool().is_none());
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => {
                a.as_f64().total_cmp(&b.as_f64()).then(a.to_raw().cmp(&b.to_raw()))
            }
            (Self::Bool(a), Self::Bool(b)) => a.cmp(b),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            _ => rank(self).cmp(&rank(other)),
        }
    }
}

impl<S: Ord> PartialOrd for Value<S> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<S: fmt::Display> fmt::Display for Value<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Bool(flag) => flag.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

macro_rules! conversions {
    ($($variant:ident: $($source:ty),+;)+) => {$($(
        impl<'a> From<$source> for Value<&'a str> {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }

        impl<'a> PartialEq<$source> for Value<&'a str> {
            fn eq(&self, other: &$source) -> bool {
                self.compare((*other).into()) == Some(Ordering::Equal)
            }
        }
    )+)+};
}

conversions! {
    Number: u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f32, f64, Payload;
    Bool: bool;
    Text: &'a str;
}

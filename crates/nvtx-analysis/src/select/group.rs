//! Splits rows by the value of a field.

use std::fmt;

use nvtx_model::{Payload, Value};

use super::fields::Item;

/// The field that splits rows.
#[derive(Clone, Copy, Debug)]
pub struct Grouping<'a> {
    /// Its name.
    pub field: &'a str,
    /// Whether its numbers go into buckets between powers of two.
    pub in_buckets: bool,
}

impl Grouping<'_> {
    /// What the items of one group have in common: a value, or the end of a bucket that is nearer to 0.
    pub(crate) fn value<'t>(self, item: Item<'t>) -> Option<Value<&'t str>> {
        Some(match item.field(self.field)? {
            Value::Number(number) if self.in_buckets => match power_of_two(number) {
                0.0 => Value::from(0u64),
                power => Value::from(power),
            },
            // 5 is one group, whatever the types that held it.
            Value::Number(number) => {
                let signed = number.as_i64().map_or(number, Payload::I64);
                Value::Number(number.as_u64().map_or(signed, Payload::U64))
            }
            other => other,
        })
    }

    pub(crate) fn group(self, value: Value<&str>) -> Group {
        let is_bucket = self.in_buckets && value.as_f64().is_some_and(f64::is_normal);
        Group { field: self.field.into(), value: value.map(|&text| text.into()), is_bucket }
    }
}

/// The number, cut toward 0 to a power of two.
fn power_of_two(number: Payload) -> f64 {
    const MANTISSA: u64 = (1 << 52) - 1;
    match (number.as_integer(), number.as_f64()) {
        (Some(0), _) => 0.0,
        // Making it a float first could round it up into the next bucket.
        (Some(whole), _) => (whole.signum() << whole.unsigned_abs().ilog2()) as f64,
        (None, float) if float.is_nan() => f64::NAN,
        (None, float) => f64::from_bits(float.to_bits() & !MANTISSA),
    }
}

/// A value of the field that splits rows. It prints as that, or as a bucket such as `[4096, 8192)`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Group {
    pub(super) field: Box<str>,
    value: Value<Box<str>>,
    is_bucket: bool,
}

impl Group {
    /// The value, unless it is a bucket.
    pub fn value(&self) -> Option<Value<&str>> {
        (!self.is_bucket).then(|| self.value.map(|text| &**text))
    }
}

impl fmt::Display for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.value.as_f64().filter(|_| self.is_bucket) {
            Some(near) if near > 0.0 => write!(f, "[{near}, {})", 2.0 * near),
            Some(near) => write!(f, "({}, {near}]", 2.0 * near),
            None => self.value.fmt(f),
        }
    }
}

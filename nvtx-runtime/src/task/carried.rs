//! A value that a closure takes from where it is wrapped to where it runs. A closure that owned a
//! string would not be `Copy`, so it carries a short text itself, and the address of a long one.

use std::num::NonZeroUsize;

use nvtx_protocol::Payload;

use super::ring::{self, Receipt};
use crate::fields::{Value, Values};
use crate::token::TwoWords;

const SHORT_BYTES: usize = 15;

// The tags. Below them are the two that a token keeps for itself, and NVTX's payload types.
const NUMBER: u8 = 1;
const BOOL: u8 = 8;
const LONG_TEXT: u8 = 9;
/// Plus the length.
const SHORT_TEXT: u8 = 16;

/// A tag, then what it announces.
#[derive(Clone, Copy, Debug)]
pub struct Carried([u8; 1 + SHORT_BYTES]);

impl Carried {
    #[cold]
    pub(super) fn new(values: &Values, slot: usize) -> Option<Self> {
        let tagged = |tag: u8, rest: u128| Some(Self((rest << 8 | u128::from(tag)).to_le_bytes()));
        match values.get(slot) {
            Value::Number(number) => {
                let (payload_type, bits) = number.to_raw();
                tagged(NUMBER + payload_type, bits.into())
            }
            Value::Bool(flag) => tagged(BOOL, flag.into()),
            Value::Text(text) if text.len() <= SHORT_BYTES => {
                let mut bytes = [0; 16];
                bytes[..text.len()].copy_from_slice(text.as_bytes());
                tagged(SHORT_TEXT + text.len() as u8, u128::from_le_bytes(bytes))
            }
            Value::Text(text) => tagged(LONG_TEXT, ring::keep(text).to_bits()),
            Value::None | Value::Display(_) => None,
        }
    }

    /// Whether any of these values is too long to be carried in the closure itself.
    pub(super) fn may_lose(values: &Values) -> bool {
        (0..values.field_count())
            .any(|slot| matches!(values.get(slot), Value::Text(text) if text.len() > SHORT_BYTES))
    }

    /// Gives `take` the value. `None` if it is gone.
    fn with_value(self, take: impl FnOnce(Value<'_>)) -> Option<()> {
        let rest = u128::from_le_bytes(self.0) >> 8;
        match self.0[0] {
            BOOL => take(Value::Bool(rest != 0)),
            LONG_TEXT => take(Value::Text(&ring::recall(Receipt::from_bits(rest))?)),
            tag @ SHORT_TEXT.. => {
                take(Value::Text(
                    str::from_utf8(self.0[1..].get(..usize::from(tag - SHORT_TEXT))?).ok()?,
                ));
            }
            tag => take(Value::Number(Payload::from_raw(tag - NUMBER, rest as u64)?)),
        }
        Some(())
    }
}

impl Values {
    /// Sets a field to what a closure carried.
    pub fn carried_field(&mut self, slot: usize, carried: Option<Carried>) {
        if let Some(carried) = carried {
            self.is_incomplete |= carried.with_value(|value| self.set(slot, value)).is_none();
        }
    }

    /// Adds the template's next variable as a closure carried it, or else its `placeholder`.
    pub fn carried_variable(&mut self, placeholder: &str, carried: Option<Carried>) {
        let add = |value: Value<'_>| {
            if let Value::Text(text) = value {
                self.variable(format_args!("{text}"));
            }
        };
        if carried.and_then(|carried| carried.with_value(add)).is_none() {
            self.missing_variable(placeholder);
        }
    }
}

impl TwoWords for Carried {
    #[inline]
    fn into_words(self) -> (NonZeroUsize, usize) {
        let bits = u128::from_le_bytes(self.0);
        (NonZeroUsize::new(bits as usize).unwrap_or(NonZeroUsize::MIN), (bits >> 64) as usize)
    }

    #[inline]
    unsafe fn from_words(first: NonZeroUsize, second: usize) -> Self {
        Self((first.get() as u128 | (second as u128) << 64).to_le_bytes())
    }
}

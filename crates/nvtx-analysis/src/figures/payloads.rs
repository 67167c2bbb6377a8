//! Sums of payloads.

use nvtx_model::Payload;

/// A sum that stays exact for as long as all its terms are integers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PayloadSum {
    /// Every payload was an integer.
    Integer(i128),
    /// At least one was a float.
    Float(f64),
}

impl From<Payload> for PayloadSum {
    fn from(payload: Payload) -> Self {
        payload.as_integer().map_or(Self::Float(payload.as_f64()), Self::Integer)
    }
}

impl PayloadSum {
    pub(crate) fn as_f64(self) -> f64 {
        match self {
            Self::Integer(sum) => sum as f64,
            Self::Float(sum) => sum,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PayloadTally {
    integers: i128,
    floats: f64,
    has_float: bool,
    has_any: bool,
}

impl PayloadTally {
    #[inline]
    pub(crate) fn add(&mut self, payload: Payload) {
        match payload.as_integer() {
            Some(integer) => self.integers += integer,
            None => (self.floats, self.has_float) = (self.floats + payload.as_f64(), true),
        }
        self.has_any = true;
    }

    pub(crate) fn merge(&mut self, other: Self) {
        (self.integers, self.floats) = (self.integers + other.integers, self.floats + other.floats);
        self.has_float |= other.has_float;
        self.has_any |= other.has_any;
    }

    pub(crate) fn finish(self) -> Option<PayloadSum> {
        self.has_any.then_some(if self.has_float {
            PayloadSum::Float(self.integers as f64 + self.floats)
        } else {
            PayloadSum::Integer(self.integers)
        })
    }
}

//! Sums of payloads.

use crate::Range;

/// A sum that stays exact for as long as all its terms are integers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PayloadSum {
    /// Every payload was an integer.
    Integer(i128),
    /// At least one was a float.
    Float(f64),
}

impl PayloadSum {
    pub(super) fn as_f64(self) -> f64 {
        match self {
            Self::Integer(sum) => sum as f64,
            Self::Float(sum) => sum,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct PayloadTally {
    integers: i128,
    floats: f64,
    has_float: bool,
    /// A task's payload is its call's index unless the user gave one, and indices have no sum.
    has_quantity: bool,
}

impl PayloadTally {
    #[inline]
    pub(super) fn add(&mut self, range: Range<'_>) {
        let Some(payload) = range.payload() else { return };
        let integer = payload.as_integer();
        match integer {
            Some(integer) => self.integers += integer,
            None => (self.floats, self.has_float) = (self.floats + payload.as_f64(), true),
        }
        self.has_quantity = self.has_quantity
            || range.task().is_none_or(|task| task.default_payload() != Some(payload));
    }

    pub(super) fn finish(self) -> Option<PayloadSum> {
        self.has_quantity.then_some(if self.has_float {
            PayloadSum::Float(self.integers as f64 + self.floats)
        } else {
            PayloadSum::Integer(self.integers)
        })
    }
}

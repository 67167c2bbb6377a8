use core::fmt;
use core::hash::{Hash, Hasher};

/// The number attached to a range or mark, in one of NVTX's six types.
///
/// Every integer, float and `bool` converts into it. Two payloads are equal if their types and
/// bits are, so a NaN equals itself.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Payload {
    /// From `u64` and `usize`, and from `u128`, which saturates.
    U64(u64),
    /// From `i64` and `isize`, and from `i128`, which saturates.
    I64(i64),
    /// From `f64`.
    F64(f64),
    /// From `u32`, `u16`, `u8` and `bool`.
    U32(u32),
    /// From `i32`, `i16` and `i8`.
    I32(i32),
    /// From `f32`.
    F32(f32),
}

impl Payload {
    /// The value, if it is an integer and not negative.
    #[must_use]
    pub fn as_u64(self) -> Option<u64> {
        self.as_integer()?.try_into().ok()
    }

    /// The value, if it is an integer that fits.
    #[must_use]
    pub fn as_i64(self) -> Option<i64> {
        self.as_integer()?.try_into().ok()
    }

    /// The value, rounded if it is an integer beyond 2^53.
    #[must_use]
    pub fn as_f64(self) -> f64 {
        match self {
            Self::U64(value) => value as f64,
            Self::I64(value) => value as f64,
            Self::F64(value) => value,
            Self::U32(value) => value.into(),
            Self::I32(value) => value.into(),
            Self::F32(value) => value.into(),
        }
    }

    /// The value, if it is an integer.
    #[doc(hidden)]
    pub fn as_integer(self) -> Option<i128> {
        match self {
            Self::U64(value) => Some(value.into()),
            Self::I64(value) => Some(value.into()),
            Self::U32(value) => Some(value.into()),
            Self::I32(value) => Some(value.into()),
            Self::F64(_) | Self::F32(_) => None,
        }
    }

    /// NVTX's `payloadType`, and the value's bits. The 32-bit types use the low half.
    #[doc(hidden)]
    #[inline]
    pub fn to_raw(self) -> (u8, u64) {
        match self {
            Self::U64(value) => (1, value),
            Self::I64(value) => (2, value.cast_unsigned()),
            Self::F64(value) => (3, value.to_bits()),
            Self::U32(value) => (4, value.into()),
            Self::I32(value) => (5, value.cast_unsigned().into()),
            Self::F32(value) => (6, value.to_bits().into()),
        }
    }

    /// The inverse of [`Self::to_raw`]; `None` for a type that is no number.
    #[doc(hidden)]
    #[inline]
    pub fn from_raw(payload_type: u8, bits: u64) -> Option<Self> {
        Some(match payload_type {
            1 => Self::U64(bits),
            2 => Self::I64(bits.cast_signed()),
            3 => Self::F64(f64::from_bits(bits)),
            4 => Self::U32(bits as u32),
            5 => Self::I32(bits as i32),
            6 => Self::F32(f32::from_bits(bits as u32)),
            _ => return None,
        })
    }
}

impl PartialEq for Payload {
    fn eq(&self, other: &Self) -> bool {
        self.to_raw() == other.to_raw()
    }
}

impl Eq for Payload {}

impl Hash for Payload {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.to_raw().hash(state);
    }
}

impl fmt::Display for Payload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::U64(value) => value.fmt(f),
            Self::I64(value) => value.fmt(f),
            Self::U32(value) => value.fmt(f),
            Self::I32(value) => value.fmt(f),
            // `Debug` keeps the point in 1.0 and uses an exponent for 1e300.
            Self::F64(value) => fmt::Debug::fmt(value, f),
            Self::F32(value) => fmt::Debug::fmt(value, f),
        }
    }
}

macro_rules! conversions {
    ($($($source:ty),+ => |$value:ident| $payload:expr;)+) => {$($(
        impl From<$source> for Payload {
            #[inline]
            fn from($value: $source) -> Self {
                $payload
            }
        }

        impl From<&$source> for Payload {
            #[inline]
            fn from(value: &$source) -> Self {
                Self::from(*value)
            }
        }
    )+)+};
}

conversions! {
    u64 => |value| Self::U64(value);
    i64 => |value| Self::I64(value);
    f64 => |value| Self::F64(value);
    f32 => |value| Self::F32(value);
    u32 => |value| Self::U32(value);
    i32 => |value| Self::I32(value);
    u16, u8, bool => |value| Self::U32(value.into());
    i16, i8 => |value| Self::I32(value.into());
    usize, u128 => |value| Self::U64(value.try_into().unwrap_or(u64::MAX));
    isize, i128 => |value| {
        Self::I64(value.try_into().unwrap_or(if value < 0 { i64::MIN } else { i64::MAX }))
    };
}

#[cfg(test)]
mod tests {
    use super::Payload;

    #[test]
    fn every_type_survives_its_raw_form() {
        let payloads: [Payload; 6] = [
            u64::MAX.into(),
            i64::MIN.into(),
            f64::NAN.into(),
            u32::MAX.into(),
            (-7).into(),
            0.1f32.into(),
        ];
        for (payload, expected_type) in payloads.into_iter().zip(1..) {
            let (payload_type, bits) = payload.to_raw();
            assert_eq!(payload_type, expected_type);
            assert_eq!(Payload::from_raw(payload_type, bits), Some(payload));
        }
    }

    #[test]
    fn wide_integers_saturate() {
        assert_eq!(Payload::from(u128::MAX), Payload::U64(u64::MAX));
        assert_eq!(Payload::from(i128::MIN), Payload::I64(i64::MIN));
        assert_eq!(Payload::from(i128::MAX), Payload::I64(i64::MAX));
    }
}

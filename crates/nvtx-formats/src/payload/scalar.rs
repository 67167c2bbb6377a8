//! Reads one number, enum or string from exactly its bytes.

use std::fmt::{self, Write};

use nvtx_model::Value;
use nvtx_protocol::ext::entry::{is_signed, types};

use super::problem::Problem;
use super::schema::{Enum, Variant};

/// Up to 16 little-endian bytes.
#[inline]
pub(super) fn unsigned(bytes: &[u8]) -> u128 {
    match bytes.try_into() {
        Ok(word) => u64::from_le_bytes(word).into(),
        Err(_) => bytes.iter().rev().fold(0, |value, &byte| value << 8 | u128::from(byte)),
    }
}

fn signed(bytes: &[u8]) -> i128 {
    let unused = 128 - 8 * bytes.len().clamp(1, 16);
    (unsigned(bytes) << unused).cast_signed() >> unused
}

pub(super) fn is_integer(type_id: u64) -> bool {
    use types::*;
    matches!(type_id, CHAR..=U64 | SIZE | BYTE | I128 | U128 | UNION_SELECTOR)
}

/// Whether an array of the type is text.
pub(super) fn is_character(type_id: u64) -> bool {
    matches!(type_id, types::CHAR | types::WCHAR..=types::CHAR32)
}

/// A value of a predefined type. One that no number holds exactly is written to `text`.
#[inline]
pub(super) fn read<'t>(type_id: u64, bytes: &[u8], text: &'t mut String) -> Value<&'t str> {
    let bits = unsigned(bytes);
    Value::Number(match type_id {
        types::FLOAT | types::F32 | types::TF32 => f32::from_bits(bits as u32).into(),
        types::DOUBLE | types::F64 => f64::from_bits(bits as u64).into(),
        types::BF16 => f32::from_bits((bits as u32) << 16).into(),
        types::F16 => (ieee(bits, 5, 10) as f32).into(),
        // x87's 80 bits are an IEEE number but for a leading 1 that is stored.
        types::LONG_DOUBLE if cfg!(target_arch = "x86_64") => {
            ieee((bits >> 64 & 0xFFFF) << 63 | bits & (u64::MAX >> 1) as u128, 15, 63).into()
        }
        types::LONG_DOUBLE | types::F128 => ieee(bits, 15, 112).into(),
        types::ADDRESS => return written(text, format_args!("{bits:#x}")),
        _ if is_signed(type_id) => match (bytes.len(), signed(bytes)) {
            (..=4, value) => (value as i32).into(),
            (_, value) if i64::try_from(value).is_ok() => value.into(),
            (_, value) => return written(text, value),
        },
        _ if bytes.len() <= 4 => (bits as u32).into(),
        _ if u64::try_from(bits).is_ok() => bits.into(),
        _ => return written(text, bits),
    })
}

fn written(text: &mut String, value: impl fmt::Display) -> Value<&str> {
    text.clear();
    let _ = write!(text, "{value}");
    Value::Text(text)
}

/// The nearest `f64` to a binary float with fields of these widths.
fn ieee(bits: u128, exponent_bits: u32, fraction_bits: u32) -> f64 {
    let (top, one) = ((1 << exponent_bits) - 1, 1 << fraction_bits);
    let (exponent, fraction) = ((bits >> fraction_bits) as i32 & top, bits & (one - 1));
    // In two steps, since the power alone may be out of range where the product is not.
    let scaled = |digits: u128, power: i32| {
        digits as f64 / one as f64 * 2f64.powi(power / 2) * 2f64.powi(power - power / 2)
    };
    let magnitude = match exponent {
        0 => scaled(fraction, 1 - top / 2),
        _ if exponent < top => scaled(one | fraction, exponent - top / 2),
        _ if fraction == 0 => f64::INFINITY,
        _ => f64::NAN,
    };
    if bits >> (exponent_bits + fraction_bits) & 1 == 1 { -magnitude } else { magnitude }
}

/// The code units up to the first zero.
pub(super) fn string<'t>(unit: usize, bytes: &[u8], text: &'t mut String) -> &'t str {
    let units = bytes.chunks_exact(unit).map(|unit| unsigned(unit) as u32).take_while(|&u| u != 0);
    let replaced = |character: Option<char>| character.unwrap_or(char::REPLACEMENT_CHARACTER);
    text.clear();
    match unit {
        1 => text.push_str(&String::from_utf8_lossy(&bytes[..units.count()])),
        2 => text.extend(char::decode_utf16(units.map(|u| u as u16)).map(|c| replaced(c.ok()))),
        _ => text.extend(units.map(|unit| replaced(char::from_u32(unit)))),
    }
    text
}

/// Two digits a byte, in the bytes' order.
pub(super) fn hex<'t>(bytes: &[u8], text: &'t mut String) -> &'t str {
    text.clear();
    for byte in bytes {
        let _ = write!(text, "{byte:02x}");
    }
    text
}

/// An enum that is ready to be read.
#[derive(Debug)]
pub(super) struct Names {
    pub(super) size: usize,
    /// In order of value, each cut to the enum's size.
    variants: Vec<Variant>,
    is_bool: bool,
}

impl Names {
    pub(super) fn new(Enum { size, mut variants, .. }: Enum) -> Result<Self, Problem> {
        if !matches!(size, 1 | 2 | 4 | 8) {
            return Err(Problem::EnumSize(size));
        }
        // C widens a negative value to 64 bits.
        variants.iter_mut().for_each(|variant| variant.value &= u64::MAX >> (64 - 8 * size));
        variants.sort_by_key(|variant| variant.value);
        let pairs = variants.iter().map(|variant| (&*variant.name, variant.value));
        let is_bool = pairs.eq([("false", 0), ("true", 1)]);
        Ok(Self { size: size as usize, variants, is_bool })
    }

    /// The value's name, or its flags' names joined by `|`, or else the number.
    pub(super) fn read<'t>(&'t self, bytes: &[u8], text: &'t mut String) -> Value<&'t str> {
        let value = unsigned(bytes) as u64;
        if self.is_bool {
            return Value::Bool(value != 0);
        }
        let first = self.variants.partition_point(|variant| variant.value < value);
        if let Some(variant) = self.variants.get(first).filter(|variant| variant.value == value) {
            return Value::Text(&variant.name);
        }
        text.clear();
        let mut rest = value;
        for flag in self.variants.iter().filter(|variant| variant.is_flag) {
            if value & flag.value == flag.value && rest & flag.value != 0 {
                rest &= !flag.value;
                text.extend([&flag.name, "|"]);
            }
        }
        if text.is_empty() {
            return Value::Number(value.into());
        } else if rest == 0 {
            text.pop();
        } else {
            let _ = write!(text, "{rest:#x}");
        }
        Value::Text(text)
    }
}

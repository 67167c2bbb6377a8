//! Payloads and colours in JSON, exactly. JSON has no number for an infinity or a NaN, so those
//! are strings.

use std::io::{self, Write};

use nvtx_model::Color;
use nvtx_protocol::Payload;

/// The names of NVTX's payload types, which count from 1.
const TYPES: [&str; 6] = ["u64", "i64", "f64", "u32", "i32", "f32"];
/// The NaNs that are written as `"NaN"`. Any other is written as its bits.
const PLAIN_NANS: [Payload; 2] =
    [Payload::F64(f64::from_bits(0x7FF8 << 48)), Payload::F32(f32::from_bits(0x7FC0 << 16))];

pub(super) fn type_name(payload: Payload) -> &'static str {
    TYPES[usize::from(payload.to_raw().0) - 1]
}

pub(super) fn write_payload(out: &mut impl Write, payload: Payload) -> io::Result<()> {
    match (payload.as_integer(), payload.as_f64()) {
        (Some(integer), _) => Ok(serde_json::to_writer(out, &integer)?),
        (_, value) if value.is_finite() => write!(out, "{payload}"),
        (_, value) if value.is_infinite() => write!(out, "\"{value}\""),
        _ if PLAIN_NANS.contains(&payload) => out.write_all(b"\"NaN\""),
        _ => write!(out, "\"{:#X}\"", payload.to_raw().1),
    }
}

/// The payload of the named type that `json` spells, as a number or a string.
pub(super) fn parse_payload(type_name: &str, json: &str) -> Option<Payload> {
    let text = json.trim_matches('"');
    Some(match (type_name, text.strip_prefix("0x")) {
        ("u64", None) => Payload::U64(text.parse().ok()?),
        ("i64", None) => Payload::I64(text.parse().ok()?),
        ("u32", None) => Payload::U32(text.parse().ok()?),
        ("i32", None) => Payload::I32(text.parse().ok()?),
        ("f64", None) if text == "NaN" => PLAIN_NANS[0],
        ("f32", None) if text == "NaN" => PLAIN_NANS[1],
        ("f64", None) => Payload::F64(text.parse().ok()?),
        ("f32", None) => Payload::F32(text.parse().ok()?),
        ("f64", Some(bits)) => Payload::F64(f64::from_bits(u64::from_str_radix(bits, 16).ok()?)),
        ("f32", Some(bits)) => Payload::F32(f32::from_bits(u32::from_str_radix(bits, 16).ok()?)),
        _ => return None,
    })
}

pub(super) fn write_color(out: &mut impl Write, color: Color) -> io::Result<()> {
    write!(out, "\"{:#010X}\"", color.argb())
}

/// From `0xAARRGGBB`.
pub(super) fn parse_color(text: &str) -> Option<Color> {
    let digits = text.strip_prefix("0x").filter(|digits| digits.len() == 8)?;
    u32::from_str_radix(digits, 16).ok().map(Color::from_argb)
}

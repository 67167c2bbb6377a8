//! What an entry's `args` and `nvtx` say.

use nvtx_model::Color;
use nvtx_protocol::Payload;
use serde::Deserialize;

use super::json::Json;
use crate::error::json_cause;
use crate::json_values;

/// What our own export adds, so that it reads back exactly. Viewers ignore it.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Extension<'a> {
    pub payload_type: Option<&'a str>,
    pub category: u32,
    pub registered: bool,
    /// How many events of its thread come before it at the same time.
    pub order: u32,
    /// The same for its end.
    pub end_order: u32,
    /// It is written as async, but was pushed.
    pub pushed: bool,
}

impl<'a> Extension<'a> {
    pub(super) fn of(json: Json<'a>) -> Result<Self, String> {
        let parsed = json.given().map(|json| serde_json::from_str(json.spelling())).transpose();
        parsed.map(Option::unwrap_or_default).map_err(|error| json_cause(&error))
    }
}

/// Without a type, it must be a number, and is the first of u64, i64 and f64 that fits.
pub(super) fn payload(json: Json<'_>, type_name: Option<&str>) -> Option<Payload> {
    let json = json.given()?.spelling();
    if type_name.is_none() && json.starts_with('"') {
        return None;
    }
    let mut types = type_name.into_iter().chain(["u64", "i64", "f64"]);
    types.find_map(|type_name| json_values::parse_payload(type_name, json))
}

pub(super) fn color(json: Json<'_>) -> Option<Color> {
    json_values::parse_color(&json.text())
}

//! The timed events of one trace.

use std::io::Read;

use nvtx_formats::Problem;
use nvtx_formats::chrome::{IfInvalid, Json, parse};

/// Times and ids are within this of zero, so that the sum or difference of three is an `i64`.
const LARGEST: i64 = 1 << 61;

/// An entry of `traceEvents` that counts. Times are in microseconds.
#[derive(Clone, Copy, Debug)]
pub struct RawEvent<'a> {
    /// Never empty.
    pub name: &'a str,
    /// Empty if there is none.
    pub detail: &'a str,
    /// Its `ts`.
    pub start: i64,
    /// Its `ts` and `dur`, added.
    pub end: i64,
    /// Its `pid` and `tid`.
    pub thread: (i64, i64),
}

/// Gives `sink` each event that counts, and returns the first input file.
///
/// # Errors
///
/// If the trace is broken or `sink` fails, with the line and column.
pub fn read_trace(
    input: impl Read,
    mut sink: impl FnMut(RawEvent<'_>) -> Result<(), String>,
) -> Result<Option<String>, Problem> {
    let document = parse(input, &["otherData"], IfInvalid::Refuse, |entry| {
        let is_complete = matches!(entry.ph.spelling(), "" | "\"X\"");
        let name = entry.name.text();
        if !is_complete || name.is_empty() || entry.ts.given().and(entry.dur.given()).is_none() {
            return Ok(());
        }
        let detail = entry.args.member("detail");
        let is_blank = matches!(detail.spelling(), "false" | "0" | "0.0" | "[]" | "{}");
        let start = integer("ts", entry.ts)?;
        sink(RawEvent {
            name: &name,
            detail: &if is_blank { "".into() } else { detail.text() },
            start,
            end: start + integer("dur", entry.dur)?,
            thread: (integer("pid", entry.pid)?, integer("tid", entry.tid)?),
        })
    })?;
    if let Some(place) = document.cut {
        return Err(Problem::invalid(format_args!("cut off at {place}")));
    }
    let inputs = document.member("otherData").member("inputFiles").spelling();
    let inputs: serde_json::Value = serde_json::from_str(inputs).unwrap_or_default();
    Ok(inputs[0].as_str().map(str::to_owned))
}

/// A number, or one in a string, cut toward zero; 0 if it is absent.
#[inline]
fn integer(key: &str, json: Json<'_>) -> Result<i64, String> {
    let rare = || match json.given().map(Json::text) {
        None => Some(0),
        Some(text) => text.trim().parse().ok().or_else(|| {
            let float = text.trim().parse::<f64>().ok();
            float.filter(|float| float.is_finite()).map(|float| float as i64)
        }),
    };
    let integer = json.spelling().parse().ok().or_else(rare);
    integer
        .filter(|integer| (-LARGEST..LARGEST).contains(integer))
        .ok_or_else(|| format!("`{key}` must be a number below 2^61, not {}", json.spelling()))
}

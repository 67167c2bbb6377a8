//! One row of `NVTX_EVENTS`.

use std::borrow::Cow;

use nvtx_model::{Color, ThreadId};
use nvtx_protocol::Payload;
use rusqlite::types::ValueRef;

use crate::error::Problem;
use crate::limits::check_name;

/// The columns that every export has.
pub(super) const REQUIRED: [&str; 4] = ["start", "end", "eventType", "globalTid"];
/// Older exports lack some of these.
pub(super) const USUAL: [&str; 3] = ["domainId", "text", "textId"];
/// The columns that are NULL in most rows. The last six are the payload, in the order of its types.
pub(super) const RARE: [&str; 9] = [
    "endGlobalTid",
    "category",
    "color",
    "uint64Value",
    "int64Value",
    "doubleValue",
    "uint32Value",
    "int32Value",
    "floatValue",
];

pub(super) struct Row<'a> {
    pub start: i64,
    pub end: Option<i64>,
    pub event_type: i64,
    pub thread: ThreadId,
    pub domain_id: i64,
    pub text: Cow<'a, str>,
    pub text_id: Option<i64>,
    pub end_thread: ThreadId,
    pub category: u32,
    pub color: Option<Color>,
    pub payload: Option<Payload>,
}

impl<'a> Row<'a> {
    /// `row` has the required, usual and rare columns, in that order.
    pub(super) fn parse(row: &'a rusqlite::Row<'_>) -> Result<Self, Problem> {
        let wrong = |column: usize| {
            let name = REQUIRED.iter().chain(&USUAL).chain(&RARE).nth(column).unwrap_or(&"");
            Problem::invalid(format_args!("`{name}` has a value of the wrong type"))
        };
        let integer = |column| row.get_ref(column)?.as_i64_or_null().map_err(|_| wrong(column));
        let required = |column| integer(column)?.ok_or_else(|| wrong(column));
        let thread = thread_id(integer(3)?.unwrap_or(0));
        let mut payload = None;
        for (column, payload_type) in (10..).zip(1..=6) {
            payload = match (row.get_ref(column)?, payload_type) {
                (ValueRef::Null, _) => continue,
                (ValueRef::Real(value), 3) => Some(Payload::F64(value)),
                (ValueRef::Real(value), 6) => Some(Payload::F32(value as f32)),
                // A u64 is stored as the i64 with the same bits.
                (ValueRef::Integer(bits), 1 | 2 | 4 | 5) => {
                    Payload::from_raw(payload_type, bits.cast_unsigned())
                }
                _ => return Err(wrong(column)),
            };
            break;
        }
        Ok(Self {
            start: required(0)?,
            end: integer(1)?,
            event_type: required(2)?,
            thread,
            domain_id: integer(4)?.unwrap_or(0),
            text: text(row.get_ref(5)?)?,
            text_id: integer(6)?,
            end_thread: integer(7)?.map_or(thread, thread_id),
            category: integer(8)?.unwrap_or(0) as u32,
            color: integer(9)?.map(|argb| Color::from_argb(argb as u32)),
            payload,
        })
    }
}

/// The bits above the process's id are not zero.
pub(super) fn thread_id(global: i64) -> ThreadId {
    const MASK: i64 = (1 << 24) - 1;
    ThreadId { pid: (global >> 24 & MASK) as u32, tid: (global & MASK) as u32 }
}

/// Nsight stores a program's bytes as they are, UTF-8 or not.
pub(super) fn text(value: ValueRef<'_>) -> Result<Cow<'_, str>, Problem> {
    let bytes = value.as_bytes_or_null().map_err(|_| Problem::invalid("a name is not text"))?;
    let bytes = bytes.unwrap_or_default();
    let text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed);
    check_name(&text).map_err(Problem::Invalid)?;
    Ok(text)
}

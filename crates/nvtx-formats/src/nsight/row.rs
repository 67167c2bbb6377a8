//! The rows of `NVTX_EVENTS`.

use std::borrow::Cow;

use nvtx_model::{Color, Payload, ThreadId};

use super::database::{Cell, Database};
use crate::error::Problem;

pub(super) const TABLE: &str = "NVTX_EVENTS";
/// The columns that every export has.
const REQUIRED: [&str; 4] = ["start", "end", "eventType", "globalTid"];
const COLUMNS: [&str; 18] = [
    "rowid",
    "start",
    "end",
    "eventType",
    "globalTid",
    "endGlobalTid",
    "domainId",
    "text",
    "textId",
    "category",
    "color",
    "binaryData",
    "uint64Value",
    "int64Value",
    "doubleValue",
    "uint32Value",
    "int32Value",
    "floatValue",
];

/// Values of `eventType`. The second of a pair is the same, imported from an NVTXT file.
pub(super) mod event_type {
    pub const CATEGORY_NAME: i64 = 33;
    pub const IMPORTED_CATEGORY_NAME: i64 = 64;
    pub const MARK: i64 = 34;
    pub const IMPORTED_MARK: i64 = 65;
    pub const THREAD_NAME: i64 = 39;
    pub const IMPORTED_THREAD_NAME: i64 = 72;
    pub const PUSH_POP: i64 = 59;
    pub const IMPORTED_PUSH_POP: i64 = 70;
    pub const START_END: i64 = 60;
    pub const IMPORTED_START_END: i64 = 71;
    pub const DOMAIN_CREATED: i64 = 75;
    pub const DOMAIN_DESTROYED: i64 = 76;
}

pub(super) struct Row<'a> {
    pub id: i64,
    pub start: i64,
    pub end: Option<i64>,
    pub event_type: i64,
    pub thread: ThreadId,
    pub end_thread: ThreadId,
    pub domain_id: i64,
    pub text: Cow<'a, str>,
    pub text_id: Option<i64>,
    pub category: u32,
    pub color: Option<Color>,
    pub payload: Option<Payload>,
    /// Its typed payloads.
    pub data: &'a [u8],
}

/// Calls `each` for the rows that meet `condition`.
pub(super) fn for_each_row(
    database: &Database,
    condition: &str,
    mut each: impl FnMut(&Row<'_>) -> Result<(), Problem>,
) -> Result<(), Problem> {
    let lacks = |name: &&str| database.has_table(TABLE) && !database.has_column(TABLE, name);
    if let Some(name) = REQUIRED.into_iter().find(lacks) {
        return Err(Problem::invalid(format_args!("{TABLE} has no column `{name}`")));
    }
    database.for_each(TABLE, COLUMNS, condition, |cells| {
        let id = cells[0].required()?;
        let read = Row::parse(id, &cells).and_then(|row| each(&row));
        read.map_err(|problem| Problem::invalid(format_args!("row {id}: {problem}")))
    })
}

impl<'a> Row<'a> {
    #[inline]
    fn parse(id: i64, cells: &[Cell<'a>; COLUMNS.len()]) -> Result<Self, Problem> {
        let [
            _,
            start,
            end,
            kind,
            thread,
            end_thread,
            domain,
            text,
            text_id,
            category,
            color,
            data,
            payloads @ ..,
        ] = *cells;
        let mut payload = None;
        // They are in the order of NVTX's types.
        for (cell, payload_type) in payloads.into_iter().zip(1..) {
            payload = match payload_type {
                3 => cell.real()?.map(Payload::F64),
                6 => cell.real()?.map(|value| Payload::F32(value as f32)),
                _ => cell
                    .integer()?
                    .and_then(|bits| Payload::from_raw(payload_type, bits.cast_unsigned())),
            };
            if payload.is_some() {
                break;
            }
        }
        let thread = thread.thread()?;
        Ok(Self {
            id,
            start: start.required()?,
            end: end.integer()?,
            event_type: kind.required()?,
            thread,
            end_thread: end_thread.integer()?.map_or(Ok(thread), |_| end_thread.thread())?,
            domain_id: domain.integer()?.unwrap_or(0),
            text: text.text()?,
            text_id: text_id.integer()?,
            category: category.bits()? as u32,
            color: color.integer()?.map(|argb| Color::from_argb(argb as u32)),
            payload,
            data: data.bytes()?,
        })
    }
}

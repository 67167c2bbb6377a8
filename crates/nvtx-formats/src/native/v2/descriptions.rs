//! Schemas, enums and counters, as the recorder stores them.

use crate::native::bytes::Cursor;
use crate::payload::{Blob, Counter, Entry, Enum, Schema, Semantics, Variant};

fn text(bytes: &mut Cursor<'_>) -> Option<String> {
    let len = bytes.wide()?.try_into().ok()?;
    bytes.bytes(len).map(|text| String::from_utf8_lossy(text).into_owned())
}

/// A count, and that many items. Memory is taken only for those that are there.
fn list<T>(bytes: &mut Cursor<'_>, item: impl Fn(&mut Cursor<'_>) -> Option<T>) -> Option<Vec<T>> {
    (0..bytes.wide()?).map(|_| item(bytes)).collect()
}

fn semantics(bytes: &mut Cursor<'_>) -> Option<Semantics> {
    Some(Semantics {
        counter_flags: bytes.wide()?,
        scale_numerator: bytes.wide()?,
        scale_denominator: bytes.wide()?,
        clock: bytes.wide()?,
        unit: text(bytes)?,
    })
}

fn entry(bytes: &mut Cursor<'_>) -> Option<Entry> {
    Some(Entry {
        name: text(bytes)?,
        description: text(bytes)?,
        flags: bytes.wide()?,
        type_id: bytes.wide()?,
        detail: bytes.wide()?,
        offset: bytes.wide()?,
        semantics: semantics(bytes)?,
    })
}

pub(super) fn schema(bytes: &mut Cursor<'_>) -> Option<Schema> {
    Some(Schema {
        name: text(bytes)?,
        kind: bytes.wide()?,
        flags: bytes.wide()?,
        static_size: bytes.wide()?,
        pack_align: bytes.wide()?,
        entries: list(bytes, entry)?,
    })
}

pub(super) fn enumeration(bytes: &mut Cursor<'_>) -> Option<Enum> {
    let variant = |bytes: &mut Cursor<'_>| {
        Some(Variant { name: text(bytes)?, value: bytes.wide()?, is_flag: bytes.wide()? != 0 })
    };
    Some(Enum { name: text(bytes)?, size: bytes.wide()?, variants: list(bytes, variant)? })
}

pub(super) fn counter(bytes: &mut Cursor<'_>) -> Option<Counter> {
    let (name, schema_id, _scope) = (text(bytes)?, bytes.wide()?, bytes.wide()?);
    Some(Counter { name, schema_id, semantics: semantics(bytes)? })
}

/// The next of an event's payloads, and whether the recorder could copy it.
#[inline]
pub(super) fn payload<'a>(bytes: &mut Cursor<'a>) -> Option<(Blob<'a>, bool)> {
    let (schema_id, address, size) = (bytes.wide()?, bytes.wide()?, bytes.word()?);
    let is_copied = size != nvtx_protocol::record::NOT_COPIED;
    let bytes = bytes.bytes(if is_copied { size as usize } else { 0 })?;
    Some((Blob { schema_id, address, bytes }, is_copied))
}

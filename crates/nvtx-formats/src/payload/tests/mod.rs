//! Payloads built byte by byte. `tests/c_client` has those of real clients.

mod faults;
mod layouts;
mod timed;

use nvtx_protocol::ext::schema::kind;

use super::{Blob, Decoder, Entry, Schema, Schemas};

/// The id of the schema under test. Those that it uses come after.
const ID: u64 = 1 << 24;

/// Little-endian values, one after another.
macro_rules! bytes {
    ($($value:expr),* $(,)?) => { [$(&$value.to_le_bytes()[..]),*].concat() };
}
use bytes;

fn entry(name: &str, type_id: u64) -> Entry {
    Entry { name: name.into(), type_id, ..Entry::default() }
}

fn flagged(name: &str, type_id: u64, flags: u64, detail: u64) -> Entry {
    Entry { flags, detail, ..entry(name, type_id) }
}

fn schema(entries: impl Into<Vec<Entry>>) -> Schema {
    Schema { name: "s".into(), kind: kind::STATIC, entries: entries.into(), ..Schema::default() }
}

fn dynamic(entries: impl Into<Vec<Entry>>) -> Schema {
    Schema { kind: kind::DYNAMIC, ..schema(entries) }
}

/// Gives them the ids from `ID` on, so each is defined before those that it uses.
fn registry(schemas: impl IntoIterator<Item = Schema>) -> Schemas {
    let mut registry = Schemas::default();
    schemas.into_iter().zip(ID..).for_each(|(schema, id)| registry.define_schema(id, schema));
    registry
}

fn blob(schema_id: u64, bytes: &[u8]) -> Blob<'_> {
    Blob { schema_id, address: 0, bytes }
}

fn strings<'a>(handle: u64) -> Option<&'a str> {
    (handle == 7).then_some("seven")
}

fn fields_of(schemas: &Schemas, blobs: &[Blob<'_>]) -> String {
    let mut decoder = Decoder::default();
    let fields = decoder.fields(schemas, blobs, &strings);
    fields.map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(" ")
}

fn fields(schemas: impl IntoIterator<Item = Schema>, bytes: &[u8]) -> String {
    fields_of(&registry(schemas), &[blob(ID, bytes)])
}

//! The typed payloads of events, which `nsys export --include-blobs true` puts in `binaryData`.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use foldhash::HashMap;
use nvtx_model::{Label, Spans};
use nvtx_protocol::ext::entry;
use nvtx_protocol::ext::schema::flag;

use super::database::Database;
use crate::error::Problem;
use crate::payload::{Blob, Decoder, Entry, Enum, Schema, Schemas, Variant};

/// A domain's id and a schema's.
type Key = (i64, u64);

/// What the export's programs registered.
#[derive(Default)]
pub(super) struct Registry {
    by_domain: HashMap<i64, Schemas>,
    /// For a domain that registered nothing, whose payloads can still be of plain types.
    none: Schemas,
    /// The domains with a schema that is for events, not for counters.
    pub domains_with_fields: Vec<i64>,
    /// All of `StringIds`, once a payload has named a registered string.
    strings: OnceLock<HashMap<u64, String>>,
}

impl Registry {
    pub(super) fn read(database: &Database) -> Result<Self, Problem> {
        let mut entries = Members::default();
        let columns = [
            "domainId",
            "schemaId",
            "idx",
            "name",
            "description",
            "flags",
            "type",
            "arrayOrUnionDetail",
            "offset",
        ];
        database.for_each("NVTX_PAYLOAD_SCHEMA_ENTRIES", columns, "1", |row| {
            let [domain, id, index, name, description, flags, type_id, detail, offset] = row;
            let entry = Entry {
                name: name.text()?.into(),
                description: description.text()?.into(),
                flags: flags.bits()?,
                type_id: type_id.bits()?,
                detail: detail.bits()?,
                offset: offset.bits()?,
                ..Entry::default()
            };
            entries.add((domain.bits()?.cast_signed(), id.bits()?), index.bits()?, entry);
            Ok(())
        })?;
        let mut variants = Members::default();
        let columns = ["domainId", "schemaId", "idx", "name", "value", "isFlag"];
        database.for_each("NVTX_PAYLOAD_ENUM_ENTRIES", columns, "1", |row| {
            let [domain, id, index, name, value, is_flag] = row;
            let variant = Variant {
                name: name.text()?.into(),
                value: value.bits()?,
                is_flag: is_flag.bits()? != 0,
            };
            variants.add((domain.bits()?.cast_signed(), id.bits()?), index.bits()?, variant);
            Ok(())
        })?;

        let mut registry = Self::default();
        let columns = ["domainId", "schemaId", "name", "size"];
        database.for_each("NVTX_PAYLOAD_ENUMS", columns, "1", |[domain, id, name, size]| {
            let key @ (domain, id) = (domain.bits()?.cast_signed(), id.bits()?);
            if let Some(variants) = variants.take(key) {
                let definition = Enum { name: name.text()?.into(), size: size.bits()?, variants };
                registry.by_domain.entry(domain).or_default().define_enum(id, definition);
            }
            Ok(())
        })?;
        let columns = ["domainId", "schemaId", "name", "type", "flags", "payloadSize", "alignTo"];
        database.for_each("NVTX_PAYLOAD_SCHEMAS", columns, "1", |row| {
            let [domain, id, name, kind, flags, size, align] = row;
            let key @ (domain, id) = (domain.bits()?.cast_signed(), id.bits()?);
            let (kind, flags, static_size, pack_align) =
                (kind.bits()?, flags.bits()?, size.bits()?, align.bits()?);
            if flags & flag::ROLE != flag::COUNTER_GROUP
                && !registry.domains_with_fields.ends_with(&[domain])
            {
                registry.domains_with_fields.push(domain);
            }
            if let Some(mut entries) = entries.take(key) {
                // A deferred event's row has its times already, and on the right clock.
                let is_time = |entry: &&mut Entry| {
                    entry.flags & entry::flag::TIMESTAMP != 0 && flags & flag::ROLE != 0
                };
                entries
                    .iter_mut()
                    .filter(is_time)
                    .for_each(|entry| entry.flags |= entry::flag::HIDE);
                let schema = Schema {
                    name: name.text()?.into(),
                    kind,
                    flags,
                    static_size,
                    pack_align,
                    entries,
                };
                registry.by_domain.entry(domain).or_default().define_schema(id, schema);
            }
            Ok(())
        })?;
        Ok(registry)
    }

    /// `label` with the fields that `data` holds.
    pub(super) fn decode(
        &self,
        (label, domain, data): (Label, i64, &[u8]),
        decoder: &mut Decoder,
        database: &Database,
        spans: &mut Spans,
    ) -> Result<Label, Problem> {
        let blobs = blobs(data).ok_or_else(|| Problem::invalid("`binaryData` is damaged"))?;
        let string = |handle| {
            self.strings.get_or_init(|| strings(database)).get(&handle).map(String::as_str)
        };
        let fields =
            decoder.fields(self.by_domain.get(&domain).unwrap_or(&self.none), &blobs, &string);
        let mut intern = |text: &&str| spans.intern(text);
        let fields: Vec<_> =
            fields.map(|(name, value)| (intern(&name), value.map(&mut intern))).collect();
        Ok(spans.with_fields(label, fields))
    }
}

/// The members of each schema or enum. The tables do not say which process registered one, so an id
/// that two gave different members is left undefined, and its payloads are reported as undecoded.
struct Members<T>(HashMap<Key, Option<BTreeMap<u64, T>>>);

impl<T> Default for Members<T> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<T: Clone + PartialEq> Members<T> {
    fn add(&mut self, key: Key, index: u64, member: T) {
        let members = self.0.entry(key).or_insert(Some(BTreeMap::new()));
        members
            .take_if(|members| *members.entry(index).or_insert_with(|| member.clone()) != member);
    }

    fn take(&mut self, key: Key) -> Option<Vec<T>> {
        Some(self.0.remove(&key)??.into_values().collect())
    }
}

/// `data` is a count, that many times a schema's id, a size and an offset, and then the bytes.
fn blobs(data: &[u8]) -> Option<Vec<Blob<'_>>> {
    let mut words = data.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word));
    let blobs = (0..words.next()?).map(|_| {
        let (schema_id, size, offset) = (words.next()?, words.next()?, words.next()?);
        let bytes =
            data.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(size).ok()?)?;
        Some(Blob { schema_id, address: 0, bytes })
    });
    blobs.collect()
}

/// Those that cannot be read are missing, which the decoder reports.
fn strings(database: &Database) -> HashMap<u64, String> {
    let mut strings = HashMap::default();
    // No handle is 0. A text with a zero byte is the environment, which a stray handle must not show.
    let _ = database.for_each("StringIds", ["id", "value"], "id > 0", |[id, value]| {
        if let Some(text) = value.text().ok().filter(|text| !text.contains('\0')) {
            strings.insert(id.bits()?, text.into_owned());
        }
        Ok(())
    });
    strings
}

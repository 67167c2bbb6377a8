//! The samples of NVTX counters, which are among the generic events. Their domains and units are not.

use foldhash::HashMap;
use nvtx_model::{EventKind, Payload, Point, Spans, Symbol};

use super::database::Database;
use crate::error::Problem;

/// The source of generic events that NVTX's counters are.
const SOURCE: &str = "GenericCounters";

/// Adds the samples, and shows `see` where and when each was taken.
pub(super) fn read(
    database: &Database,
    spans: &mut Spans,
    mut see: impl FnMut(Point),
) -> Result<(), Problem> {
    let names = names(database, spans)?;
    if names.is_empty()
        || !["GENERIC_EVENTS", "GENERIC_EVENT_DATA"].iter().all(|table| database.has_table(table))
    {
        return Ok(());
    }
    let query = "SELECT timestamp, globalTid, typeId, fieldIdx, intVal, uintVal, floatVal, doubleVal \
                 FROM GENERIC_EVENT_DATA JOIN GENERIC_EVENTS USING (genericEventId)";
    database.query(
        query,
        "GENERIC_EVENT_DATA",
        |[time, thread, kind, index, signed, unsigned, float, double]| {
            let Some(&name) = names.get(&(kind.bits()?, index.bits()?)) else { return Ok(()) };
            let value = match (signed.integer()?, unsigned.integer()?, float.real()?) {
                (Some(value), ..) => Payload::I64(value),
                (_, Some(bits), _) => Payload::U64(bits.cast_unsigned()),
                (.., Some(value)) => Payload::F32(value as f32),
                // SQLite stores a NaN as NULL.
                _ => Payload::F64(double.real()?.unwrap_or(f64::NAN)),
            };
            let thread = thread.thread()?;
            let (at, none) = (Point::new(thread, time.required()?), Symbol::default());
            see(at);
            spans.other(EventKind::Sample { domain: none, name, unit: none, value }, at);
            Ok(())
        },
    )
}

/// By type and field. A member of a group is named `group.member`.
fn names(database: &Database, spans: &mut Spans) -> Result<HashMap<(u64, u64), Symbol>, Problem> {
    let string = |id: Option<i64>| {
        Ok::<_, Problem>(
            id.map(|id| database.string(id)).transpose()?.flatten().unwrap_or_default(),
        )
    };
    let (mut sources, mut groups, mut names) = (Vec::new(), HashMap::default(), HashMap::default());
    database.for_each("GENERIC_EVENT_SOURCES", ["sourceId", "nameId"], "1", |[id, name]| {
        sources.extend((string(name.integer()?)? == SOURCE).then_some(id.bits()?));
        Ok(())
    })?;
    if sources.is_empty() {
        return Ok(names);
    }
    database.for_each(
        "GENERIC_EVENT_TYPES",
        ["typeId", "sourceId", "nameId"],
        "1",
        |[id, source, name]| {
            if sources.contains(&source.bits()?) {
                groups.insert(id.bits()?, string(name.integer()?)?);
            }
            Ok(())
        },
    )?;
    let columns = ["typeId", "fieldIdx", "fieldNameId"];
    database.for_each("GENERIC_EVENT_TYPE_FIELDS", columns, "1", |[id, index, name]| {
        let Some(group) = groups.get(&id.bits()?) else { return Ok(()) };
        let name = match string(name.integer()?)? {
            member if member == *group || group.is_empty() => member,
            member => format!("{group}.{member}"),
        };
        names.insert((id.bits()?, index.bits()?), spans.intern(&name));
        Ok(())
    })?;
    Ok(names)
}

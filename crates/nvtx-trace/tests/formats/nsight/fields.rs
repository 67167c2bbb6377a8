//! Typed payloads, deferred events and counters, in the tables that Nsight writes for them.

use nvtx_trace::Range;

use super::edited;
use crate::support::{open, refusal, warnings};

/// The domain `alpha` has a schema of a `u64` and a registered string, and one of a name.
const SCHEMAS: &str = "
    CREATE TABLE NVTX_PAYLOAD_SCHEMAS (domainId, schemaId, name, type, flags, payloadSize, alignTo);
    CREATE TABLE NVTX_PAYLOAD_SCHEMA_ENTRIES (domainId, schemaId, idx, flags, type, name, arrayOrUnionDetail);
    INSERT INTO NVTX_PAYLOAD_SCHEMAS VALUES (1, 1 << 24, 'read', 1, NULL, 16, 8), (1, 1 << 25, NULL, 1, 16, 4, 1);
    INSERT INTO NVTX_PAYLOAD_SCHEMA_ENTRIES VALUES
        (1, 1 << 24, 1, NULL, 80, 'file', NULL), (1, 1 << 24, 0, NULL, 18, 'size', NULL),
        (1, 1 << 25, 0, 1024, 75, 'name', 4);";

/// Adds a range of `alpha` with one payload.
fn range(text_id: &str, schema: u64, bytes: &[u8]) -> String {
    let head = [1, schema, bytes.len() as u64, 32].map(u64::to_le_bytes).concat();
    let hex: String = head.iter().chain(bytes).map(|byte| format!("{byte:02x}")).collect();
    format!(
        "INSERT INTO NVTX_EVENTS (start, end, eventType, globalTid, domainId, textId, binaryData)
             VALUES (1, 2, 59, 5662 << 24, 1, {text_id}, x'{hex}');"
    )
}

fn read() -> String {
    range("97", 1 << 24, &[4096u64, 97].map(u64::to_le_bytes).concat())
}

fn fields(range: Range<'_>) -> Vec<String> {
    range.fields().map(|(name, value)| format!("{name}={value}")).collect()
}

#[test]
fn payloads_are_fields() {
    let trace = open(edited(&format!("{SCHEMAS} {}", read())));
    assert_eq!(fields(trace.ranges().next().unwrap()), ["size=4096", "file=régistered W"]);
    assert_eq!(warnings(&trace), [""; 0]);
}

#[test]
fn an_export_without_them_names_the_flag() {
    assert_eq!(
        warnings(&open(edited(SCHEMAS))),
        [
            "the program's fields cannot be read from this export; `nsys export --type sqlite --include-blobs true` adds them"
        ]
    );
}

#[test]
fn a_deferred_event_has_the_name_in_its_payload_or_none() {
    let deferred = format!("{SCHEMAS} {}", range("4294967295", 1 << 25, b"dma\0"));
    assert_eq!(open(edited(&deferred)).ranges().next().unwrap().name(), "dma");
    let bare = open(edited(&format!("{deferred} UPDATE NVTX_EVENTS SET binaryData = NULL")));
    assert_eq!((bare.ranges().next().unwrap().name(), bare.ranges().count()), ("", 28));
}

#[test]
fn a_schema_that_two_processes_define_differently_is_not_guessed() {
    let again = |type_id| {
        let entry = format!(
            "INSERT INTO NVTX_PAYLOAD_SCHEMA_ENTRIES VALUES (1, 1 << 24, 0, NULL, {type_id}, 'size', NULL);"
        );
        open(edited(&format!("{SCHEMAS} {entry} {}", read())))
    };
    assert_eq!(fields(again(18).ranges().next().unwrap())[0], "size=4096");
    let differing = again(20);
    assert!(differing.ranges().next().unwrap().field("size").is_none());
    assert!(warnings(&differing)[0].starts_with("could not decode all of 1 payload of "));
}

#[test]
fn a_payload_that_reaches_past_its_row_is_refused() {
    let cut = format!(
        "{SCHEMAS} {} UPDATE NVTX_EVENTS SET binaryData = substr(binaryData, 1, 40)",
        read()
    );
    assert_eq!(refusal(edited(&cut)), "NVTX_EVENTS: row 47: `binaryData` is damaged");
}

#[test]
fn counters_are_the_generic_events_of_their_source() {
    let trace = open(edited(
        "DROP TABLE NVTX_EVENTS;
         INSERT INTO StringIds VALUES (901, 'GenericCounters'), (902, 'GpuMetrics'), (903, 'queued'), (904, 'heap');
         CREATE TABLE GENERIC_EVENT_SOURCES (sourceId, nameId);
         CREATE TABLE GENERIC_EVENT_TYPES (typeId, sourceId, nameId);
         CREATE TABLE GENERIC_EVENT_TYPE_FIELDS (typeId, fieldIdx, fieldNameId);
         CREATE TABLE GENERIC_EVENTS (genericEventId, timestamp, typeId, globalTid);
         CREATE TABLE GENERIC_EVENT_DATA (genericEventId, fieldIdx, intVal, uintVal, floatVal, doubleVal);
         INSERT INTO GENERIC_EVENT_SOURCES VALUES (1, 901), (2, 902);
         INSERT INTO GENERIC_EVENT_TYPES VALUES (1, 1, 903), (2, 1, 904), (3, 2, 904);
         INSERT INTO GENERIC_EVENT_TYPE_FIELDS VALUES (1, 0, 903), (2, 0, 903), (2, 1, 97), (3, 0, 904);
         INSERT INTO GENERIC_EVENTS VALUES (1, 10, 1, 7 << 24), (2, 20, 2, 7 << 24), (3, 30, 3, 7 << 24);
         INSERT INTO GENERIC_EVENT_DATA VALUES (1, 0, -7, NULL, NULL, NULL), (2, 0, NULL, -1, NULL, NULL),
             (2, 1, NULL, NULL, NULL, 0.25), (3, 0, 1, NULL, NULL, NULL)",
    ));
    let samples = trace.counters().flat_map(|counter| {
        counter.samples().map(move |(time, value)| format!("{} {time:?} {value}", counter.name()))
    });
    assert_eq!(
        samples.collect::<Vec<_>>(),
        ["heap.queued 20ns 18446744073709551615", "heap.régistered W 20ns 0.25", "queued 10ns -7"]
    );
    assert_eq!(warnings(&trace), [""; 0]);
}

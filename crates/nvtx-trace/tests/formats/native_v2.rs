use std::time::Duration;

use nvtx_model::Ending;
use nvtx_protocol::record::{Head, Kind, Record};
use nvtx_protocol::{chunk, file};
use nvtx_trace::{Color, EventKind, Payload, RangeKind, Timeline, Trace};

use crate::support::{self, open, refusal, warnings};

/// A recording of `v2.c`, which is beside it.
const V2: &[u8] = include_bytes!("../fixtures/v2.nvtx");

fn word(offset: usize) -> u32 {
    u32::from_le_bytes(*V2[offset..].first_chunk().unwrap())
}

fn patched(offset: usize, word: u32) -> Vec<u8> {
    let mut bytes = V2.to_vec();
    bytes[offset..][..4].copy_from_slice(&word.to_le_bytes());
    bytes
}

/// Each chunk's offset, the end of its records and its own end.
fn chunks() -> Vec<[usize; 3]> {
    let next = |&offset: &usize| {
        Some(offset + word(offset + chunk::SIZE) as usize).filter(|&next| next < V2.len())
    };
    let ends =
        |offset| [0, word(offset + chunk::USED) & !chunk::SEALED, word(offset + chunk::SIZE)];
    let offsets = std::iter::successors(Some(file::HEADER), next);
    offsets.map(|offset| ends(offset).map(|len| offset + len as usize)).collect()
}

/// The offsets of the bytes that mean something.
fn used() -> impl Iterator<Item = usize> {
    (0..file::HEADER).chain(chunks().into_iter().flat_map(|[start, used, _]| start..used))
}

fn first(kind: Kind) -> usize {
    let find = |[start, used, _]: [usize; 3]| {
        let mut rest = &V2[start + chunk::HEADER..used];
        std::iter::from_fn(|| Some((used - rest.len(), Record::take(&mut rest)?.head.kind())))
            .find(|&(_, found)| found == Some(kind))
    };
    chunks().into_iter().find_map(find).unwrap().0
}

fn described(trace: &Trace) -> Vec<String> {
    trace.events().map(|event| format!("{event:?}")).collect()
}

#[test]
fn a_file_of_version_2_opens_whole() {
    let trace = open(V2);
    assert_eq!(trace.warnings().len(), 0);
    let read = trace.range("read");
    assert_eq!((read.domain(), read.category()), ("io", Some("disk")));
    assert_eq!(
        (read.color(), read.payload()),
        (Some(Color::from_argb(0xFF11_2233)), Some(Payload::I64(-4096)))
    );
    assert_eq!(
        (read.thread().name(), trace.range("wïde").thread().name()),
        (Some("mäin"), Some("io-0"))
    );
    assert_eq!(trace.range("transfer").kind(), RangeKind::StartEnd);
    assert_eq!(trace.marks().map(|mark| mark.name()).collect::<Vec<_>>(), ["done"]);
    assert!(trace.events().any(|event| {
        matches!(event.kind, EventKind::CreateResource { name: "queue", identifier: 7, .. })
    }));

    let fields: Vec<_> =
        trace.range("write").fields().map(|(name, value)| format!("{name}={value}")).collect();
    assert_eq!(fields, ["size=512", "mode=direct", "retries=2"]);
    let deferred = trace.ranges_named("copy").chain(trace.ranges_named("kernel"));
    let durations: Vec<_> = deferred.map(|range| range.duration().unwrap().as_nanos()).collect();
    assert_eq!(durations, [700, 100, 300]);
    let counters: Vec<_> = trace
        .counters()
        .map(|counter| {
            let values: Vec<_> = counter.samples().map(|(_, value)| value.to_string()).collect();
            format!("{} in {:?}: {}", counter.name(), counter.unit(), values.join(" "))
        })
        .collect();
    assert_eq!(counters, [r#"load in "": 0.5"#, r#"queued in "bytes": 1 2 -3 4 0"#]);

    let (parent, child) = (read.thread().process(), trace.range("killed").thread().process());
    assert_eq!(
        (parent.name(), parent.host(), parent.rank()),
        (Some("loader"), Some("gpu-01"), Some(3))
    );
    let endings = [parent, child].map(|process| process.ending().unwrap().1);
    assert_eq!(endings, [Ending::Exited(Some(0)), Ending::Killed(9)]);
    assert_eq!(trace.faults().unclosed, 1);
    assert!(trace.end() < Duration::from_secs(1));
}

#[test]
fn chunks_are_read_by_their_numbers_wherever_they_are() {
    let reversed = chunks().into_iter().rev().flat_map(|[start, _, end]| &V2[start..end]);
    let bytes: Vec<u8> = V2[..file::HEADER].iter().chain(reversed).copied().collect();
    assert_eq!(described(&open(bytes)), described(&open(V2)));
}

#[test]
fn every_cut_yields_what_is_whole_with_a_warning() {
    let (file, mut before) = (support::file(V2), usize::MAX);
    for len in
        used().filter(|&len| len >= file::HEADER).step_by(3).collect::<Vec<_>>().into_iter().rev()
    {
        file.as_file().set_len(len as u64).unwrap();
        let trace = Trace::open(&file).unwrap();
        let expected = format!("cut off at byte {len} of {}; read all that is whole", V2.len());
        assert_eq!(warnings(&trace), [expected]);
        assert!(std::mem::replace(&mut before, trace.events().len()) >= before, "{len}");
    }
    assert_eq!(refusal(&V2[..file::HEADER - 1]), "cut off within its header");
}

#[test]
fn a_record_of_a_later_kind_is_skipped_and_counted_if_it_is_an_event() {
    let retyped = |kind, number| patched(first(kind), word(first(kind)) & !0x3F | number);
    let trace = open(retyped(Kind::SampleF64, 31));
    assert_eq!((trace.counters().count(), trace.faults().lost), (1, 1));
    assert_eq!(
        warnings(&trace),
        ["some events are of a kind that this nvtx does not know; update it"]
    );

    let trace = open(retyped(Kind::Source, 63));
    assert_eq!(trace.range("read").thread().process().host(), None);
    assert_eq!((trace.faults().lost, trace.warnings().len()), (0, 0));
}

#[test]
fn a_recording_whose_writer_has_died_is_cut_off() {
    let mut bytes = patched(file::FLAGS, file::flag::LIVE);
    bytes[file::ENDING..][..8].fill(0);
    bytes[file::LAST_WALL..][..8].fill(0);
    let trace = open(bytes);
    assert_eq!(warnings(&trace), ["the recording is not finished; read what there is so far"]);
    assert!(trace.is_cut_off());
}

#[test]
fn damage_is_named_with_its_place() {
    let ([start, ..], end, text) = (chunks()[1], first(Kind::End), first(Kind::Text));
    for (offset, word, place, cause) in [
        (file::FIRST_CHUNK, 8, file::FIRST_CHUNK, "the first chunk is within the header"),
        (start, 0, start, "expected a chunk"),
        (start + chunk::SIZE, u32::MAX, start, "a chunk is larger than the limit of 4 MiB"),
        (end, Head::plain(Kind::End, 0, 0).0, end, "a record lacks what its kind must have"),
        (text + 12, 1 << 30, text, "a record runs past the end of its chunk"),
    ] {
        assert_eq!(refusal(patched(offset, word)), format!("damaged at byte {place}: {cause}"));
    }
}

#[test]
fn no_damaged_word_is_a_panic() {
    // A file that says that it is still being written would be waited for.
    for offset in used().filter(|&offset| offset % 4 == 0 && offset != file::FLAGS) {
        for word in [0, 1, 1 << 31, u32::MAX] {
            if let Err(error) = Timeline::open(support::file(patched(offset, word))) {
                assert_eq!(error.io_error_kind(), None, "{error}");
            }
        }
    }
}

use std::time::Duration;

use nvtx_protocol::{chunk, file};
use nvtx_trace::{Color, Payload, Timeline};

use crate::support::{self, ndjson, open, ranges, refusal, warnings};

/// A C program's recording: the header, then a page each of names and of two threads' events.
const V1: &[u8] = include_bytes!("../fixtures/v1.nvtx");
const PAGE: usize = 4096;
const HEADER: usize = 88;
const END: usize = 56;
const MAIN_THREAD: usize = 2 * PAGE;
/// Where the record of each event ends.
const EVENT_ENDS: [usize; 15] = [
    0x1074, 0x2058, 0x2074, 0x2098, 0x20B8, 0x20C0, 0x20DC, 0x20E4, 0x2114, 0x2120, 0x2128, 0x3068,
    0x3088, 0x3090, 0x309C,
];

fn patched(offset: usize, word: u32) -> Vec<u8> {
    let mut bytes = V1.to_vec();
    bytes[offset..][..4].copy_from_slice(&word.to_le_bytes());
    bytes
}

#[test]
fn a_file_of_version_1_opens_whole() {
    let trace = open(V1);
    let mut found = ranges(&trace);
    found.sort();
    assert_eq!(
        found,
        [
            ":sleep 6156747..30157840 in read",
            ":transfer 1562707..1745094 async in read",
            ":wïde 1743652..1744914",
            "io:read 1562517..30162126",
        ]
    );
    let read = trace.range("read");
    assert_eq!((read.category(), read.payload()), (Some("disk"), Some(Payload::I64(-4096))));
    assert_eq!(read.color(), Some(Color::from_argb(0xFF11_2233)));
    let worker = trace.range("wïde").thread();
    assert_eq!((worker.name(), worker.id().pid, worker.id().tid), (Some("wörker"), 31781, 31782));
    let marks: Vec<_> = trace.marks().map(|mark| (mark.name(), mark.time())).collect();
    assert_eq!(marks, [("done", Duration::from_nanos(30_160_614))]);
    assert!(ndjson(&trace).contains(r#""name":"queue","identifier_type":65538,"identifier":7}"#));
    assert_eq!(trace.events().len(), EVENT_ENDS.len());
    assert!(trace.faults().is_empty() && trace.warnings().len() == 0);
}

#[test]
fn every_cut_yields_what_is_whole_with_a_warning() {
    let whole = ndjson(&open(V1));
    let file = support::file(V1);
    for len in (HEADER..V1.len()).rev() {
        file.as_file().set_len(len as u64).unwrap();
        let trace = nvtx_trace::Trace::open(&file).unwrap();
        let expected = format!("cut off at byte {len} of 16384; read all that is whole");
        assert_eq!(warnings(&trace), [expected]);
        // One more event says that it is cut off.
        assert_eq!(
            trace.events().len(),
            EVENT_ENDS.partition_point(|&end| end <= len) + 1,
            "{len}"
        );
        assert!(
            ndjson(&trace).lines().all(|line| whole.contains(line) || line.contains(r#""cut""#)),
            "{len}"
        );
    }
    for len in file::MAGIC.len()..HEADER {
        assert_eq!(refusal(&V1[..len]), "cut off within its header");
    }
}

#[test]
fn a_newer_version_is_refused() {
    let expected = "version 3 of .nvtx, but this nvtx reads up to version 2; update it";
    assert_eq!(refusal(patched(file::VERSION, 3)), expected);
    assert_eq!(refusal(&patched(file::VERSION, 3)[..12]), expected, "its header may be shorter");
}

#[test]
fn a_claim_of_a_huge_length_is_not_believed() {
    for (offset, word, cause) in [
        (MAIN_THREAD + chunk::SIZE, 0xFFFF_F000, "8192: a chunk is larger than the limit of 4 MiB"),
        (MAIN_THREAD + chunk::SIZE, 0, "8192: a chunk of 0 bytes claims to hold 296"),
        (
            MAIN_THREAD + chunk::USED,
            1 << 30,
            "8192: a chunk of 4096 bytes claims to hold 1073741824",
        ),
        (0x207C, u32::MAX, "8308: a record runs past the end of its chunk"),
    ] {
        assert_eq!(refusal(patched(offset, word)), format!("damaged at byte {cause}"));
    }
    let trace = open(patched(END + 4, u32::MAX));
    assert_eq!((trace.events().len(), trace.warnings().len()), (EVENT_ENDS.len() + 1, 1));
}

#[test]
fn damage_is_named_with_its_place() {
    for (offset, word, cause) in [
        (MAIN_THREAD, 1, "8192: expected a chunk"),
        (0x2058, 31, "8280: a record is of no known kind"),
        (0x2090, 1 << 31 | 9, "8328: a record refers to a text that its chunk does not have"),
    ] {
        assert_eq!(refusal(patched(offset, word)), format!("damaged at byte {cause}"));
    }
}

#[test]
fn no_damaged_word_is_a_panic() {
    let is_used = |offset: &usize| offset % PAGE < 0x130;
    for offset in (0..V1.len()).step_by(4).filter(is_used) {
        for word in [0, 1, 1 << 31, u32::MAX] {
            if let Err(error) = Timeline::open(support::file(patched(offset, word))) {
                assert_eq!(error.io_error_kind(), None, "{error}");
            }
        }
    }
}

#[test]
fn the_gap_that_a_killed_process_leaves_is_skipped() {
    let trace = open([&V1[..MAIN_THREAD], &[0; 2 * PAGE], &V1[MAIN_THREAD..]].concat());
    assert_eq!(ndjson(&trace), ndjson(&open(V1)));
}

#[test]
fn a_copy_in_text_mode_is_named_as_the_cause() {
    let rest = &V1[file::MAGIC.len()..];
    for start in [&b"\x89NVTX\n\x1A"[..], b"\x89NVTX\r\r\n\x1A", b"\xEF\xBF\xBDNVTX\r\n\x1A"] {
        assert!(refusal([start, rest].concat()).contains("copied as text"));
    }
}

#[test]
#[cfg(feature = "gzip")]
fn a_compressed_file_reads_the_same() {
    assert_eq!(ndjson(&open(support::gzip(V1))), ndjson(&open(V1)));
}

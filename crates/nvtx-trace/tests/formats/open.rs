use std::cell::Cell;

use nvtx_formats::{open_timeline, open_trace};
use nvtx_trace::Timeline;

use crate::support::{V1, file, ndjson, open, refusal};

#[test]
fn text_reads_alike_however_it_was_saved() {
    // Long enough for a surrogate pair to straddle two reads.
    let text = ndjson(&open(V1)).replace('🚀', &"a🚀".repeat(30_000));
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let marked = format!("\u{FEFF}{text}");
    let forms: [Vec<u8>; 7] = [
        marked.clone().into(),
        text.replace('\n', "\r\n").into(),
        format!("\n \n{}", text.replace('\n', "\n\n")).into(),
        text.trim_end().into(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        format!("{}{text}", " ".repeat(20_000)).into(),
    ];
    for (index, form) in forms.iter().enumerate() {
        let trace = open(form);
        assert!(ndjson(&trace) == text && trace.warnings().len() == 0, "form {index}");
    }
}

#[test]
fn what_is_no_trace_gets_one_line() {
    assert_eq!(refusal(""), "the file is empty");
    assert_eq!(refusal("\u{FEFF}\r\n"), "the file is empty");
    assert_eq!(refusal("[\0]\0"), "not UTF-8, and no byte-order mark says what else");
    for text in ["name,time\n", "[package]\n"] {
        assert!(refusal(text).starts_with("not a trace: expected .nvtx, ndjson,"));
    }
    let folder = tempfile::tempdir().unwrap();
    assert!(Timeline::open(&folder).unwrap_err().to_string().ends_with(": a folder, not a trace"));
    let missing = Timeline::open("no\x1bsuch\nfile").unwrap_err();
    assert!(missing.to_string().starts_with(r"no\u{1b}such\nfile: "));
}

#[cfg(feature = "nsight")]
#[test]
fn a_report_that_nsight_cannot_export_gets_the_command_that_exports_it() {
    let report = file("NVIDIA Tegra Profiler Report 37166530.\n");
    let message = Timeline::open(&report).unwrap_err().to_string();
    let command =
        format!("`nsys export --type sqlite --include-blobs true '{}'`", report.path().display());
    assert!(message.contains(&command), "{message}");
}

#[test]
fn a_format_whose_feature_is_off_names_it() {
    for (is_on, feature, content) in [
        (cfg!(feature = "chrome"), "chrome", &b"[1]"[..]),
        (cfg!(feature = "nsight"), "nsight", b"SQLite format 3\0"),
        (cfg!(feature = "gzip"), "gzip", b"\x1F\x8B"),
    ] {
        assert_eq!(refusal(content).contains(&format!("cargo feature `{feature}`")), !is_on);
    }
}

#[test]
fn several_files_keep_their_processes_apart() {
    let files = [file(V1), file(V1), file(V1.replace("\"pid\":7", "\"pid\":10000000"))];
    let last = Cell::new((0, None));
    let timeline = open_timeline(&files, &|progress| {
        assert!(progress.done >= last.replace((progress.done, progress.total)).0);
    });
    let timeline = timeline.unwrap();
    let reads = timeline.ranges().filter(|range| range.name() == "read");
    assert_eq!(
        reads.map(|read| (read.thread().id().pid, read.start().as_nanos())).collect::<Vec<_>>(),
        [(7, 0), (10_000_000, 0), (10_000_001, 0)]
    );
    assert!(timeline.calls().map(|call| call.tasks().len()).eq([1, 1, 1]));
    assert_eq!(Some(last.get().0), last.get().1);
    assert_eq!(
        open_trace(&files, &|_| {}).unwrap().events.iter().len(),
        3 * open(V1).events().len()
    );
}

#[cfg(feature = "gzip")]
#[test]
fn gzip_may_have_several_members_or_be_cut_off() {
    use crate::support::{gzip, warnings};

    let (first, second) = V1.as_bytes().split_at(1000);
    assert_eq!(ndjson(&open([gzip(first), gzip(second)].concat())), ndjson(&open(V1)));

    let mut packed = gzip(V1);
    let cut = open(&packed[..packed.len() - 60]);
    let kept: nvtx_trace::Trace =
        cut.events().filter(|event| event.kind != nvtx_trace::EventKind::Cut).collect();
    assert!(
        cut.is_cut_off()
            && kept.events().len() > 10
            && ndjson(&open(V1)).starts_with(&ndjson(&kept))
    );
    assert_eq!(warnings(&cut)[0], "the gzip stream is cut off");
    assert_eq!(refusal(&packed[..12]), "the gzip stream is cut off at its start");

    *packed.iter_mut().nth_back(5).unwrap() ^= 1;
    assert!(refusal(packed).starts_with("damaged gzip data: "));
}

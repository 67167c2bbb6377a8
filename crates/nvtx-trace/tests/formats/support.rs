//! Opening bytes as a file, and describing what came of it.

use std::io::Write;

use nvtx_trace::{Range, RangeKind, Timeline, Trace};

pub const V1: &str = include_str!("../fixtures/v1.ndjson");
pub const HEADER: &str = "{\"format\":\"nvtx\",\"version\":1}\n";

pub fn file(bytes: impl AsRef<[u8]>) -> tempfile::NamedTempFile {
    let mut file = tempfile::Builder::new().prefix("a tráce ").tempfile().unwrap();
    file.write_all(bytes.as_ref()).unwrap();
    file
}

#[track_caller]
pub fn open(bytes: impl AsRef<[u8]>) -> Trace {
    Trace::open(file(bytes)).unwrap()
}

/// Why the file is refused. The message must begin with its name, which is left out.
#[track_caller]
pub fn refusal(bytes: impl AsRef<[u8]>) -> String {
    let file = file(bytes);
    let message = Timeline::open(&file).unwrap_err().to_string();
    message.strip_prefix(&format!("{}: ", file.path().display())).unwrap().to_owned()
}

/// The warnings, without the file's name.
pub fn warnings(timeline: &Timeline) -> Vec<&str> {
    timeline.warnings().map(|warning| warning.split_once(": ").unwrap().1).collect()
}

pub fn ndjson(trace: &Trace) -> String {
    let mut text = Vec::new();
    trace.write_ndjson(&mut text).unwrap();
    String::from_utf8(text).unwrap()
}

/// Each range as `domain:name start..end`, then `async` for a start/end range, and its parent.
pub fn ranges(timeline: &Timeline) -> Vec<String> {
    let describe = |range: Range<'_>| {
        let end = range.end().map_or(String::new(), |end| end.as_nanos().to_string());
        let kind = if range.kind() == RangeKind::StartEnd { " async" } else { "" };
        let parent =
            range.parent().map_or(String::new(), |parent| format!(" in {}", parent.name()));
        let start = range.start().as_nanos();
        format!("{}:{} {start}..{end}{kind}{parent}", range.domain(), range.name())
    };
    timeline.ranges().map(describe).collect()
}

#[cfg(feature = "gzip")]
pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

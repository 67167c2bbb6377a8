use std::io::{self, Read};

use nvtx_trace::{Timeline, Trace};

use crate::support::{HEADER, file, open, refusal};

const MIB: usize = 1 << 20;

fn ndjson_mark(name_length: usize) -> String {
    let name = "n".repeat(name_length);
    format!(r#"{HEADER}{{"time":1,"pid":1,"tid":1,"event":"mark","name":"{name}"}}"#)
}

#[test]
fn a_name_may_have_1_mib() {
    assert_eq!(open(ndjson_mark(MIB)).marks().next().unwrap().name().len(), MIB);
    assert_eq!(refusal(ndjson_mark(MIB + 1)), "line 2: a name is longer than the limit of 1 MiB");
}

#[test]
fn a_line_may_have_16_mib_beside_its_ending() {
    let mark = r#"{"time":1,"pid":1,"tid":1,"event":"mark"}"#;
    let line = |length: usize| format!("{}{mark}", " ".repeat(length - mark.len()));
    for ending in ["\n", "\r\n"] {
        let marks = |length| format!("{HEADER}{}{ending}{mark}", line(length));
        assert_eq!(open(marks(16 * MIB)).marks().count(), 2);
        assert_eq!(refusal(marks(16 * MIB + 1)), "line 2: longer than the limit of 16 MiB");
    }
}

#[test]
fn an_endless_line_is_refused() {
    let error = Trace::read_ndjson(HEADER.as_bytes().chain(io::repeat(b'x'))).unwrap_err();
    assert_eq!(error.to_string(), "line 2: longer than the limit of 16 MiB");
}

#[test]
fn deep_nesting_in_a_line_overflows_no_stack() {
    let deep = format!("{}{}", "[".repeat(MIB), "]".repeat(MIB));
    assert_eq!(
        open(ndjson_mark(1).replace("\"pid\"", &format!("\"x\":{deep},\"pid\""))).marks().count(),
        1
    );
    assert!(refusal(format!("{HEADER}{deep}")).starts_with("line 2: "));
}

#[cfg(target_os = "linux")]
#[test]
fn a_huge_file_is_refused_unread() {
    let sparse = file(HEADER);
    sparse.as_file().set_len((64 << 30) + 1).unwrap();
    let error = Timeline::open(&sparse).unwrap_err();
    assert!(error.to_string().ends_with(": larger than the limit of 64 GiB"), "{error}");
}

#[cfg(feature = "gzip")]
#[test]
fn a_gzip_bomb_is_refused_near_its_beginning() {
    use crate::support::gzip;

    let bomb = [gzip(nvtx_protocol::file::MAGIC), gzip(vec![0; MIB]).repeat(4096)].concat();
    let read = std::cell::Cell::new(0);
    let opened = nvtx_formats::open_timeline(&[file(&bomb)], &|at| read.set(at.done));
    let cause = ": expands more than the limit of 200 times; if you trust it, gunzip it first";
    assert!(opened.unwrap_err().to_string().ends_with(cause));
    assert!(read.get() < bomb.len() as u64 / 20);
}

#[cfg(feature = "chrome")]
#[test]
fn chrome_json_has_limits_on_nesting_and_length() {
    let nested =
        |depth| format!(r#"[{{"ph":"i","ts":1,"x":{}{}}}]"#, "[".repeat(depth), "]".repeat(depth));
    assert_eq!(open(nested(127)).marks().count(), 1);
    assert!(refusal(nested(128)).ends_with("column 2: nested deeper than the limit of 128"));

    let named = |length| format!(r#"[{{"ph":"i","ts":1,"name":"{}"}}]"#, "n".repeat(length));
    assert!(
        refusal(named(MIB + 1)).ends_with("column 2: a name is longer than the limit of 1 MiB")
    );
    assert_eq!(
        refusal(named(16 * MIB)),
        "line 1, column 2: a value is longer than the limit of 16 MiB"
    );
}

#[cfg(feature = "nsight")]
#[test]
fn an_export_has_limits_on_names() {
    let named = |length: usize| {
        let sql = format!("UPDATE NVTX_EVENTS SET text = zeroblob({length}) WHERE rowid = 10");
        refusal(crate::nsight::edited(&sql))
    };
    assert_eq!(named(MIB + 1), "NVTX_EVENTS: row 10: a name is longer than the limit of 1 MiB");
    assert_eq!(named(17 * MIB), "a value is longer than the limit of 16 MiB");
}

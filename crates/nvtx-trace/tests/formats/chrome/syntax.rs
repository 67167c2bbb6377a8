//! Documents as writers leave them: odd, damaged or cut off.

use nvtx_trace::Payload;

use super::read;
use crate::support::{open, ranges, refusal, warnings};

#[test]
fn an_event_of_the_wrong_shape_is_lost_alone_and_text_is_no_payload() {
    let trace = read(&[
        "'name':'a','ts':1,'dur':1,'args':{'payload':'0x1000'}",
        "'name':'b','ts':3,'dur':1,'nvtx':7",
        "'name':'c','ts':[],'dur':1",
    ]);
    assert_eq!((trace.range("a").payload(), trace.faults().lost), (None, 2));
}

#[test]
fn every_form_of_the_document_reads_alike() {
    let event = r#"{"ph":"X","name":"a","ts":1,"dur":1}"#;
    for form in [
        "[@]",
        "[@",
        "[\n@,\n",
        "[@,]",
        "[,@,{}]",
        "[{}\n@\n{}]",
        r#"{"traceEvents":[@]}"#,
        r#" { "a" : 1 , "b":"]\"" , "c":{"traceEvents":[1]}, "traceEvents" : [ @ ] , "d":null } "#,
    ] {
        let trace = open(form.replace('@', event));
        assert_eq!(
            (ranges(&trace), warnings(&trace)),
            (vec![":a 1000..2000".into()], vec![]),
            "{form}"
        );
    }
}

#[test]
fn a_cut_at_any_byte_keeps_the_whole_events() {
    let event = r#"{"ph":"X","name":"é","ts":1,"dur":1}"#;
    let text = format!(r#"{{"traceEvents":[{event},{event}],"displayTimeUnit":"ns"}}"#);
    for length in text.find('[').unwrap() + 1..text.len() {
        let kept = &text.as_bytes()[..length];
        let trace = open(kept);
        assert_eq!(trace.ranges().count(), String::from_utf8_lossy(kept).matches(event).count());
        assert!(matches!(warnings(&trace)[..], [only] if only.starts_with("cut off at line 1, ")));
    }
}

#[test]
fn what_is_skipped_is_counted() {
    let trace = read(&[
        "'ph':'i','ts':1",
        "'ph':'C','ts':1",
        "'ph':'O','ts':1",
        "'ph':'X','ts':'1,5','dur':1",
        "'ph':'B'",
    ]);
    assert_eq!(
        warnings(&trace),
        [
            "skipped 2 invalid events; line 4, column 1: `ts` is \"1,5\", which is no time in microseconds",
            "skipped 2 events that NVTX has no match for (ph C, O)"
        ]
    );
}

#[test]
fn other_json_is_refused() {
    for (text, cause) in [
        (r#"{"name":"x"}"#, "not a trace: JSON with no `traceEvents`, and no ndjson header"),
        (r#"{"traceEvents":7}"#, "line 1, column 16: expected `[`"),
        (r#"{"trace"#, "cut off at line 1, column 2, before any event"),
        ("[1,2]", "no valid trace event; line 1, column 2: not an object"),
        ("[]\n[]", "line 2, column 1: more text follows the end of the JSON"),
    ] {
        assert_eq!(refusal(text), cause, "{text}");
    }
}

#[test]
fn a_malformed_event_is_lost_alone() {
    let good = r#"{"ph":"X","name":"good","ts":1,"dur":1}"#;
    for bad in [
        r#"{"ph":,"name":"a"}"#,
        r#"{"name":"a 5" disk","ts":1}"#,
        r#"{"name":"say "hi"","args":{}}"#,
        r#"{"name":"a","args":{"n":1"#,
        r#"{"name":"a","args":{"n":1}"#,
        r#"{"name":"a","args":{"n":[1}}"#,
        "{\"name\":\"cut sho\n",
        "}",
    ] {
        for events in [[good, bad, good], [good, good, bad]] {
            for separator in [",\n", ","] {
                let text = format!(r#"{{"traceEvents":[{}],"more":1}}"#, events.join(separator));
                let trace = open(&text);
                assert_eq!((trace.ranges().count(), trace.faults().lost), (2, 1), "{text}");
                assert_eq!(warnings(&trace).len(), 1, "{text}");
            }
        }
    }
}

#[test]
fn what_python_and_printf_write_for_json_is_read() {
    let trace = read(&[
        "'name':'NaN, ]','ts':0,'dur':1,'args':{'loss':NaN,'all':[nan,-nan,inf,]}",
        "'name':'b','ts':2,'dur':1,'args':{'payload':-Infinity, 'file':'C:\\dir', },",
    ]);
    assert_eq!(ranges(&trace), [":NaN, ] 0..1000", ":b 2000..3000"]);
    assert_eq!(trace.range("b").payload(), Some(Payload::F64(f64::NEG_INFINITY)));
    assert_eq!(warnings(&trace), [""; 0]);
}

#[test]
fn events_and_characters_may_straddle_two_reads() {
    let name = "é日🚀\\\\\\\"".repeat(40);
    let event =
        format!(r#"{{"ph":"i", "name":"{name}", "ts":1, "args":{{"a":[{{}},{{"b":[]}}]}}}}"#);
    let text = format!("[{}\n   {{}},7]", format!("{event},\n").repeat(3_000));
    let trace = open(text);
    let expected = "é日🚀\\\"".repeat(40);
    assert_eq!(trace.marks().filter(|mark| mark.name() == expected).count(), 3_000);
    assert!(warnings(&trace)[0].starts_with("skipped 1 invalid event; line 3002, column 7: "));
}

use nvtx_trace::{Payload, Trace};

use crate::support::{open, ranges, refusal, warnings};

/// Each entry is an event's fields, with `'` for `"`.
pub fn array(events: &[&str]) -> String {
    let events: Vec<String> = events.iter().map(|fields| format!("{{{fields}}}")).collect();
    format!("[{}]", events.join(",\n")).replace('\'', "\"")
}

fn read(events: &[&str]) -> Trace {
    open(array(events))
}

#[test]
fn complete_events_nest_whatever_their_order() {
    let trace = read(&[
        "'ph':'X','name':'empty','ts':1,'dur':0",
        "'ph':'X','name':'second','ts':2,'dur':1.5",
        "'ph':'X','name':'first','ts':1,'dur':1",
        "'ph':'X','name':'outer','cat':'app','ts':1,'dur':2.5",
        "'ph':'X','name':'after','ts':3.5,'dur':0.001",
    ]);
    assert_eq!(
        ranges(&trace),
        [
            "app:outer 1000..3500",
            ":first 1000..2000 in outer",
            ":empty 1000..1000 in first",
            ":second 2000..3500 in outer",
            ":after 3500..3501",
        ]
    );
    assert!(trace.faults().is_empty() && trace.warnings().len() == 0);
}

#[test]
fn ranges_that_cross_keep_their_times() {
    let trace = read(&[
        "'ph':'X','name':'a','ts':0,'dur':2",
        "'ph':'X','name':'b','ts':1,'dur':2",
        "'ph':'X','name':'c','cat':'other','ts':1.5,'dur':3",
    ]);
    assert_eq!(ranges(&trace), [":a 0..2000", ":b 1000..3000", "other:c 1500..4500 in b"]);
}

#[test]
fn begins_and_ends_pair_per_thread() {
    let mut events = [
        "'ph':'B','name':'outer','cat':'app','ts':1,'tid':1",
        "'ph':'B','name':'other','ts':2,'tid':2",
        "'ph':'B','name':'inner','ts':3,'tid':1",
        "'ph':'E','ts':4,'tid':1",
        "'ph':'E','ts':5,'tid':1",
        "'ph':'E','ts':6,'tid':1",
    ];
    for _ in 0..2 {
        let trace = read(&events);
        assert_eq!(
            ranges(&trace),
            ["app:outer 1000..5000", ":other 2000..", ":inner 3000..4000 in outer"]
        );
        assert_eq!(trace.faults().to_string(), "1 unclosed range, 1 unmatched pop");
        events.reverse();
    }
}

#[test]
fn pairs_written_as_their_scopes_end_keep_their_names() {
    let trace = read(&[
        "'ph':'B','name':'inner','ts':0",
        "'ph':'E','ts':1",
        "'ph':'B','name':'outer','ts':0",
        "'ph':'E','ts':2",
    ]);
    assert_eq!(ranges(&trace), [":outer 0..2000", ":inner 0..1000 in outer"]);
}

#[test]
fn async_events_pair_by_category_id_and_name() {
    let trace = read(&[
        "'ph':'b','name':'a','cat':'net','id':'0x1','ts':1,'pid':1,'tid':1",
        "'ph':'b','name':'b','cat':'net','id':'0x1','ts':2,'pid':1,'tid':1",
        "'ph':'S','name':'old','cat':'disk','id':'0x1','ts':3,'pid':1,'tid':1",
        "'ph':'b','name':'far','id2':{'global':7},'ts':4,'pid':1,'tid':1",
        "'ph':'e','name':'a','cat':'net','id':'0x1','ts':5,'pid':1,'tid':2",
        "'ph':'e','cat':'net','id':'0x1','ts':6,'pid':1,'tid':2",
        "'ph':'F','name':'old','cat':'disk','id':'0x1','ts':7,'pid':1,'tid':1",
        "'ph':'e','name':'far','id2':{'global':7},'ts':8,'pid':2,'tid':9",
        "'ph':'e','name':'a','cat':'net','id':'0x1','ts':9,'pid':2,'tid':9",
    ]);
    assert_eq!(
        ranges(&trace),
        [
            "net:a 1000..5000 async",
            "net:b 2000..6000 async",
            "disk:old 3000..7000 async",
            ":far 4000..8000 async"
        ]
    );
    assert_eq!(trace.faults().to_string(), "1 unmatched end");
}

#[test]
fn async_events_of_one_id_nest_so_that_no_time_counts_twice() {
    let event = |phase, name, time| format!("'ph':'{phase}','name':'{name}','id':0,'ts':{time}");
    let ranges_whole = [("query", 2, 8), ("query", 1, 9), ("request", 0, 10), ("request", 10, 11)];
    let as_clang_writes =
        ranges_whole.map(|(name, start, end)| [(start, 'b', name), (end, 'e', name)]).concat();
    let mut by_time = as_clang_writes.clone();
    by_time.sort_by_key(|&(time, ..)| time);
    for events in [as_clang_writes, by_time] {
        let events: Vec<_> =
            events.iter().map(|&(time, phase, name)| event(phase, name, time)).collect();
        let trace = read(&events.iter().map(String::as_str).collect::<Vec<_>>());
        assert_eq!(trace.tree(), "request\n  query\n    query\nrequest");
        let report = nvtx_trace::stats::ranges(&trace);
        let micros = report
            .rows()
            .iter()
            .map(|row| [row.inclusive, row.exclusive].map(|time| time.as_micros()));
        assert_eq!(micros.collect::<Vec<_>>(), [[11, 3], [8, 8]]);
    }
}

/// Events of one id, each a phase, a name, a time and a thread.
fn read_one_id(events: &[(char, &str, u32, u32)]) -> Trace {
    let fields = |&(phase, name, time, tid)| {
        format!("'ph':'{phase}','name':'{name}','id':0,'ts':{time},'tid':{tid}")
    };
    let events: Vec<String> = events.iter().map(fields).collect();
    read(&events.iter().map(String::as_str).collect::<Vec<_>>())
}

#[test]
fn threads_that_use_one_id_for_one_name_at_once_are_parallel() {
    for (first_end, second_end) in [(5, 6), (6, 5)] {
        let mut events = [
            ('b', "job", 0, 1),
            ('b', "job", 1, 2),
            ('b', "step", 2, 1),
            ('e', "step", 3, 1),
            ('e', "job", first_end, 1),
            ('e', "job", second_end, 2),
        ];
        events.sort_by_key(|event| event.2);
        let trace = read_one_id(&events);
        let job = |index| trace.ranges_named("job").nth(index).unwrap();
        assert_eq!(job(0).end().unwrap().as_micros(), u128::from(first_end));
        assert_eq!(trace.range("step").parent(), Some(job(0)));
        let report = nvtx_trace::stats::ranges(&trace);
        assert_eq!(report.named("job").unwrap().inclusive.as_micros(), 10);
    }
}

#[test]
fn work_that_moves_between_threads_still_nests() {
    let trace = read_one_id(&[
        ('b', "root", 0, 1),
        ('b', "middle", 1, 2),
        ('b', "leaf", 2, 1),
        ('e', "leaf", 3, 1),
        ('e', "middle", 4, 2),
        ('e', "root", 5, 1),
    ]);
    assert_eq!(trace.tree(), "root\n  middle\n    leaf");
}

#[test]
fn a_range_inside_two_that_cross_is_reported() {
    let crossing = [('b', "a", 0, 1), ('b', "b", 1, 1), ('e', "a", 4, 1), ('e', "b", 5, 1)];
    assert!(warnings(&read_one_id(&crossing)).is_empty());
    let inner = [('b', "inner", 2, 1), ('e', "inner", 3, 1)];
    assert_eq!(
        warnings(&read_one_id(&[&crossing[..], &inner].concat())),
        [
            "guessed the parent of 1 async range, inside two of one id that overlap without nesting; \
          their times may be off"
        ]
    );
}

#[test]
fn ranges_that_touch_are_paired_in_any_order() {
    let async_events = [('b', "a", 0, 1), ('e', "a", 1, 2), ('b', "a", 1, 2), ('e', "a", 2, 2)];
    let pushed = [('B', "a", 0, 1), ('E', "a", 1, 1), ('B', "b", 1, 1), ('E', "b", 2, 1)];
    for events in [async_events, pushed] {
        for order in [[1, 2, 3, 0], [2, 0, 1, 3], [3, 2, 1, 0]] {
            let trace = read_one_id(&order.map(|place| events[place]));
            let micros = trace.ranges().map(|range| range.duration().unwrap().as_micros());
            assert_eq!(micros.collect::<Vec<_>>(), [1, 1], "{events:?} in the order {order:?}");
        }
    }
    let empty = [('e', "a", 2, 1), ('e', "b", 1, 1), ('b', "b", 1, 1), ('b', "a", 0, 1)];
    assert_eq!(ranges(&read_one_id(&empty)), [":a 0..2000 async", ":b 1000..1000 async in a"]);
}

#[test]
fn an_end_may_bring_the_payload_and_another_name() {
    let trace = read(&[
        "'ph':'B','name':'read','ts':0",
        "'ph':'E','name':'done','ts':1,'args':{'payload':4096}",
    ]);
    assert_eq!(trace.range("read").payload(), Some(Payload::U64(4096)));
}

#[test]
fn complete_events_with_the_same_times_nest_as_the_files_others_do() {
    let mut events = [
        "'name':'root','ts':0,'dur':9",
        "'name':'wrapper','ts':1,'dur':2",
        "'name':'work','ts':1,'dur':2",
    ];
    for _ in 0..2 {
        assert_eq!(read(&events).tree(), "root\n  wrapper\n    work");
        events.reverse();
    }
}

#[test]
fn a_stray_async_end_closes_nothing() {
    let trace = read(&[
        "'ph':'e','name':'a','id':1,'ts':0",
        "'ph':'b','name':'a','id':1,'ts':1",
        "'ph':'e','name':'other','id':1,'ts':2",
        "'ph':'e','name':'a','id':1,'ts':3",
        "'ph':'b','name':'a','id':1,'ts':3",
        "'ph':'e','name':'a','id':1,'ts':5",
    ]);
    assert_eq!(ranges(&trace), [":a 1000..3000 async", ":a 3000..5000 async"]);
    assert_eq!(trace.faults().to_string(), "2 unmatched ends");
}

#[test]
fn an_async_end_finds_its_name_among_any_number() {
    let event = |phase, name, time| format!("'ph':'{phase}','name':'{name}','id':1,'ts':{time}");
    let events: Vec<_> =
        (0..400).map(|time| event(if time < 200 { 'b' } else { 'e' }, time % 200, time)).collect();
    let trace = read(&events.iter().map(String::as_str).collect::<Vec<_>>());
    let micros = trace.ranges().map(|range| range.duration().unwrap().as_micros());
    assert_eq!(micros.collect::<Vec<_>>(), [200; 200]);
}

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
fn times_lose_no_digit_and_may_be_strings_or_negative() {
    let since_1970 = read(&["'name':'a','ts':1766643830123456.789,'dur':'0.002'"]);
    assert_eq!(ranges(&since_1970), [":a 1766643830123456789..1766643830123456791"]);
    let negative = read(&["'name':'a','ts':-2,'dur':1", "'ph':'X','name':'b','ts':'1','dur':-1"]);
    assert_eq!(ranges(&negative), [":a 0..1000", ":b 3000.."]);
}

#[test]
fn threads_may_have_any_id() {
    let trace = read(&[
        "'ph':'i','ts':1,'pid':'12','tid':'13'",
        "'ph':'i','ts':1,'pid':12,'tid':13",
        "'ph':'i','ts':1,'pid':'GPU','tid':'stream 7'",
        "'ph':'I','ts':1,'pid':'GPU','tid':140234567890123",
        "'ph':'M','name':'thread_name','pid':12,'tid':13,'args':{'name':'main'}",
        "'ph':'M','name':'process_name','pid':12,'args':{'name':'app'}",
    ]);
    let names: Vec<String> = trace.threads().map(|thread| thread.to_string()).collect();
    assert_eq!(names, ["main", "stream 7", "140234567890123"]);
    assert_eq!((trace.marks().count(), trace.warnings().len()), (4, 0));
}

#[test]
fn odd_names_and_arguments_are_taken_as_they_come() {
    let trace = read(&[
        r"'ph':'i','ts':1,'name':'a\'}]\\\u00e9\ud83d\ude80','args':{'payload':-3,'color':'red'}",
        r"'ph':'i','ts':2,'name':'half \ud83d','args':[1]",
        "'ph':'i','ts':3,'name':42,'args':{'payload':0.5,'x':{'y':[]}}",
    ]);
    let marks: Vec<_> = trace.marks().map(|mark| (mark.name(), mark.payload())).collect();
    assert_eq!(marks[0], ("a\"}]\\é🚀", Some(Payload::I64(-3))));
    assert!(marks[1].0.starts_with("half \u{FFFD}"));
    assert_eq!(marks[2], ("42", Some(Payload::F64(0.5))));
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
        "'ph':'s','ts':1",
        "'ph':'X','ts':'1,5','dur':1",
        "'ph':'B'",
    ]);
    assert_eq!(
        warnings(&trace),
        [
            "skipped 2 invalid events; line 4, column 1: `ts` is \"1,5\", which is no time in microseconds",
            "skipped 2 events that NVTX has no match for (ph C, s)"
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

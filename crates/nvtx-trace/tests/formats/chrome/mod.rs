mod arguments;
mod pairs;
mod producers;
mod syntax;

use nvtx_trace::{Payload, Trace};

use crate::support::{open, ranges};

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

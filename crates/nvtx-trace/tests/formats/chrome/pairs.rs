//! Ranges that are written as a beginning and an end.

use nvtx_trace::{Payload, Trace};

use super::read;
use crate::support::{ranges, warnings};

/// Events of one id, each a phase, a name, a time and a thread.
fn read_one_id(events: &[(char, &str, u32, u32)]) -> Trace {
    let fields = |&(phase, name, time, tid)| {
        format!("'ph':'{phase}','name':'{name}','id':0,'ts':{time},'tid':{tid}")
    };
    let events: Vec<String> = events.iter().map(fields).collect();
    read(&events.iter().map(String::as_str).collect::<Vec<_>>())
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
fn processes_that_share_an_id_keep_their_own_ranges() {
    let trace = read(&[
        "'ph':'b','name':'a','id':1,'ts':0,'pid':1",
        "'ph':'b','name':'a','id':1,'ts':1,'pid':2",
        "'ph':'e','name':'a','id':1,'ts':2,'pid':1",
        "'ph':'e','name':'a','id':1,'ts':4,'pid':2",
        "'ph':'b','name':'local','id2':{'local':1},'ts':5,'pid':1",
        "'ph':'e','name':'local','id2':{'local':1},'ts':6,'pid':2",
    ]);
    assert_eq!(ranges(&trace), [":a 0..2000 async", ":a 1000..4000 async", ":local 5000.. async"]);
    assert_eq!(warnings(&trace), [""; 0]);
}

#[test]
fn an_end_without_a_beginning_closes_nothing_in_the_events_either() {
    let json = r#"[{"ph":"X","name":"open","cat":"nvtx.links","ts":1}, {"ph":"E","ts":3}]"#;
    let again = nvtx_trace::Trace::from_iter(crate::support::open(json).events());
    assert_eq!((again.faults().unclosed, again.faults().unmatched_pops), (1, 1));
}

//! Arguments, counters and flows, as fields, samples and edges.

use nvtx_trace::Timeline;

use super::{array, read};
use crate::support::{file, open, warnings};

#[test]
fn arguments_are_typed_fields_and_an_end_has_the_last_word() {
    let trace = read(&[
        "'ph':'B','name':'a','ts':0,'args':{'n':1,'file':'7','none':null,'data':{'x':{'y':true}}}",
        "'ph':'E','ts':1,'args':{'n':-2,'dims':[[1, 2]],'color':'red','category':1.5}",
    ]);
    let fields = trace.range("a").fields().map(|(name, value)| format!("{name} {value:?}"));
    assert_eq!(
        fields.collect::<Vec<_>>(),
        [
            "n Number(I64(-2))",
            "file Text(\"7\")",
            "data.x.y Bool(true)",
            "dims Text(\"[[1, 2]]\")",
            "color Text(\"red\")",
            "category Number(F64(1.5))"
        ]
    );
}

#[test]
fn each_series_of_a_counter_is_a_counter() {
    let trace = read(&[
        "'ph':'C','name':'heap','ts':2,'args':{'used':5,'free':'0.5','note':'x'}",
        "'ph':'C','name':'heap','ts':1,'args':{'used':3}",
        "'ph':'C','name':'jobs','cat':'app','id':'0x1','ts':1,'args':{'value':-1}",
    ]);
    let counters = trace.counters().map(|counter| {
        let samples =
            counter.samples().map(|(time, value)| format!(" {}={value}", time.as_micros()));
        format!("{}:{}{}", counter.domain(), counter.name(), samples.collect::<String>())
    });
    assert_eq!(
        counters.collect::<Vec<_>>(),
        [":heap.free 2=0.5", ":heap.used 1=3 2=5", "app:jobs[0x1] 1=-1"]
    );
    assert_eq!(warnings(&trace), [""; 0]);
}

const FLOWS: [&str; 14] = [
    "'ph':'X','name':'post','ts':0,'dur':4,'tid':1",
    "'ph':'X','name':'relay','ts':5,'dur':2,'tid':2",
    "'ph':'X','name':'idle','ts':7,'dur':3,'pid':2",
    "'ph':'X','name':'run','ts':11,'dur':2,'pid':2",
    "'ph':'f','name':'next','id':1,'ts':8,'pid':2",
    "'ph':'s','name':'next','id':1,'ts':1,'tid':1",
    "'ph':'t','name':'next','id':1,'ts':6,'tid':2",
    "'ph':'s','name':'graph','id':1,'ts':6,'tid':2",
    "'ph':'f','name':'graph','id':1,'ts':3,'tid':1,'bp':'e'",
    "'ph':'f','name':'graph','id':1,'ts':7,'pid':2,'bp':'e'",
    "'ph':'f','name':'alone','id':2,'ts':7,'pid':2,'bp':'e'",
    "'ph':'X','name':'send','ts':20,'dur':1,'bind_id':'0x9','flow_out':true",
    "'ph':'B','name':'receive','ts':22,'tid':2,'bind_id':'0x9','flow_in':true",
    "'ph':'E','ts':23,'tid':2",
];

fn edges(timeline: &Timeline) -> Vec<String> {
    let describe = |edge: nvtx_model::Edge<'_>| {
        let [from, to] = [edge.from, edge.to].map(|end| end.range.unwrap().name());
        format!("{}: {from} -> {to} at {}", edge.name, edge.to.time.as_micros())
    };
    timeline.edges().map(describe).collect()
}

const EDGES: [&str; 5] = [
    "next: post -> relay at 6",
    "next: relay -> run at 11",
    "graph: relay -> post at 3",
    "graph: relay -> idle at 7",
    "send: send -> receive at 22",
];

#[test]
fn flows_are_edges_between_ranges() {
    assert_eq!(edges(&Timeline::open(file(array(&FLOWS))).unwrap()), EDGES);
    assert_eq!(edges(&open(array(&FLOWS))), EDGES);
}

#[cfg(feature = "export")]
#[test]
fn flows_survive_an_export() {
    let copy = file("");
    let mut writer = nvtx_formats::ChromeWriter::new(copy.as_file());
    nvtx_formats::read_files(&[file(array(&FLOWS))], &|_| {}, &mut writer).unwrap();
    writer.finish().unwrap();
    assert_eq!(edges(&Timeline::open(&copy).unwrap()), EDGES);
}

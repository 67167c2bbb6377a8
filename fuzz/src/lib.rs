//! What the fuzz targets share: open bytes as a file, then use all that was read.

use std::hint::black_box;
use std::io::{Write, sink};
use std::path::Path;

use nvtx_analysis::{KernelTally, Selection};
use nvtx_trace::{Event, EventKind, Timeline, Trace, stats};
use tempfile::NamedTempFile;

/// Opens `bytes` as a user's file would be. A refusal must be one printable line.
pub fn open(bytes: &[u8]) -> Option<Trace> {
    open_file(file_of(bytes).path())
}

pub fn open_file(file: &Path) -> Option<Trace> {
    Trace::open(file).inspect_err(|error| assert_printable(&error.to_string())).ok()
}

pub fn file_of(bytes: &[u8]) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    file
}

/// Walks every view, runs every export, and checks those that must read back.
pub fn exercise(trace: &Trace) {
    walk(trace);
    report(trace);
    // A page takes long, whatever is on it.
    if trace.events().count().is_multiple_of(8) {
        trace.write_html("", sink()).unwrap();
    }
    let copy = nvtx_model::Trace::from_iter(trace.events());
    walk(&copy.excerpt(0..=u64::MAX, |range| range.position() % 3 > 0, |_, _| true));
    trace.write_perfetto(sink()).unwrap();
    trace.write_folded(sink()).unwrap();

    let mut ndjson = Vec::new();
    trace.write_ndjson(&mut ndjson).unwrap();
    assert!(Trace::read_ndjson(&ndjson[..]).unwrap().events().eq(with_distinct_fields(trace)));

    // Times in Chrome JSON are signed.
    if trace.events().all(|event| event.time < i64::MAX as u64) {
        let mut chrome = Vec::new();
        trace.write_chrome(&mut chrome).unwrap();
        assert_eq!(spans(&open(&chrome).unwrap()), spans(trace));
    }
}

/// The events as ndjson has them: of an event's fields with one name, the later value holds.
fn with_distinct_fields(trace: &Trace) -> Vec<Event<&str>> {
    let mut events: Vec<Event<&str>> = Vec::new();
    for event in trace.events() {
        let mut fields = events.iter_mut().rev().take_while(|own| field_name(own).is_some());
        match fields.find(|own| field_name(own) == field_name(&event)) {
            Some(earlier) => *earlier = event,
            None => events.push(event),
        }
    }
    events
}

fn field_name<'a>(event: &Event<&'a str>) -> Option<&'a str> {
    if let EventKind::Field { name, .. } = event.kind { Some(name) } else { None }
}

fn report(timeline: &Timeline) {
    black_box((stats::ranges(timeline), stats::calls(timeline), stats::threads(timeline)));
    timeline.calls().take(16).for_each(|call| drop(black_box(stats::critical_path(call))));
    let mut kernels = KernelTally::default();
    kernels.add(timeline, &Selection::ALL);
    black_box((kernels.finish(), nvtx_analysis::devices(timeline, &Selection::ALL, 5)));
}

fn spans(timeline: &Timeline) -> Vec<impl Ord + std::fmt::Debug> {
    let mut spans: Vec<_> = timeline
        .ranges()
        .map(|range| {
            let name = (range.domain().to_owned(), range.name().to_owned());
            (range.start(), range.end(), range.kind(), range.thread().id(), name)
        })
        .collect();
    spans.sort();
    spans
}

fn walk(timeline: &nvtx_model::Timeline) {
    timeline.warnings().for_each(assert_printable);
    black_box((timeline.faults().to_string(), timeline.end() - timeline.start()));
    timeline.threads().for_each(|thread| assert_printable(&thread.to_string()));
    for range in timeline.ranges() {
        assert!(range.exclusive() <= range.duration());
        assert!(range.children().all(|child| child.parent() == Some(range)));
        black_box((range.ancestors().count(), range.marks().count(), range.overlap(range)));
        black_box((range.payload(), range.color(), range.category(), range.is_poll()));
        black_box((range.call(), range.task()));
    }
    for mark in timeline.marks() {
        black_box((mark.time(), mark.ancestors().count(), mark.call(), mark.category()));
    }
    for call in timeline.calls() {
        assert!(call.tasks().all(|task| task.call() == call));
        black_box(std::iter::successors(Some(call), |call| call.parent()).count());
        black_box((call.name(), call.color(), call.duration(), call.children().count()));
    }
    for task in timeline.tasks() {
        assert!(task.end().is_none_or(|end| end >= task.start()));
        black_box((task.wait(), task.submitter(), task.ranges().count(), task.stretches().count()));
    }
}

fn assert_printable(text: &str) {
    assert!(!text.contains(char::is_control), "{text:?}");
}

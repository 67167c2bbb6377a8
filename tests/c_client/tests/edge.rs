//! A binary of its own, since it takes every thread.

use nvtx_capture::{EventKind, Trace, capture_all_threads};

/// The ranges, marks and names that an Nsight export has too, without times or ids.
fn exported(trace: &Trace) -> Vec<String> {
    let ranges = trace.ranges().map(|range| {
        let looks =
            (range.domain(), range.name(), range.color(), range.payload(), range.category());
        format!("{:?}", (looks, range.kind(), range.end().is_some(), range.thread().name()))
    });
    let marks =
        trace.marks().map(|mark| format!("{:?}", (mark.domain(), mark.name(), mark.payload())));
    let mut names: Vec<_> = trace
        .events()
        .filter_map(|event| match event.kind {
            EventKind::Push(range) if range.registered => {
                Some(format!("registered {}", range.name))
            }
            EventKind::NameCategory { .. }
            | EventKind::CreateDomain { .. }
            | EventKind::DestroyDomain { .. } => Some(format!("{:?}", event.kind)),
            _ => None,
        })
        .collect();
    names.sort();
    ranges.chain(marks).chain(names).collect()
}

#[test]
fn c_that_is_linked_in_yields_what_nsight_exported() {
    let (_, ours) = capture_all_threads(|| c_client::edge());
    let theirs =
        Trace::open(concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/nsys/edge.sqlite")).unwrap();
    assert_eq!(exported(&ours), exported(&theirs));
    assert_eq!(ours.faults().to_string(), "2 unclosed ranges, 1 unmatched pop");

    // Nsight keeps no resources.
    let created = ours.events().find_map(|event| match event.kind {
        EventKind::CreateResource {
            id, domain: "alpha", name: "pool", identifier: 0x1234, ..
        } => Some(id),
        _ => None,
    });
    assert!(
        ours.events()
            .any(|event| event.kind == EventKind::DestroyResource { id: created.unwrap() })
    );
}

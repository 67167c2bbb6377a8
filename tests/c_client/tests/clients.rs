//! Clients other than our own.

use nvtx_capture::capture;
use nvtx1 as nvtx;

#[test]
fn careless_calls_are_recorded_as_far_as_they_make_sense() {
    let ((), trace) = capture(|| c_client::careless());
    trace.assert_balanced();
    let ranges: Vec<_> = trace.range("outer").children().map(|range| range.name().len()).collect();
    assert_eq!(ranges, [0, 0, 0, 0, 65_536]);
    let marks: Vec<_> = trace.marks().map(|mark| (mark.name(), mark.category_number())).collect();
    let texts = [("bad \u{FFFD} text", None), ("w\u{FFFD}\u{FFFD}", None)];
    assert_eq!(
        marks,
        [&[("", Some(7)), ("unknown types", None), ("", None), ("", None)], &texts[..]].concat()
    );
    assert!(trace.marks().all(|mark| mark.payload().is_none() && mark.color().is_none()));
}

#[test]
fn the_nvtx_crate_is_recorded() {
    let ((), trace) = capture(|| {
        nvtx::name_thread!("old client");
        nvtx::range_push!("outer {}", 1);
        let id = nvtx::range_start!("started");
        nvtx::mark!("mark");
        nvtx::range_pop!();
        std::thread::spawn(move || nvtx::range_end!(id)).join().unwrap();
    });
    assert_eq!(trace.tree(), "outer 1\n  started\n  • mark");
    assert_eq!(trace.range("started").thread().name(), Some("old client"));
}

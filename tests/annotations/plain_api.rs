//! Domains and their guards, without macros.

use nvtx_capture::RangeKind;
use nvtx_runtime::{Attributes, Color, Domain, Level, nvtx_task};

use crate::{assert_tree, marks_during, trace_of};

static IO: Domain = Domain::new("io");

#[test]
fn guards_nest_and_carry_their_attributes() {
    let trace = trace_of(|| {
        let _outer = IO.push(&String::from("outer"));
        let attributes = Attributes::new("inner").payload(2.5).category("plain");
        let inner = IO.push(attributes.color(Color::Rgb(0x123456)));
        Domain::GLOBAL.mark("in inner");
        drop(inner);
        IO.mark("in outer");
        IO.mark(Attributes::new("hidden").level(Level::Debug));
    });
    assert_tree(
        &trace,
        "
        outer [io]
          inner category=plain payload=2.5
            • in inner []
          • in outer",
    );
    assert_eq!(trace.range("inner").color().unwrap().rgb(), 0x123456);
}

#[test]
fn started_ranges_overlap_and_end_on_any_thread() {
    let trace = trace_of(|| {
        let first = IO.start("first");
        IO.mark("a");
        let _second = IO.start("second");
        IO.mark("b");
        std::thread::spawn(move || first.end()).join().unwrap();
        IO.mark("c");
    });
    assert!(trace.ranges().all(|range| range.kind() == RangeKind::StartEnd));
    assert_eq!(marks_during(&trace, trace.range("first")), ["a", "b"]);
    assert_eq!(marks_during(&trace, trace.range("second")), ["b", "c"]);
}

#[test]
fn a_pushed_range_can_open_a_call() {
    let trace = trace_of(|| {
        let _call = IO.push(Attributes::new("call").color(Color::Auto));
        IO.start(Attributes::new("started").color(Color::Inherit)).end();
        std::thread::spawn(nvtx_task!(|| ())).join().unwrap();
    });
    assert_tree(&trace, "call [io] call 1\n  started\n  task");
    assert!(trace.ranges().all(|range| range.color() == trace.range("call").color()));
}

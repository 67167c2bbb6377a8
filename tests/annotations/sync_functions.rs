//! Where a pushed range begins and ends.

use std::panic::catch_unwind;

use nvtx_capture::RangeKind;
use nvtx_runtime::{nvtx_mark, nvtx_range, nvtx_scope};

use crate::{assert_tree, fail, trace_of};

struct Marks(&'static str);

impl Drop for Marks {
    fn drop(&mut self) {
        let name = self.0;
        nvtx_mark!("drop {name}");
    }
}

#[nvtx_range(name = "leave", payload = way)]
fn leave(way: u8) -> Option<u8> {
    match way {
        0 => return None,
        1 => None?,
        2 => fail(),
        _ => {}
    }
    nvtx_mark!("end");
    Some(way)
}

#[test]
fn a_range_closes_however_its_function_is_left() {
    let trace = trace_of(|| [0, 1, 2, 3].map(|way| catch_unwind(|| leave(way))));
    assert_tree(
        &trace,
        "
        leave [annotations] payload=0
        leave [annotations] payload=1
        leave [annotations] payload=2 outcome=panic
        leave [annotations] payload=3
          • end",
    );
    assert!(trace.ranges().all(|range| range.kind() == RangeKind::PushPop));
}

#[test]
fn a_range_covers_its_locals_and_temporaries() {
    #[nvtx_range(name = "work")]
    fn work(_parameter: Marks) -> usize {
        let _local = Marks("local");
        Marks("temporary").0.len()
    }

    assert_tree(
        &trace_of(|| work(Marks("parameter"))),
        "
        work [annotations]
          • drop temporary
          • drop local
        • drop parameter [annotations]",
    );
}

#[test]
fn recursion_nests() {
    #[nvtx_range(name = "down", payload = depth)]
    extern "C" fn down(depth: u8) {
        if depth > 0 {
            down(depth - 1);
        }
    }

    let trace = trace_of(|| down(2));
    assert_tree(&trace, "down [annotations] payload=2\n  down payload=1\n    down payload=0");
}

#[test]
fn a_function_that_returns_a_lazy_value_covers_only_its_making() {
    #[nvtx_range(name = "make")]
    fn make() -> impl Iterator<Item = ()> {
        std::iter::once_with(|| nvtx_mark!("next"))
    }

    assert_tree(&trace_of(|| make().count()), "make [annotations]\n• next [annotations]");
}

#[test]
fn a_scope_lasts_to_the_end_of_its_block() {
    let trace = trace_of(|| {
        nvtx_scope!("all");
        for step in 0..3 {
            nvtx_scope!("step", payload = step);
            if step == 1 {
                continue;
            }
            nvtx_scope!("rest");
        }
        nvtx_mark!("done");
    });
    assert_tree(
        &trace,
        "
        all [annotations]
          step payload=0
            rest
          step payload=1
          step payload=2
            rest
          • done",
    );
}

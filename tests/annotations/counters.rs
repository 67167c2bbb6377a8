//! `nvtx_counter!` and `Domain::counter`.

use nvtx_capture::Value;
use nvtx_runtime::{Domain, nvtx_counter};

use crate::{fail, trace_of};

#[test]
fn sites_that_share_a_name_share_a_counter() {
    const NAME: &str = "depth";
    let trace = trace_of(|| {
        (1..=2_usize).for_each(|depth| nvtx_counter!("depth", depth));
        nvtx_counter!(NAME, -3);
        Domain::new("annotations").counter("depth", 4_u8);
    });
    assert_eq!(trace.counters().count(), 1);
    trace.assert_counter("depth", [1, 2, -3, 4]);
}

#[test]
fn a_counter_has_a_domain_a_unit_and_a_level_and_loses_no_digit() {
    let trace = trace_of(|| {
        nvtx_counter!("free", u64::MAX, domain = "memory", unit = "bytes");
        nvtx_counter!("load", 0.25);
        nvtx_counter!(
            "hidden",
            {
                fail();
                1
            },
            level = debug
        );
    });
    let seen: Vec<_> = trace
        .counters()
        .map(|it| (it.domain(), it.name(), it.unit(), it.values().collect::<Vec<_>>()))
        .collect();
    assert_eq!(seen.len(), 2);
    assert!(
        seen.contains(&("memory", "free", "bytes", vec![Value::Number(u64::MAX.into())])),
        "{seen:?}"
    );
    assert!(
        seen.contains(&("annotations", "load", "", vec![Value::Number(0.25.into())])),
        "{seen:?}"
    );
}

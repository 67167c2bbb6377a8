//! What Nsight shows of async code, and of `tracing`'s spans.

use nvtx_trace::RangeKind;

use crate::programs::example;
use crate::support::Lab;

#[test]
#[ignore = "needs Nsight Systems"]
fn each_request_of_the_tokio_service_keeps_its_colour_and_its_work() {
    let trace = Lab::new().profile(&[&example("tokio_service")]);
    let request = |id: u32| {
        let call = id + 1;
        format!(
            "\
connection [tokio_service]
  handle call {call} payload={id}
    ask_cache
    • cache timed out
    gather
      shard
        query payload=0
      shard
        query payload=1
    digest payload=100000
"
        )
    };
    assert_eq!(trace.tree(), (0..6).map(request).collect::<String>().as_str());

    for range in trace.ranges().filter(|range| range.name() != "connection") {
        let handle = range.call().unwrap().range().unwrap();
        assert!(range.color().is_some() && range.color() == handle.color(), "{range:?}");
        let is_on_a_worker = ["shard", "digest"].contains(&range.name());
        assert_eq!(range.kind() == RangeKind::PushPop, is_on_a_worker, "{range:?}");
        assert!(range.thread().name().unwrap().starts_with("tokio-"), "{range:?}");
    }
    // Each query sleeps for at least a millisecond, which is in its range.
    assert!(trace.ranges_named("query").all(|query| query.duration().unwrap().as_millis() >= 1));
}

#[test]
#[ignore = "needs Nsight Systems"]
fn spans_are_ranges_named_with_their_fields() {
    let trace = Lab::new().profile(&[&example("tracing_spans")]);
    let expected = "\
prove{segment=41,phase=prover}
  3× commit payload=65536
  • proved{segment=41}
prove{segment=42,phase=prover}
  3× commit payload=65536
  • proved{segment=42}";
    assert_eq!(trace.tree(), expected);
}

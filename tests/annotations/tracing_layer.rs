//! `tracing`'s spans as ranges.

use std::fmt;

use nvtx_capture::{Trace, Value};
use nvtx_runtime::tracing::{NvtxConfig, NvtxLayer};
use nvtx_runtime::{nvtx_mark, nvtx_range};
use tracing::field::Empty;
use tracing::{Instrument, Level, debug_span, info_span, trace_span};
use tracing_subscriber::layer::SubscriberExt;

use crate::support::{block_on, in_own_process, pause};
use crate::{assert_tree, marks_during, names, trace_of};

fn through<T>(layer: NvtxLayer, work: impl FnOnce() -> T) -> Trace {
    trace_of(|| tracing::subscriber::with_default(tracing_subscriber::registry().with(layer), work))
}

fn by_default<T>(work: impl FnOnce() -> T) -> Trace {
    through(NvtxLayer::new(NvtxConfig::default()), work)
}

struct NeverFormatted;

impl fmt::Debug for NeverFormatted {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        panic!("a hidden field was formatted")
    }
}

#[test]
fn each_enter_is_a_range_named_with_the_fields() {
    let trace = by_default(|| {
        let span = info_span!("prove", segment = 42, phase = "prover");
        (0..3).for_each(|_| span.in_scope(|| info_span!("step").in_scope(|| ())));
        info_span!("never entered")
    });
    assert_tree(&trace, "3× prove{segment=42,phase=prover}\n  step");
}

#[test]
fn an_instrumented_future_is_a_range_per_poll() {
    let trace = by_default(|| block_on(pause().instrument(info_span!("wait"))));
    // `tracing` also enters the span to drop the future.
    assert_tree(&trace, "3× wait");
}

#[test]
fn values_are_kept_intact() {
    let trace = by_default(|| {
        let span = info_span!("s", a = "{x}", b = "1\0", c = ?"q", d = %1.0, e = 1.0, late = Empty);
        span.in_scope(|| ());
        span.record("late", "}").in_scope(|| ());
    });
    let fields = "a={x},b=1␀,c=\"q\",d=1,e=1.0";
    assert_eq!(names(&trace), [format!("s{{{fields}}}"), format!("s{{{fields},late=}}}}")]);
}

#[test]
fn a_late_field_shows_from_the_next_enter() {
    let trace = by_default(|| {
        let span = info_span!("job", rows = Empty, done = Empty);
        span.in_scope(|| span.record("done", false));
        span.in_scope(|| span.record("rows", 5).record("done", true));
        span.in_scope(|| ());
    });
    assert_eq!(names(&trace), ["job", "job{done=false}", "job{done=true,rows=5}"]);
}

#[test]
fn a_spans_fields_are_typed_and_do_not_split_its_row() {
    let trace = through(NvtxLayer::default().with_payload_field("bytes"), || {
        for id in 0..3 {
            let span = info_span!("serve", id, ok = true, path = "/a", rows = Empty, bytes = Empty);
            span.in_scope(|| span.record("rows", 2.5).record("bytes", 4096_u64));
        }
    });
    let last = trace.range("serve{id=2,ok=true,path=/a}");
    let fields: Vec<_> = last.fields().collect();
    let [id, rows] = [2_i64.into(), 2.5.into()].map(Value::Number);
    assert_eq!(
        fields,
        [("id", id), ("ok", Value::Bool(true)), ("path", Value::Text("/a")), ("rows", rows)]
    );
    assert_eq!((last.payload(), last.file()), (Some(4096_u64.into()), Some(file!())));
    assert_eq!(nvtx_capture::stats::ranges(&trace).named("serve").unwrap().durations.count(), 3);
}

#[test]
fn spans_above_the_level_are_not_formatted() {
    let work = || {
        let _shown = info_span!("info").entered();
        let hidden = trace_span!("trace", early = ?NeverFormatted, late = Empty).entered();
        hidden.record("late", tracing::field::debug(NeverFormatted));
        tracing::info!(unasked = ?NeverFormatted);
        debug_span!("debug").in_scope(|| ());
    };
    assert_tree(&by_default(work), "info");
    let verbose = NvtxLayer::new(NvtxConfig { max_level: Level::DEBUG });
    assert_tree(&through(verbose, work), "info\n  debug");
}

#[test]
fn a_guard_dropped_out_of_order_closes_no_other_range() {
    let trace = by_default(|| {
        let first = info_span!("first").entered();
        let second = info_span!("second").entered();
        drop(first);
        nvtx_runtime::nvtx_mark!("still second");
        drop(second);
        nvtx_runtime::nvtx_mark!("neither");
    });
    assert_eq!(marks_during(&trace, trace.range("second")), ["still second"]);
    assert_eq!(marks_during(&trace, trace.range("first")), [""; 0]);
}

#[test]
fn a_span_may_be_entered_again_and_on_other_threads() {
    let trace = by_default(|| {
        let span = info_span!("shared");
        let _entered = (span.enter(), span.enter());
        std::thread::scope(|scope| {
            scope.spawn(nvtx_runtime::nvtx_task!(|| span.in_scope(|| ())));
        });
    });
    assert_tree(&trace, "shared\n  shared\n    task [annotations]\n      shared []");
}

#[test]
fn events_can_be_marks() {
    let trace = through(NvtxLayer::default().with_events_as_marks(), || {
        let _span = info_span!("span").entered();
        tracing::warn!(attempt = 2, "retry in {} s", 3);
        tracing::info!(name: "flush", bytes = 10);
        tracing::debug!(hidden = ?NeverFormatted);
    });
    assert_tree(&trace, "span\n  • retry in 3 s{attempt=2}\n  • flush{bytes=10}");
}

#[test]
fn the_targets_crate_can_be_the_domain() {
    let trace = through(NvtxLayer::default().with_crate_domains(), || {
        let _own = info_span!("own").entered();
        info_span!(target: "hyper::proto::h1", "foreign").in_scope(|| ());
    });
    assert_tree(&trace, "own [annotations]\n  foreign [hyper]");
}

#[test]
fn a_field_can_be_the_payload() {
    let trace = through(NvtxLayer::default().with_payload_field("bytes"), || {
        info_span!("read", bytes = 512_u64, file = "a").in_scope(|| ());
        info_span!("text", bytes = "many").in_scope(|| ());
        info_span!("late", bytes = Empty).record("bytes", -1).in_scope(|| ());
        info_span!("known", bytes = "?").record("bytes", 3).in_scope(|| ());
        info_span!("lost", bytes = 3).record("bytes", "?").in_scope(|| ());
    });
    assert_tree(
        &trace,
        "
        read{file=a} payload=512
        text{bytes=many}
        late payload=-1
        known payload=3
        lost{bytes=?}",
    );
}

#[test]
fn the_filter_applies_to_spans() {
    in_own_process(&[("NVTX_FILTER", "hyper=off")], || {
        let trace = through(NvtxLayer::default().with_crate_domains(), || {
            info_span!(target: "hyper", "hidden").in_scope(|| info_span!("shown").in_scope(|| ()));
        });
        assert_tree(&trace, "shown [annotations]");
    });
}

#[test]
fn an_annotation_above_instrument_leaves_a_returned_future_in_its_span() {
    #[async_trait::async_trait]
    trait Store {
        #[nvtx_range(name = "range", domain = "own")]
        #[tracing::instrument(name = "span", skip_all, err)]
        async fn get(&self) -> Result<(), u8> {
            nvtx_mark!("body");
            Ok(())
        }
    }
    impl Store for () {}

    #[nvtx_range(name = "range", domain = "own")]
    #[tracing::instrument(name = "span")]
    fn ends_in_a_block() -> impl Future<Output = ()> {
        async move { nvtx_mark!("body") }
    }

    for trace in [by_default(|| block_on(().get())), by_default(|| block_on(ends_in_a_block()))] {
        assert_tree(&trace, "range [own]\n  span []\n    • body [annotations]\n  span []");
    }
}

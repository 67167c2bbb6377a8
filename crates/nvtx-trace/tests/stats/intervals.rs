//! Sources of whole intervals, and the calls that are derived from them.

use nvtx_model::{Attributes, Order, Point, Sink, Spans, ThreadId, Timeline, TraceBuilder, Value};
use nvtx_trace::{Trace, stats};

use crate::script::ns;

fn at(tid: u32, time: i64) -> Point {
    Point { thread: ThreadId { pid: 1, tid }, time, order: Order::in_file(0) }
}

fn pushed(spans: &mut Spans, name: &str, start: i64, end: i64) {
    let label = Spans::label(&Attributes::new(spans.intern(""), spans.intern(name)));
    spans.pushed(label, at(1, start), Some(at(1, end)));
}

fn trace(spans: Spans) -> Trace {
    let mut builder = TraceBuilder::default();
    builder.spans(spans).unwrap();
    builder.finish().into()
}

#[test]
fn a_range_that_crosses_another_keeps_its_children_and_its_thread() {
    let mut spans = Spans::default();
    for (name, start, end) in [("compute", 10, 50), ("marker", 0, 2), ("step", 1, 100)] {
        pushed(&mut spans, name, start, end);
    }
    let direct = trace(spans);
    for trace in [&direct, &direct.events().collect()] {
        assert_eq!(trace.tree(), "marker\nstep\n  compute");
        assert_eq!(
            (trace.range("step").exclusive(), stats::threads(trace)[0].busy),
            (Some(ns(59)), ns(100))
        );
    }
}

#[test]
fn an_edge_is_bound_to_the_ranges_at_its_ends() {
    let mut spans = Spans::default();
    pushed(&mut spans, "forward", 0, 10);
    pushed(&mut spans, "backward", 20, 30);
    let (domain, name) = (spans.intern("torch"), spans.intern("fwdbwd"));
    spans.edge(domain, name, at(1, 5), at(1, 20));
    let trace = trace(spans);
    let edges = trace.edges().map(|edge| (edge.name, edge.from.range, edge.to.range, edge.to.time));
    assert_eq!(
        Vec::from_iter(edges),
        [("fwdbwd", Some(trace.range("forward")), Some(trace.range("backward")), ns(20))]
    );
}

fn describe(timeline: &Timeline) -> Vec<String> {
    let ranges = timeline.ranges().map(|range| {
        let place = (range.kind(), range.parent().map(|parent| parent.name()), range.exclusive());
        format!("{range:?} {place:?} {:?}", range.field("n"))
    });
    let mut lines: Vec<_> = ranges.chain([timeline.faults().to_string()]).collect();
    lines.sort();
    lines
}

#[test]
fn derived_calls_add_up_to_the_same_ranges() {
    for seed in 0..300 {
        let (mut random, mut spans, mut keys) =
            (fastrand::Rng::with_seed(seed), Spans::default(), Vec::new());
        for n in 0..20u64 {
            let label =
                Spans::label(&Attributes::new(spans.intern("app"), spans.intern(&n.to_string())));
            let field = (spans.intern("n"), Value::Number(n.into()));
            let label = spans.with_fields(label, random.bool().then_some(field));
            let start = at(random.u32(..2), random.i64(-5..40));
            let end =
                (random.u8(..10) > 0).then(|| at(random.u32(..2), start.time + random.i64(0..20)));
            if random.u8(..4) > 0 {
                spans.pushed(label, start, end);
                continue;
            }
            let key = spans.started(label, start, end);
            if let Some(&outer) = random.choice(&keys) {
                spans.nest(key, outer);
            }
            keys.push(key);
        }
        let direct = trace(spans);
        let (derived, direct) = (describe(&direct.events().collect::<Trace>()), describe(&direct));
        derived
            .iter()
            .zip(&direct)
            .for_each(|(derived, line)| assert_eq!(derived, line, "seed {seed}"));
        assert_eq!(derived.len(), direct.len(), "seed {seed}");
    }
}

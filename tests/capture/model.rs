//! Random programs of ranges, calls, tasks and threads, against a simple model.

use nvtx_capture::{Pace, Range, Trace, capture, replay};
use nvtx_runtime::{Attributes, Color, Domain, nvtx_task};

use crate::POOL;

#[derive(Clone, Copy, Debug)]
enum Kind {
    Range,
    Call,
    OnThread,
    OnPool,
}

/// Each step has a number of its own, as its payload.
#[derive(Debug)]
struct Step {
    kind: Kind,
    number: u64,
    inner: Vec<Step>,
}

fn generate(random: &mut fastrand::Rng, depth: u32, count: &mut u64) -> Vec<Step> {
    let steps = if depth == 0 { 0 } else { random.usize(0..4) };
    let step = |_| {
        *count += 1;
        let kind = random.choice([Kind::Range, Kind::Call, Kind::OnThread, Kind::OnPool]).unwrap();
        Step { kind, number: 1_000_000 + *count, inner: generate(random, depth - 1, count) }
    };
    (0..steps).map(step).collect()
}

fn run(steps: &[Step]) {
    std::thread::scope(|threads| {
        POOL.in_place_scope(|pool| {
            for Step { kind, number, inner } in steps {
                let attributes = Attributes::new("step").payload(number);
                let domain = Domain::new(["even", "odd"][*number as usize % 2]);
                let job = || nvtx_task!(payload = number, move || run(inner));
                match kind {
                    Kind::Range => (domain.push(attributes), run(inner)).1,
                    Kind::Call => (domain.push(attributes.color(Color::Auto)), run(inner)).1,
                    Kind::OnThread => {
                        let job = job();
                        // A worker that blocked on a thread which needs the pool could starve it.
                        if rayon::current_thread_index().is_some() {
                            job()
                        } else {
                            drop(threads.spawn(job))
                        }
                    }
                    Kind::OnPool => {
                        let job = job();
                        pool.spawn(move |_| job());
                    }
                }
            }
        });
    });
}

/// A step's number, its parent's, and that of the step which opened its call.
type Place = (u64, Option<u64>, Option<u64>);

fn predict(steps: &[Step], parent: Option<u64>, call: Option<u64>, places: &mut Vec<Place>) {
    for Step { kind, number, inner } in steps {
        let call = match kind {
            Kind::Range => call,
            Kind::Call => Some(*number),
            Kind::OnThread | Kind::OnPool => call.or(Some(*number)),
        };
        places.push((*number, parent, call));
        predict(inner, Some(*number), call, places);
    }
}

fn observe(trace: &Trace) -> Vec<Place> {
    let number = |range: Range<'_>| range.payload().unwrap().as_u64().unwrap();
    let place = |range: Range<'_>| {
        let opener =
            range.call().map(|call| call.range().or_else(|| call.tasks().next()?.range()).unwrap());
        if range.task().is_some() {
            assert_eq!(range.color(), opener.unwrap().color());
        }
        (number(range), range.parent().map(number), opener.map(number))
    };
    let mut places: Vec<_> = trace.ranges().map(place).collect();
    places.sort_unstable();
    places
}

#[test]
fn random_programs_give_the_predicted_tree_and_survive_ndjson_and_replay() {
    let mut total = 0;
    for seed in 0..150 {
        let (mut count, mut expected) = (0, Vec::new());
        let program = generate(&mut fastrand::Rng::with_seed(seed), 5, &mut count);
        predict(&program, None, None, &mut expected);
        total += count;

        let ((), trace) = capture(|| run(&program));
        trace.assert_balanced();
        assert_eq!(observe(&trace), expected, "seed {seed}");
        assert_eq!(capture(|| run(&program)).1.tree(), trace.tree(), "seed {seed}");

        let mut text = Vec::new();
        trace.write_ndjson(&mut text).unwrap();
        let read = Trace::read_ndjson(&text[..]).unwrap();
        assert!(read.events().eq(trace.events()), "seed {seed}");

        let (_, replayed) = capture(|| replay(&read, Pace::AtOnce).unwrap());
        assert_eq!(replayed.tree(), trace.tree(), "seed {seed}");
        let looks = |range: Range<'_>| (range.color(), range.payload());
        assert!(replayed.ranges().map(looks).eq(trace.ranges().map(looks)), "seed {seed}");
    }
    assert!(total > 2_000, "the programs are too small to show much");
}

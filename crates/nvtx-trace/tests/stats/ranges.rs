use std::time::Duration;

use nvtx_trace::stats::{self, RangeStats};
use nvtx_trace::{Attributes, EventKind, Payload, RangeKind, Trace};

use crate::script::{job, ns, script};

fn row(trace: &Trace, name: &str) -> RangeStats {
    stats::ranges(trace).named(name).unwrap().clone()
}

/// Count, inclusive and exclusive time.
fn totals(trace: &Trace, name: &str) -> (u64, u128, u128) {
    let row = row(trace, name);
    (row.durations.count(), row.inclusive.as_nanos(), row.exclusive.as_nanos())
}

#[test]
fn exclusive_time_leaves_out_children_and_rows_are_ranked() {
    let trace =
        script().push(0, "outer").range("inner", 10, 40).range("inner", 50, 90).pop(100).trace();
    assert_eq!([totals(&trace, "outer"), totals(&trace, "inner")], [(1, 100, 30), (2, 70, 70)]);
    let keys: Vec<_> = stats::ranges(&trace).rows().iter().map(|row| row.key.to_string()).collect();
    assert_eq!(keys, ["app:outer", "app:inner"]);
}

#[test]
fn figures_agree_with_a_sorted_list() {
    let mut random = fastrand::Rng::with_seed(6);
    for count in (1..12).chain([99, 100, 101, 200, 1001]) {
        let mut durations: Vec<u64> = (0..count).map(|_| random.u64(..1000)).collect();
        let mut script = script();
        for (start, duration) in (0..).step_by(1000).zip(&durations) {
            script.range("a", start, start + duration);
        }
        let found = row(&script.trace(), "a").durations;
        durations.sort_unstable();
        let expected = [
            durations[0],
            durations.iter().sum::<u64>() / count as u64,
            (durations[(count - 1) / 2] + durations[count / 2]) / 2,
            durations[(count * 99).div_ceil(100) - 1],
            durations[count - 1],
        ];
        assert_eq!(
            [found.min(), found.mean(), found.median(), found.p99(), found.max()],
            expected.map(ns)
        );
    }
}

#[test]
fn recursion_counts_no_time_twice() {
    let trace = script().push(0, "f").push(10, "g").range("f", 20, 60).pop(70).pop(100).trace();
    assert_eq!(totals(&trace, "f"), (2, 100, 80));
    assert_eq!(row(&trace, "f").durations.sum(), ns(140));
}

#[test]
fn parallel_tasks_under_a_task_are_not_recursion() {
    let mut script = script();
    script.call(0, "read", 1).submit(0, job(1, 1)).pop(200);
    script.on(1).enter(0, job(1, 1)).submit(5, job(1, 2)).submit(5, job(1, 3)).exit(100, job(1, 1));
    let trace = script.on(2).run(job(1, 2), 10, 90).on(3).run(job(1, 3), 10, 80).trace();
    assert_eq!(trace.ranges().last().unwrap().parent().unwrap().name(), "task");
    assert_eq!(totals(&trace, "task"), (3, 250, 250));
}

#[test]
fn an_async_function_that_awaits_itself_is_recursion() {
    let mut script = script();
    script.begin_async(0, "f", 1).begin_async(10, "g", 2).begin_async(20, "f", 3);
    let trace = script.end_async(50, 3).end_async(60, 2).end_async(100, 1).trace();
    assert_eq!([totals(&trace, "f"), totals(&trace, "g")], [(2, 100, 80), (1, 50, 20)]);
}

#[test]
fn an_async_function_in_a_task_that_it_spawned_is_not() {
    let mut script = script();
    script.begin_async(0, "f", 1).submit(5, job(1, 0)).end_async(100, 1);
    script.on(1).enter(10, job(1, 0)).begin_async(20, "f", 2).end_async(50, 2).exit(60, job(1, 0));
    let trace = script.trace();
    assert_eq!(trace.ranges().last().unwrap().ancestors().last().unwrap().name(), "f");
    assert_eq!(totals(&trace, "f"), (2, 130, 80));
}

#[test]
fn overlapping_start_end_ranges_all_count() {
    let trace = script().start(0, "io", 1).start(10, "io", 2).end(50, 2).end(100, 1).trace();
    assert_eq!(totals(&trace, "io"), (2, 140, 140));
}

#[test]
fn domains_and_kinds_have_rows_of_their_own() {
    let mut script = script();
    script.begin_async(0, "f", 1).range("f", 10, 30).end_async(100, 1);
    script
        .event(200, EventKind::Push(Attributes::new("", "f")))
        .event(205, EventKind::Pop { domain: "" });
    let report = stats::ranges(&script.trace());
    let rows: Vec<_> =
        report.rows().iter().map(|row| (row.key.domain(), row.key.kind(), row.inclusive)).collect();
    use RangeKind::*;
    assert_eq!(rows, [("app", StartEnd, ns(100)), ("app", PushPop, ns(20)), ("", PushPop, ns(5))]);
}

#[test]
fn an_unclosed_range_is_counted_and_hides_no_time() {
    let trace = script().push(0, "f").range("f", 10, 30).trace();
    assert_eq!((totals(&trace, "f"), row(&trace, "f").unclosed), ((1, 20, 20), 1));
}

#[test]
fn payloads_add_up_but_call_indices_do_not() {
    let mut script = script();
    script
        .push_with(0, "read", Payload::U32(300))
        .pop(1000)
        .push_with(1000, "read", Payload::F64(0.5))
        .pop(2000);
    let trace = script
        .call(3000, "call", 7)
        .submit(3000, job(7, 1))
        .run(job(7, 1), 3100, 3200)
        .pop(4000)
        .trace();
    let read = row(&trace, "read");
    assert_eq!((read.payload_sum(), read.payload_rate()), (Some(300.5), Some(150_250_000.0)));
    assert_eq!(
        [row(&trace, "task").payload_sum(), row(&trace, "call").payload_sum()],
        [None, None]
    );
}

#[test]
fn exclusive_totals_are_the_sums_of_each_range_s() {
    let mut random = fastrand::Rng::with_seed(7);
    let (mut script, mut open) = (script(), Vec::new());
    for step in 1..3000u32 {
        let (time, name) = (u64::from(step) * 3, ["a", "b", "c"][random.usize(..3)]);
        if random.bool() {
            let serial = random.bool().then_some(step);
            match serial {
                Some(serial) => script.begin_async(time, name, serial),
                None => script.push(time, name),
            };
            open.push(serial);
        } else if let Some(serial) = open.pop() {
            match serial {
                Some(serial) => script.end_async(time, serial),
                None => script.pop(time),
            };
        }
    }
    let trace = script.trace();
    let report = stats::ranges(&trace);
    assert_eq!(report.rows().len(), 6);
    for row in report.rows() {
        let is_own = |range: &nvtx_trace::Range<'_>| {
            (range.name(), range.kind()) == (row.key.name(), row.key.kind())
                && range.end().is_some()
        };
        let own = trace.ranges().filter(is_own);
        assert_eq!(
            row.exclusive,
            own.clone().filter_map(|range| range.exclusive()).sum::<Duration>()
        );
        let outermost = own.filter(|range| !range.ancestors().any(|outer| is_own(&outer)));
        assert_eq!(row.inclusive, outermost.filter_map(|range| range.duration()).sum::<Duration>());
    }
}

#[test]
fn deep_nesting_neither_overflows_nor_takes_quadratic_time() {
    const DEPTH: u32 = 100_000;
    let mut script = script();
    for level in 0..DEPTH {
        script
            .begin_async(level.into(), &(level / 2).to_string(), level + 1)
            .push(level.into(), "f");
    }
    for level in (0..DEPTH).rev() {
        let time = u64::from(2 * DEPTH - level);
        script.pop(time).end_async(time, level + 1);
    }
    let report = stats::ranges(&script.trace());
    assert_eq!(report.rows().len(), 50_001);
    assert_eq!(
        ["f", "0", "1"].map(|name| report.named(name).unwrap().inclusive),
        [200_000, 200_000, 199_996].map(ns)
    );
}

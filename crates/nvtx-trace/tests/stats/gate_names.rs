//! Ranges that only one side has, and names that hold numbers.

use std::ops::Range;

use nvtx_trace::stats::{Comparison, Failure, Measure, RangeReport};

use crate::gate::{MS, TEN_PERCENT, compare, run};

fn requests(ids: Range<u64>, time: u64) -> RangeReport {
    let requests = ids.map(|id| (format!("request {id}"), time));
    run(&Vec::from_iter(requests.chain([("setup".to_owned(), MS)])))
}

fn failures(comparison: &Comparison) -> Vec<String> {
    TEN_PERCENT.check(comparison).failures().iter().map(Failure::to_string).collect()
}

#[test]
fn names_on_one_side_that_differ_in_their_numbers_are_one() {
    assert!(TEN_PERCENT.check(&compare(requests(0..20, MS), requests(20..40, MS))).passed());
    let comparison = compare(requests(0..20, MS), requests(20..40, 10 * MS));
    assert_eq!(comparison.changes().len(), 2);
    assert_eq!(
        failures(&comparison),
        ["app:request {n}: inclusive time 20.0 ms -> 200 ms (+900.0%)"]
    );
}

#[test]
fn ids_that_change_from_run_to_run_are_one_by_any_measure() {
    let runs = |first: u64, time| [0, 15, 30].map(|at| requests(first + at..first + at + 20, time));
    for measure in [Measure::Inclusive, Measure::Mean, Measure::Median, Measure::P99, Measure::Max]
    {
        let comparison = Comparison::new(&runs(0, MS), &runs(10, 10 * MS), measure);
        let change = &comparison.changes()[0];
        assert_eq!(
            (change.key.name(), change.percent()),
            ("request {n}", Some(900.0)),
            "{measure}"
        );
        assert_eq!(failures(&comparison).len(), 1, "{measure}");
    }
}

#[test]
fn a_slowdown_cannot_hide_below_the_floor_in_many_numbered_names() {
    let comparison = compare(requests(0..100, 5_000), requests(0..100, 50_000));
    assert_eq!(
        failures(&comparison),
        ["app:request {n}: inclusive time 500 µs -> 5.00 ms (+900.0%)"]
    );
}

#[test]
fn numbered_names_that_both_sides_have_stay_apart() {
    let layers = |third| run(&[("layer 1", 9 * MS), ("layer 2", 9 * MS), ("layer 3", third)]);
    let comparison = compare(layers(MS), layers(5 * MS));
    assert_eq!(failures(&comparison), ["app:layer 3: inclusive time 1.00 ms -> 5.00 ms (+400.0%)"]);
}

#[test]
fn a_range_may_go_if_it_was_short_or_others_take_its_place() {
    let gone = |base: &[(&str, u64)], new: &[(&str, u64)]| {
        let [base, new] = [base, new].map(|own| run(&[own, &[("stays", MS)]].concat()));
        let comparison = compare(base, new);
        assert!(TEN_PERCENT.allow_gone().check(&comparison).passed());
        failures(&comparison)
    };
    let check = ["app:check: took 8.00 ms and is gone, with nothing in its place"];
    assert_eq!(gone(&[("check", 8 * MS)], &[]), check);
    assert_eq!(gone(&[("check", 8 * MS)], &[("log", MS / 10)]), check);
    assert_eq!(gone(&[("check", 8 * MS), ("load", 30 * MS)], &[("read", 32 * MS)]), check);

    let none: [&str; 0] = [];
    assert_eq!(gone(&[("check", 99_999)], &[]), none);
    assert_eq!(
        gone(&[("check", 8 * MS), ("load", 90 * MS)], &[("test", 7 * MS), ("read", 80 * MS)]),
        none
    );
    assert_eq!(gone(&[("check", 8 * MS)], &[("x", MS), ("y", MS), ("z", MS)]), none);
    assert_eq!(gone(&[("x", 4 * MS), ("y", 4 * MS)], &[("both", 8 * MS)]), none);
}

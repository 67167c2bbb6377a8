use std::time::Duration;

use nvtx_trace::stats::{self, Comparison, Failure, Gate, Measure, RangeReport, Run, Status};
use nvtx_trace::{Ending, EventKind};

use crate::script::{ns, script};

pub const MS: u64 = 1_000_000;
pub const TEN_PERCENT: Gate = Gate::new().time_over_percent(10.0);

/// Ranges one after the other, with these durations.
pub fn run(ranges: &[(impl AsRef<str>, u64)]) -> RangeReport {
    let (mut script, mut now) = (script(), 0);
    for (name, duration) in ranges {
        script.range(name.as_ref(), now, now + duration);
        now += duration;
    }
    stats::ranges(&script.trace())
}

pub fn compare(base: RangeReport, new: RangeReport) -> Comparison {
    Comparison::new(&[base], &[new], Measure::Inclusive)
}

#[test]
fn changes_are_ranked_by_impact() {
    let base = run(&[("worse", 100), ("better", 1000), ("gone", 30), ("same", 5)]);
    let new = run(&[("worse", 300), ("better", 500), ("new", 40), ("same", 5)]);
    let comparison = compare(base, new);
    let changes: Vec<_> = comparison
        .changes()
        .iter()
        .map(|change| (change.status(), change.impact(), change.percent()))
        .collect();
    let expected = [
        (Status::Better, ns(500), Some(-50.0)),
        (Status::Worse, ns(200), Some(200.0)),
        (Status::New, ns(40), None),
        (Status::Gone, ns(30), None),
        (Status::Same, ns(0), Some(0.0)),
    ];
    assert_eq!(changes, expected);
}

#[test]
fn the_limit_itself_passes_and_a_nanosecond_more_fails() {
    let passes =
        |time| TEN_PERCENT.check(&compare(run(&[("a", 10 * MS)]), run(&[("a", time)]))).passed();
    assert_eq!([10 * MS, 11 * MS, 11 * MS + 1].map(passes), [true, true, false]);
}

#[test]
fn the_floor_spares_small_changes_but_not_many_of_them() {
    let comparison = |count| {
        let [base, new] = [100, 200].map(|time| [run(&vec![("a", time); count])]);
        Comparison::new(&base, &new, Measure::Median)
    };
    assert!(TEN_PERCENT.check(&comparison(999)).passed());
    assert!(!TEN_PERCENT.check(&comparison(1000)).passed());
    assert!(!TEN_PERCENT.floor(Duration::ZERO).check(&comparison(1)).passed());
}

#[test]
fn growth_from_zero_fails_and_so_does_a_limit_that_is_no_number() {
    let verdict = TEN_PERCENT.check(&compare(run(&[("a", 0)]), run(&[("a", MS)])));
    assert_eq!(verdict.to_string(), "the gate failed:\n  app:a: inclusive time 0 ns -> 1.00 ms");
    let comparison = compare(run(&[("a", MS)]), run(&[("a", 2 * MS)]));
    assert!(!Gate::new().time_over_percent(f64::NAN).check(&comparison).passed());
}

#[test]
fn one_slow_run_of_five_changes_nothing() {
    let runs = |times: [u64; 5]| times.map(|time| run(&[("a", time * MS)]));
    let (base, new) = (runs([100, 101, 99, 102, 98]), runs([100, 900, 99, 101, 98]));
    let comparison = Comparison::new(&base, &new, Measure::Inclusive);
    let time = comparison.changes()[0].new.unwrap().time;
    assert_eq!([time.min, time.median, time.max], [98 * MS, 100 * MS, 900 * MS].map(ns));
    assert!(TEN_PERCENT.check(&comparison).passed());
}

#[test]
fn a_run_without_a_range_has_a_total_of_zero_but_no_mean() {
    let runs = [run(&[("a", 8), ("b", 1)]), run(&[("b", 1)])];
    let side = |measure| Comparison::new(&runs, &runs, measure).changes()[0].base.unwrap();
    assert_eq!(
        (side(Measure::Inclusive).time.median, side(Measure::Inclusive).count),
        (ns(4), 0.5)
    );
    assert_eq!(side(Measure::Mean).time.median, ns(8));
}

#[test]
fn counts_are_gated_whatever_the_time() {
    let comparison = compare(
        run(&[("a", 9), ("b", 1), ("b", 1)]),
        run(&[("a", 1), ("a", 1), ("b", 1), ("c", 1)]),
    );
    assert!(TEN_PERCENT.check(&comparison).passed());
    let verdict = Gate::new().count_over_percent(0.0).check(&comparison);
    let failures: Vec<_> = verdict.failures().iter().map(Failure::to_string).collect();
    assert_eq!(failures, ["app:a: count 1 -> 2 (+100.0%)", "app:c: count 0 -> 1"]);
}

#[test]
fn what_cannot_be_trusted_fails_any_gate() {
    let good = || run(&[("a", 5)]);
    let failures = |base, new| Gate::new().check(&compare(base, new)).failures().to_vec();
    assert_eq!(failures(good(), good()), []);
    assert_eq!(failures(good(), stats::ranges(&script().trace())), [Failure::Empty(Run::New(0))]);
    assert_eq!(failures(good(), run(&[("b", 5)])), [Failure::NothingInCommon]);
    assert!(!Gate::new().check(&Comparison::new(&[], &[], Measure::Inclusive)).passed());

    let lossy =
        stats::ranges(&script().range("a", 0, 5).event(5, EventKind::Lost { count: 3 }).trace());
    assert_eq!(failures(lossy, good()), [Failure::LostEvents(Run::Base(0), 3)]);

    let hung = || stats::ranges(&script().range("a", 0, 5).push(5, "b").trace());
    assert!(matches!(&failures(good(), hung())[..], [Failure::LeftOpen(key)] if key.name() == "b"));
    assert_eq!(failures(hung(), hung()), []);
}

#[test]
fn by_exclusive_time_a_new_range_fails_if_it_adds_work_and_not_if_it_names_old_work() {
    let verdict = |step: u64, child: u64| {
        let new = script().push(0, "step").range("validate", 0, child * MS).pop(step * MS).trace();
        let sides = [run(&[("step", 5 * MS)]), stats::ranges(&new)];
        TEN_PERCENT.check(&Comparison::new(&sides[..1], &sides[1..], Measure::Exclusive))
    };
    assert!(verdict(5, 4).passed());
    assert_eq!(
        verdict(55, 50).failures()[0].to_string(),
        "app:validate: exclusive time 0 ns -> 50.0 ms"
    );
}

#[test]
fn a_run_that_failed_between_ranges_fails_but_a_helper_may_be_stopped() {
    let failures = |endings: &[Ending]| {
        let exits = (1..).zip(endings).map(|(pid, &ending)| {
            nvtx_trace::Event::new(
                9,
                nvtx_trace::ThreadId { pid, tid: pid },
                EventKind::Exit(ending),
            )
        });
        let trace: nvtx_trace::Trace =
            script().range("a", 0, 5).trace().events().chain(exits).collect();
        let verdict = Gate::new().check(&compare(run(&[("a", 5)]), stats::ranges(&trace)));
        Vec::from_iter(verdict.failures().iter().map(Failure::to_string))
    };
    let clean = Ending::Exited(Some(0));
    assert_eq!(failures(&[Ending::Exited(Some(2))]), ["new run 1 exited with status 2"]);
    assert_eq!(failures(&[Ending::Killed(15)]), ["new run 1 was ended by signal 15"]);
    assert_eq!(failures(&[clean, Ending::Killed(11)]), ["new run 1 was ended by signal 11"]);
    assert!(failures(&[clean, Ending::Killed(15), Ending::Exited(None)]).is_empty());
}

//! The gate on made-up runs with seeded noise.

use fastrand::Rng;
use nvtx_analysis::Sequence;
use nvtx_trace::EventKind;
use nvtx_trace::stats::{self, Comparison, Failure, Gate, Measure, RangeReport, Ruling, Verdict};

use crate::gate::{MS, TEN_PERCENT};
use crate::script::script;

/// How a range spends its time, in milliseconds.
#[derive(Clone, Copy)]
struct Work {
    cpu: f64,
    blocked: f64,
    preempted: f64,
}

const USUAL: Work = Work { cpu: 8.0, blocked: 2.0, preempted: 0.0 };

/// A run with a range for each of `work`, named `a`, `b` and so on.
fn run(work: impl IntoIterator<Item = Work>) -> RangeReport {
    let (mut script, [mut now, mut cpu, mut preempted]) = (script(), [0; 3]);
    let nanos = |millis: f64| (millis * MS as f64) as u64;
    script.event(0, EventKind::CpuClock { cpu, preempted: Some(0) });
    for (name, work) in ('a'..='z').chain('A'..='Z').zip(work) {
        script.push(now, &name.to_string());
        now += nanos(work.cpu) + nanos(work.blocked) + nanos(work.preempted);
        (cpu, preempted) = (cpu + nanos(work.cpu), preempted + nanos(work.preempted));
        script.event(now, EventKind::CpuClock { cpu, preempted: Some(preempted) }).pop(now);
    }
    stats::ranges(&script.trace())
}

/// Times scatter by 4%, one in 20 is half as long again, and a neighbour may take as much once more.
fn disturbed(work: Work, rng: &mut Rng) -> Work {
    let bell = (0..12).map(|_| rng.f64()).sum::<f64>() - 6.0;
    let factor = (0.04 * bell).exp() * if rng.u8(..20) == 0 { 1.5 } else { 1.0 };
    Work {
        cpu: work.cpu * factor,
        blocked: work.blocked * factor,
        preempted: work.preempted + 10.0 * rng.f64(),
    }
}

/// Runs `names` ranges until the gate is done. On the new side the first does `changed`.
fn gate(gate: Gate, names: usize, changed: Work, rng: &mut Rng) -> (Verdict, usize) {
    let (mut sequence, mut base, mut new) =
        (Sequence::new(gate, Measure::Inclusive, 60), vec![], vec![]);
    while base.is_empty() || !sequence.is_over(&base, &new) {
        for (side, first) in [(&mut base, USUAL), (&mut new, changed)] {
            side.push(run(
                (0..names).map(|name| disturbed(if name == 0 { first } else { USUAL }, rng))
            ));
        }
    }
    (gate.check(&sequence.compare(&base, &new)), base.len())
}

#[test]
fn identical_code_passes_on_a_busy_machine() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..20 {
        let (verdict, _) = gate(TEN_PERCENT, 30, USUAL, &mut rng);
        assert!(verdict.passed(), "{verdict}");
    }
}

#[test]
fn more_work_and_more_waiting_are_both_caught_and_nothing_else_is_blamed() {
    let mut rng = Rng::with_seed(2);
    for changed in [Work { cpu: 10.0, ..USUAL }, Work { blocked: 4.0, ..USUAL }].repeat(10) {
        let (verdict, _) = gate(TEN_PERCENT, 30, changed, &mut rng);
        assert!(
            matches!(verdict.failures(), [Failure::Slower(change)] if change.key.name() == "a"),
            "{verdict}"
        );
    }
}

/// With a limit of zero every range lies at the limit, where each look at each is a chance to err.
#[test]
fn many_ranges_and_many_looks_do_not_add_up_to_false_alarms() {
    let (mut rng, strict) = (Rng::with_seed(3), Gate::new().time_over_percent(0.0));
    let rulings = Vec::from_iter((0..40).map(|_| gate(strict, 10, USUAL, &mut rng).0.ruling()));
    let count = |ruling| rulings.iter().filter(|&&own| own == ruling).count();
    assert!(count(Ruling::Failed) <= 1 && count(Ruling::Passed) == 0, "{rulings:?}");
}

#[test]
fn a_clear_case_takes_five_rounds_and_one_at_the_limit_stays_undecided() {
    let mut rng = Rng::with_seed(4);
    let (verdict, rounds) = gate(TEN_PERCENT, 1, Work { cpu: 80.0, ..USUAL }, &mut rng);
    assert_eq!((verdict.ruling(), rounds), (Ruling::Failed, 5));
    let (verdict, rounds) = gate(TEN_PERCENT, 1, Work { cpu: 9.0, ..USUAL }, &mut rng);
    assert_eq!((verdict.ruling(), rounds), (Ruling::Undecided, 60));
    assert!(
        !verdict.passed() && verdict.to_string().contains("undecided: app:a: net inclusive time")
    );
}

#[test]
fn preemption_on_one_side_is_the_machines_fault_unless_the_runs_took_turns() {
    let [base, new] = [0.0, 10.0].map(|preempted| vec![run([Work { preempted, ..USUAL }]); 5]);
    let comparison = Comparison::new(&base, &new, Measure::Inclusive);
    let change = &comparison.changes()[0];
    assert_eq!((change.percent(), change.net_percent()), (Some(100.0), Some(0.0)));
    assert!(TEN_PERCENT.check(&comparison).passed());

    let in_turn = Sequence::new(TEN_PERCENT, Measure::Inclusive, 5).compare(&base, &new);
    assert!(matches!(TEN_PERCENT.check(&in_turn).failures(), [Failure::Crowded(_)]));
}

#[test]
fn by_cpu_time_only_work_counts() {
    let passes = |changed| {
        TEN_PERCENT
            .check(&Comparison::new(&[run([USUAL])], &[run([changed])], Measure::Cpu))
            .passed()
    };
    assert!(passes(Work { blocked: 20.0, preempted: 20.0, ..USUAL }));
    assert!(!passes(Work { cpu: 9.0, blocked: 0.0, ..USUAL }));
}

#[test]
fn one_round_settles_nothing() {
    let comparison =
        Sequence::new(TEN_PERCENT, Measure::Inclusive, 9).compare(&[run([USUAL])], &[run([USUAL])]);
    assert_eq!(TEN_PERCENT.check(&comparison).ruling(), Ruling::Undecided);
}

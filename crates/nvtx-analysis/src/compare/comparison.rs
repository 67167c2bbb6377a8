//! What changed between two sets of runs.

use std::collections::BTreeMap;
use std::time::Duration;

use indexmap::IndexMap;

use super::change::Change;
use super::failure::{Failure, Run};
use super::interval::{Confidence, Interval, Sample, percent};
use super::measure::{Measure, Reading};
use super::numbered;
use crate::reports::{RangeReport, RangeStats};
use crate::select::RangeKey;

/// The ranges of base runs beside those of new runs.
#[derive(Clone, Debug)]
pub struct Comparison {
    changes: Vec<Change>,
    doubts: Vec<Failure>,
    /// Names that differ only in their numbers, as one, where they have changes of their own too.
    pub(super) families: Vec<Change>,
    /// The growth of all the times together, and its interval.
    pub(super) whole: (f64, Option<Interval>),
    /// Whether the runs took turns on one machine, so that its load is no excuse for either side.
    pub(super) took_turns: bool,
    pub(super) has_repeats: bool,
}

/// The rows of a name or of several, each with the index of its run. The base runs come first.
type Found<'a> = Vec<(usize, &'a RangeStats)>;
type ByKey<'a> = IndexMap<RangeKey, Found<'a>, foldhash::fast::RandomState>;

impl Comparison {
    /// Compares the median of `measure` over the `base` runs with that over the `new` ones.
    ///
    /// Names that not every run has are taken as one if they differ only in their numbers.
    #[must_use]
    pub fn new(base: &[RangeReport], new: &[RangeReport], measure: Measure) -> Self {
        Self::at_look(base, new, measure, None)
    }

    /// Runs that take turns may be compared as often as `looks` says.
    pub(super) fn at_look(
        base: &[RangeReport],
        new: &[RangeReport],
        measure: Measure,
        looks: Option<usize>,
    ) -> Self {
        let mut doubts = Vec::new();
        for (reports, run) in [(base, Run::Base as fn(usize) -> Run), (new, Run::New)] {
            for (index, report) in reports.iter().enumerate() {
                doubts.extend(doubts_about(report, run(index), measure));
            }
        }
        let runs = base.len() + new.len();
        let mut names = ByKey::default();
        for (run, report) in base.iter().chain(new).enumerate() {
            for row in report.rows() {
                names.entry(row.key.clone()).or_default().push((run, row));
            }
        }
        let families = merge_numbered(&mut names, runs);

        // Each may fail by its time and by its count, and by preemption if the runs took turns.
        let tests = (names.len() + families.len()) * (2 + usize::from(looks.is_some()));
        let mut confidence = Confidence::new(tests, looks.unwrap_or(1));
        let mut totals = vec![Reading { net: Some(Duration::ZERO), ..Reading::default() }; runs];
        let mut changes = Vec::new();
        for (key, found) in names {
            let (readings, unclosed) = read(found, runs, measure);
            let (before, after) = unclosed.split_at(base.len());
            if after.iter().max().unwrap_or(&0) > before.iter().max().unwrap_or(&0) {
                doubts.push(Failure::LeftOpen(key.clone()));
            }
            for (total, reading) in
                totals.iter_mut().zip(&readings).filter(|(_, run)| run.count > 0)
            {
                total.time += reading.time;
                total.net = total.net.zip(reading.net).map(|(sum, net)| sum + net);
            }
            changes.extend(Change::new(
                key,
                measure,
                readings.split_at(base.len()).into(),
                &mut confidence,
            ));
        }
        let families = families.into_iter().filter_map(|(key, found)| {
            let (readings, _) = read(found, runs, measure);
            Change::new(key, measure, readings.split_at(base.len()).into(), &mut confidence)
        });
        let families = families.collect();

        let any_empty = doubts.iter().any(|doubt| matches!(doubt, Failure::Empty(_)));
        if !any_empty && changes.iter().all(|change| change.base.and(change.new).is_none()) {
            doubts.push(Failure::NothingInCommon);
        }
        changes
            .sort_unstable_by(|a, b| b.impact().cmp(&a.impact()).then_with(|| a.key.cmp(&b.key)));
        let whole = growth_of_all(&totals, base.len(), &mut confidence);
        Self {
            changes,
            doubts,
            families,
            whole,
            took_turns: looks.is_some(),
            has_repeats: runs > 2,
        }
    }

    /// Every range of either side, the largest impact first.
    #[must_use]
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// The reasons not to trust the changes. Each fails every [`Gate`](crate::Gate).
    #[must_use]
    pub fn doubts(&self) -> &[Failure] {
        &self.doubts
    }
}

/// What is wrong with one run, whatever the others hold.
pub(super) fn doubts_about(report: &RangeReport, run: Run, measure: Measure) -> Vec<Failure> {
    let mut closed = report.rows().iter().filter(|row| row.durations.count() > 0).peekable();
    let is_empty = closed.peek().is_none();
    let is_measured = is_empty || closed.any(|row| measure.figure(row).is_some());
    let doubts = [
        is_empty.then_some(Failure::Empty(run)),
        (report.lost > 0).then_some(Failure::LostEvents(run, report.lost)),
        report.is_cut_off.then_some(Failure::CutOff(run)),
        report.failure.map(|ending| Failure::Ended(run, ending)),
        (!is_measured).then_some(Failure::NotMeasured(run, measure)),
    ];
    doubts.into_iter().flatten().collect()
}

/// Of the names that differ only in their numbers, those that some run lacks become one. Where others
/// stay apart, the whole family is returned.
fn merge_numbered<'a>(names: &mut ByKey<'a>, runs: usize) -> Vec<(RangeKey, Found<'a>)> {
    let mut members: BTreeMap<RangeKey, Vec<RangeKey>> = BTreeMap::new();
    for key in names.keys() {
        if let Some(pattern) = numbered::pattern(key.name()) {
            members.entry(key.renamed(&pattern)).or_default().push(key.clone());
        }
    }
    let mut families = Vec::new();
    for (family, mut keys) in members.into_iter().filter(|(_, keys)| keys.len() > 1) {
        if keys.iter().any(|key| names[key].len() == runs) {
            let all = keys.iter().flat_map(|key| &names[key]).copied();
            families.push((family.clone(), all.collect()));
        }
        keys.retain(|key| names[key].len() < runs);
        if keys.len() > 1 {
            let found: Found<'_> =
                keys.iter().filter_map(|key| names.swap_remove(key)).flatten().collect();
            names.entry(family).or_default().extend(found);
        }
    }
    families
}

/// Each run's reading, and how many it left unclosed.
fn read(mut found: Found<'_>, runs: usize, measure: Measure) -> (Vec<Reading>, Vec<u64>) {
    let (mut readings, mut unclosed) = (vec![Reading::default(); runs], vec![0; runs]);
    found.sort_by_key(|&(run, _)| run);
    for of_run in found.chunk_by(|a, b| a.0 == b.0) {
        let (run, rows) = (of_run[0].0, of_run.iter().map(|&(_, row)| row));
        unclosed[run] = rows.clone().map(|row| row.unclosed).sum();
        let closed: Vec<_> = rows.filter(|row| row.durations.count() > 0).collect();
        readings[run] = Reading::of(&closed, measure);
    }
    (readings, unclosed)
}

fn growth_of_all(
    totals: &[Reading],
    base_runs: usize,
    confidence: &mut Confidence,
) -> (f64, Option<Interval>) {
    if !(1..totals.len()).contains(&base_runs) {
        return (0.0, None);
    }
    let is_net = totals.iter().all(|total| total.net.is_some());
    let judged =
        |total: &Reading| total.net.filter(|_| is_net).unwrap_or(total.time).as_nanos() as f64;
    let sides: [Sample; 2] =
        [&totals[..base_runs], &totals[base_runs..]].map(|side| side.iter().map(judged).collect());
    (percent(sides[0].median(), sides[1].median()), confidence.growth(&sides))
}

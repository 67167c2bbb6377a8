//! When runs that take turns are judged, and when they may stop.
//!
//! Each look at the runs so far is one more chance to be wrong. So the looks are few, further and
//! further apart, and counted in advance, and the intervals allow for that count.

use super::comparison::{Comparison, doubts_about};
use super::failure::Run;
use super::gate::{Gate, Ruling};
use super::measure::Measure;
use crate::reports::RangeReport;

/// The fewest runs of which the slowest is left out.
const FIRST_LOOK: usize = 5;

/// Judges rounds of one base run and one new run as they come.
#[derive(Debug)]
pub struct Sequence {
    gate: Gate,
    measure: Measure,
    /// After how many rounds each look is. One that ends the sequence early stands for the next.
    looks: Vec<usize>,
    had_failure: bool,
}

impl Sequence {
    /// A sequence of at most `most_rounds`.
    pub fn new(gate: Gate, measure: Measure, most_rounds: usize) -> Self {
        let further = |&rounds: &usize| rounds.checked_add(rounds.div_ceil(3));
        let early = std::iter::successors(Some(FIRST_LOOK), further);
        let looks = early.take_while(|&rounds| rounds < most_rounds).chain([most_rounds]).collect();
        Self { gate, measure, looks, had_failure: false }
    }

    /// Whether no more rounds are needed. Ask once after each, with all runs so far.
    pub fn is_over(&mut self, base: &[RangeReport], new: &[RangeReport]) -> bool {
        let rounds = base.len();
        let is_sound = |report| doubts_about(report, Run::Base(0), self.measure).is_empty();
        if self.looks.last() <= Some(&rounds)
            || !base.last().into_iter().chain(new.last()).all(is_sound)
        {
            return true;
        }
        if !self.looks.contains(&rounds) {
            return false;
        }
        // The ranges around a slower one may lie at the limit, and never settle. They get one more look.
        let verdict = self.gate.check(&self.compare(base, new));
        let fails = verdict.ruling() == Ruling::Failed;
        let failed_before = std::mem::replace(&mut self.had_failure, fails);
        verdict.undecided().is_empty() || (fails && failed_before)
    }

    /// The runs so far, with intervals that allow for every look.
    pub fn compare(&self, base: &[RangeReport], new: &[RangeReport]) -> Comparison {
        Comparison::at_look(base, new, self.measure, Some(self.looks.len()))
    }
}

//! Passes or fails a comparison.

use std::fmt;
use std::time::Duration;

use foldhash::{HashMap, HashSet};

use super::change::Change;
use super::comparison::Comparison;
use super::failure::Failure;
use super::interval::{Interval, percent};
use super::measure::Measure;
use super::{gone, numbered};
use crate::select::RangeKey;

/// How much worse the new runs may be.
///
/// With repeated runs a range fails if its whole [interval](Change::interval) is over a limit, passes
/// if none of it is, and is otherwise undecided. One run on each side is taken at its word.
///
/// Whatever its limits, it fails a comparison that has [doubts](Comparison::doubts).
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Gate {
    time_percent: Option<f64>,
    count_percent: Option<f64>,
    floor: Duration,
    allows_gone: bool,
}

/// What a [`Gate`] says of one range, or of all. It prints in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ruling {
    /// It is within the limits.
    Passed,
    /// The runs scatter too much to tell.
    Undecided,
    /// It is over a limit.
    Failed,
}

impl fmt::Display for Ruling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Passed => "passed",
            Self::Undecided => "undecided",
            Self::Failed => "failed",
        })
    }
}

impl Default for Gate {
    fn default() -> Self {
        Self::new()
    }
}

impl Gate {
    /// A gate with no limits yet, and a floor of 100 µs.
    pub const fn new() -> Self {
        let floor = Duration::from_micros(100);
        Self { time_percent: None, count_percent: None, floor, allows_gone: false }
    }

    /// Fails a range that both sides have if its time grew by more than `percent`, without
    /// [preemption](Change::net) where that is known. By [exclusive](Measure::Exclusive) time, a new
    /// range fails too if that of all together did.
    pub const fn time_over_percent(self, percent: f64) -> Self {
        Self { time_percent: Some(percent), ..self }
    }

    /// Fails a range if its count grew by more than `percent`. A new range grew from zero. A future
    /// counts once, however often it was polled.
    pub const fn count_over_percent(self, percent: f64) -> Self {
        Self { count_percent: Some(percent), ..self }
    }

    /// Lets a growth in time pass if it costs a run less than `floor`, and a range go if it took less.
    pub const fn floor(self, floor: Duration) -> Self {
        Self { floor, ..self }
    }

    /// Lets a range go although no new one takes its place.
    pub const fn allow_gone(self) -> Self {
        Self { allows_gone: true, ..self }
    }

    /// Judges every range of `comparison`.
    pub fn check(&self, comparison: &Comparison) -> Verdict {
        let mut verdict = Verdict { failures: comparison.doubts().to_vec(), ..Verdict::default() };
        for change in comparison.changes() {
            self.check_time(change, comparison, &mut verdict);
            if let Some(limit) = self.count_percent {
                let [base, new] = change.steady_counts();
                let ruling = rule(percent(base, new), change.count_interval, limit);
                verdict.note(ruling, change, Failure::MoreOften);
            }
        }

        // The floor would hide a slowdown that is spread over `step 1`, `step 2` and so on.
        let failed = verdict.rulings.iter().filter(|(_, ruling)| **ruling == Ruling::Failed);
        let named: HashSet<RangeKey> = failed
            .map(|(key, _)| {
                numbered::pattern(key.name()).map_or(key.clone(), |name| key.renamed(&name))
            })
            .collect();
        for family in comparison.families.iter().filter(|family| !named.contains(&family.key)) {
            self.check_time(family, comparison, &mut verdict);
        }

        let is_whole =
            |doubt: &Failure| !matches!(doubt, Failure::Empty(_) | Failure::NothingInCommon);
        if !self.allows_gone && comparison.doubts().iter().all(is_whole) {
            for change in gone::unreplaced(comparison.changes(), self.floor) {
                verdict.note(Ruling::Failed, change, Failure::Gone);
            }
        }
        verdict
    }

    fn check_time(&self, change: &Change, comparison: &Comparison, verdict: &mut Verdict) {
        let Some(limit) = self.time_percent else { return };
        let [base, new] = change.net.unwrap_or(change.times()).map(|time| time.as_nanos() as f64);
        let (growth, interval) = match (change.base, change.new) {
            (Some(_), Some(_)) => (percent(base, new), change.interval),
            // A new range's own time shows in no other, so it answers for the growth of the whole.
            (None, _) if change.measure == Measure::Exclusive => comparison.whole,
            _ => return,
        };
        let by_growth = match interval {
            None if comparison.has_repeats => Ruling::Undecided,
            _ => rule(growth, interval, limit),
        };
        let floor = self.floor.as_nanos() as f64;
        let by_cost = if change.cost(new - base) >= floor {
            Ruling::Failed
        } else if change.most_added.is_some_and(|most| change.cost(most) >= floor) {
            Ruling::Undecided
        } else {
            Ruling::Passed
        };
        // A lone round, as when time ran out, rules nothing out.
        let is_lone = comparison.took_turns && !comparison.has_repeats;
        let ruling = if is_lone { Ruling::Undecided } else { by_growth.min(by_cost) };
        verdict.below_floor += usize::from(by_growth == Ruling::Failed && ruling == Ruling::Passed);

        // Both sides had the same neighbours, so the program itself takes the cores, as with more threads.
        let is_crowded = comparison.took_turns
            && change.gross_interval.is_some_and(|gross| gross.low > limit)
            && change.impact() >= self.floor;
        if is_crowded && ruling != Ruling::Failed {
            verdict.note(Ruling::Failed, change, Failure::Crowded);
        } else {
            verdict.note(ruling, change, Failure::Slower);
        }
    }
}

/// A limit of NaN fails, so that it cannot switch the gate off.
fn rule(growth: f64, interval: Option<Interval>, limit: f64) -> Ruling {
    let (low, high) = interval.map_or((growth, growth), |interval| (interval.low, interval.high));
    if low > limit || limit.is_nan() {
        Ruling::Failed
    } else if high > limit {
        Ruling::Undecided
    } else {
        Ruling::Passed
    }
}

/// What a [`Gate`] found. It prints as one line for each range that did not pass, so it suits an
/// assertion's message.
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Verdict {
    failures: Vec<Failure>,
    undecided: Vec<Failure>,
    /// Of the ranges that did not pass.
    rulings: HashMap<RangeKey, Ruling>,
    below_floor: usize,
}

impl Verdict {
    fn note(&mut self, ruling: Ruling, change: &Change, failure: fn(Change) -> Failure) {
        match ruling {
            Ruling::Passed => return,
            Ruling::Undecided => self.undecided.push(failure(change.clone())),
            Ruling::Failed => self.failures.push(failure(change.clone())),
        }
        let worst = self.rulings.entry(change.key.clone()).or_insert(ruling);
        *worst = ruling.max(*worst);
    }

    /// Whether nothing failed and nothing is undecided.
    #[must_use]
    pub fn passed(&self) -> bool {
        self.ruling() == Ruling::Passed
    }

    /// The worst ruling of all.
    #[must_use]
    pub fn ruling(&self) -> Ruling {
        match (&self.failures[..], &self.undecided[..]) {
            ([], []) => Ruling::Passed,
            ([], _) => Ruling::Undecided,
            _ => Ruling::Failed,
        }
    }

    /// The ruling on the limits for one range.
    #[must_use]
    pub fn ruling_on(&self, key: &RangeKey) -> Ruling {
        self.rulings.get(key).copied().unwrap_or(Ruling::Passed)
    }

    /// The doubts, then the regressions with the largest impact first, then the ranges that are gone.
    #[must_use]
    pub fn failures(&self) -> &[Failure] {
        &self.failures
    }

    /// The regressions that the runs neither show nor rule out.
    #[must_use]
    pub fn undecided(&self) -> &[Failure] {
        &self.undecided
    }

    /// How many ranges only the floor let pass.
    #[doc(hidden)]
    pub fn below_floor(&self) -> usize {
        self.below_floor
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.ruling() {
            Ruling::Passed => "the gate passed",
            Ruling::Undecided => "the gate is undecided:",
            Ruling::Failed => "the gate failed:",
        })?;
        self.failures.iter().try_for_each(|failure| write!(f, "\n  {failure}"))?;
        self.undecided.iter().try_for_each(|open| write!(f, "\n  undecided: {open}"))
    }
}

//! Passes or fails a comparison.

use std::fmt;
use std::time::Duration;

use super::change::{Change, Measure, percent};
use super::comparison::Comparison;
use super::failure::Failure;

/// How much worse the new runs may be.
///
/// Whatever its limits, it fails a comparison that has [doubts](Comparison::doubts).
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Gate {
    time_percent: Option<f64>,
    count_percent: Option<f64>,
    floor: Duration,
}

impl Default for Gate {
    fn default() -> Self {
        Self::new()
    }
}

impl Gate {
    /// A gate with no limits yet, and a floor of 100 µs.
    pub const fn new() -> Self {
        Self { time_percent: None, count_percent: None, floor: Duration::from_micros(100) }
    }

    /// Fails a range that both sides have if its time grew by more than `percent`. By
    /// [exclusive](Measure::Exclusive) time, a new range fails too if that of all together did.
    pub const fn time_over_percent(self, percent: f64) -> Self {
        Self { time_percent: Some(percent), ..self }
    }

    /// Fails a range if its count grew by more than `percent`. A new range grew from zero. A future
    /// counts once, however often it was polled.
    pub const fn count_over_percent(self, percent: f64) -> Self {
        Self { count_percent: Some(percent), ..self }
    }

    /// Lets a growth in time pass if its [impact](Change::impact) is below `floor`.
    pub const fn floor(self, floor: Duration) -> Self {
        Self { floor, ..self }
    }

    /// Judges every range of `comparison`.
    pub fn check(&self, comparison: &Comparison) -> Verdict {
        // Written so that a limit of NaN fails, and cannot switch the gate off.
        let exceeds = |growth: f64, limit: f64| growth > limit || limit.is_nan();
        let mut verdict = Verdict { failures: comparison.doubts().to_vec(), below_floor: 0 };
        let overall = growth_of_all(comparison.changes());
        for change in comparison.changes() {
            // A new range's own time shows in no other, so it answers for the growth of the whole.
            let is_unshown = change.base.is_none() && change.measure == Measure::Exclusive;
            let time = change.percent().or(is_unshown.then_some(overall)).zip(self.time_percent);
            if time.is_some_and(|(growth, limit)| exceeds(growth, limit)) {
                if change.impact() < self.floor {
                    verdict.below_floor += 1;
                } else {
                    verdict.failures.push(Failure::Slower(change.clone()));
                }
            }
            let [base, new] = change.steady_counts();
            if self.count_percent.is_some_and(|limit| exceeds(percent(base, new), limit)) {
                verdict.failures.push(Failure::MoreOften(change.clone()));
            }
        }
        verdict
    }
}

/// By how many percent the sum of all the times grew.
fn growth_of_all(changes: &[Change]) -> f64 {
    let sum =
        |side: usize| changes.iter().map(|change| change.times()[side].as_nanos() as f64).sum();
    percent(sum(0), sum(1))
}

/// What a [`Gate`] found. It prints as one line for each failure, so it suits an assertion's message.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Verdict {
    failures: Vec<Failure>,
    below_floor: usize,
}

impl Verdict {
    /// Whether there is no failure.
    #[must_use]
    pub fn passed(&self) -> bool {
        self.failures.is_empty()
    }

    /// The doubts, then the regressions with the largest impact first.
    #[must_use]
    pub fn failures(&self) -> &[Failure] {
        &self.failures
    }

    /// How many ranges only the floor let pass.
    #[doc(hidden)]
    pub fn below_floor(&self) -> usize {
        self.below_floor
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.passed() { "the gate passed" } else { "the gate failed:" })?;
        self.failures.iter().try_for_each(|failure| write!(f, "\n  {failure}"))
    }
}

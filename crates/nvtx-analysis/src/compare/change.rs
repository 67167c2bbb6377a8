//! One range before and after.

use std::fmt;
use std::time::Duration;

use crate::figures::duration;
use crate::reports::RangeStats;
use crate::select::RangeKey;

/// The figure of a range that is compared. It prints as a phrase, such as `inclusive time`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Measure {
    /// [`RangeStats::inclusive`].
    #[default]
    Inclusive,
    /// [`RangeStats::exclusive`].
    Exclusive,
    /// The mean duration.
    Mean,
    /// The median duration.
    Median,
    /// The 99th percentile of the durations.
    P99,
    /// The longest duration.
    Max,
}

impl Measure {
    /// This figure of `stats`.
    #[must_use]
    pub fn of(self, stats: &RangeStats) -> Duration {
        match self {
            Self::Inclusive => stats.inclusive,
            Self::Exclusive => stats.exclusive,
            Self::Mean => stats.durations.mean(),
            Self::Median => stats.durations.median(),
            Self::P99 => stats.durations.p99(),
            Self::Max => stats.durations.max(),
        }
    }

    fn is_total(self) -> bool {
        matches!(self, Self::Inclusive | Self::Exclusive)
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Inclusive => "inclusive time",
            Self::Exclusive => "exclusive time",
            Self::Mean => "mean time",
            Self::Median => "median time",
            Self::P99 => "p99 time",
            Self::Max => "longest time",
        })
    }
}

/// A figure over the runs of one side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Spread {
    /// The least in any run.
    pub min: Duration,
    /// The median of the runs, which is what is compared.
    pub median: Duration,
    /// The most in any run.
    pub max: Duration,
}

/// One range over the runs of one side. A run that lacks it has a count and totals of zero, and no
/// say in its mean, median, p99 or maximum.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Side {
    /// The compared figure.
    pub time: Spread,
    /// The median of the runs' counts.
    pub count: f64,
    /// The same, with a future counted once however often it was polled.
    steady_count: f64,
}

impl Side {
    /// `rows` has one entry for each of the `runs` that closed such a range.
    pub(super) fn new(rows: &[&RangeStats], runs: usize, measure: Measure) -> Option<Self> {
        if rows.is_empty() {
            return None;
        }
        let sorted = |figure: &dyn Fn(&RangeStats) -> u128, len: usize| {
            let mut values: Vec<u128> = rows.iter().map(|row| figure(row)).collect();
            values.resize(len, 0);
            values.sort_unstable();
            values
        };
        let twice_the_median = |all: &[u128]| all[(all.len() - 1) / 2] + all[all.len() / 2];
        let timed_runs = if measure.is_total() { runs } else { rows.len() };
        let times = sorted(&|row| measure.of(row).as_nanos(), timed_runs);
        let median_count = |count: fn(&RangeStats) -> u64| {
            twice_the_median(&sorted(&|row| count(row).into(), runs)) as f64 / 2.0
        };
        Some(Self {
            time: Spread {
                min: duration(times[0]),
                median: duration(twice_the_median(&times) / 2),
                max: duration(times[timed_runs - 1]),
            },
            count: median_count(|row| row.durations.count()),
            steady_count: median_count(|row| row.steady_count),
        })
    }
}

/// Which way a range went. It prints in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// It takes longer.
    Worse,
    /// It takes less time.
    Better,
    /// Only the new runs have it.
    New,
    /// Only the base runs have it.
    Gone,
    /// It takes the same time.
    Same,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Worse => "worse",
            Self::Better => "better",
            Self::New => "new",
            Self::Gone => "gone",
            Self::Same => "same",
        })
    }
}

/// One range before and after. At least one side has it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// Which range.
    pub key: RangeKey,
    /// The figure that is compared.
    pub measure: Measure,
    /// Its figures before.
    pub base: Option<Side>,
    /// Its figures after.
    pub new: Option<Side>,
}

impl Change {
    /// Which way it went.
    #[must_use]
    pub fn status(&self) -> Status {
        let [base, new] = self.times();
        match (self.base, self.new) {
            (None, _) => Status::New,
            (_, None) => Status::Gone,
            _ if new > base => Status::Worse,
            _ if new < base => Status::Better,
            _ => Status::Same,
        }
    }

    /// How much time a run gains or loses by it: the change of a total, or the change of a figure
    /// per range times the count.
    #[must_use]
    pub fn impact(&self) -> Duration {
        let [base, new] = self.times();
        match self.new.or(self.base) {
            Some(side) if !self.measure.is_total() => {
                duration((base.abs_diff(new).as_nanos() as f64 * side.count) as u128)
            }
            _ => base.abs_diff(new),
        }
    }

    /// By how many percent the time grew; negative if it shrank, and `None` unless both sides have
    /// the range. Growth from zero is infinite.
    #[must_use]
    pub fn percent(&self) -> Option<f64> {
        let [base, new] = self.times().map(|time| time.as_nanos() as f64);
        self.base.and(self.new).map(|_| percent(base, new))
    }

    /// The medians before and after, with zero for a side that lacks the range.
    #[doc(hidden)]
    pub fn times(&self) -> [Duration; 2] {
        [self.base, self.new].map(|side| side.map_or(Duration::ZERO, |side| side.time.median))
    }

    /// Likewise the counts.
    #[doc(hidden)]
    pub fn counts(&self) -> [f64; 2] {
        [self.base, self.new].map(|side| side.map_or(0.0, |side| side.count))
    }

    /// The counts that a gate judges, which no scheduler changes.
    pub(super) fn steady_counts(&self) -> [f64; 2] {
        [self.base, self.new].map(|side| side.map_or(0.0, |side| side.steady_count))
    }
}

/// Multiplying first keeps a growth of exactly 10% from reading as a little more.
pub(super) fn percent(base: f64, new: f64) -> f64 {
    if base == new { 0.0 } else { (new - base) * 100.0 / base }
}

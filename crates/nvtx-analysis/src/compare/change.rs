//! One range before and after.

use std::fmt;
use std::time::Duration;

use super::interval::{Confidence, Interval, Sample, percent};
use super::measure::{Measure, Reading};
use crate::figures::duration;
use crate::select::RangeKey;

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
    /// The median of the inclusive times, whatever is compared.
    pub(super) inclusive: Duration,
    pub(super) is_in_every_run: bool,
}

impl Side {
    /// `None` if no run has the range.
    fn new(runs: &[Reading], measure: Measure) -> Option<Self> {
        let times = || timed(runs, measure).map(|run| run.time);
        let median =
            |figure: fn(&Reading) -> f64| Sample::from_iter(runs.iter().map(figure)).median();
        runs.iter().find(|run| run.count > 0)?;
        Some(Self {
            time: Spread {
                min: times().min()?,
                median: duration(Sample::from_iter(times().map(nanos)).median() as u128),
                max: times().max()?,
            },
            count: median(|run| run.count as f64),
            steady_count: median(|run| run.steady_count as f64),
            inclusive: duration(median(|run| nanos(run.inclusive)) as u128),
            is_in_every_run: runs.iter().all(|run| run.count > 0),
        })
    }
}

/// The runs that have a say in the time.
fn timed(runs: &[Reading], measure: Measure) -> impl Iterator<Item = &Reading> {
    runs.iter().filter(move |run| measure.is_total() || run.count > 0)
}

fn nanos(time: Duration) -> f64 {
    time.as_nanos() as f64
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
    /// The medians before and after, less the time in which threads waited for a core. A gate judges
    /// these if every run knows them.
    pub net: Option<[Duration; 2]>,
    /// The growth of the time that a gate judges, if both sides have the range and one has it twice.
    pub interval: Option<Interval>,
    /// The same with preemption, if that is not what is judged.
    pub(super) gross_interval: Option<Interval>,
    pub(super) count_interval: Option<Interval>,
    /// The upper end for the judged time, in nanoseconds.
    pub(super) most_added: Option<f64>,
}

impl Change {
    /// `sides` have a reading for each run. `None` if none of them has the range.
    pub(super) fn new(
        key: RangeKey,
        measure: Measure,
        sides: [&[Reading]; 2],
        confidence: &mut Confidence,
    ) -> Option<Self> {
        let [base, new] = sides.map(|runs| Side::new(runs, measure));
        base.or(new)?;
        let (net, interval, gross_interval, count_interval, most_added) = Default::default();
        let mut change = Self {
            key,
            measure,
            base,
            new,
            net,
            interval,
            gross_interval,
            count_interval,
            most_added,
        };
        if base.and(new).is_none() {
            return Some(change);
        }
        let times = |time: fn(&Reading) -> Duration| {
            sides.map(|runs| timed(runs, measure).map(time).map(nanos).collect::<Sample>())
        };
        let mut judged = times(|run| run.time);
        if sides.iter().copied().flatten().all(|run| run.net.is_some() || run.count == 0) {
            change.gross_interval = confidence.growth(&judged);
            judged = times(|run| run.net.unwrap_or_default());
            change.net = Some(judged.each_ref().map(|side| duration(side.median() as u128)));
        }
        change.interval = confidence.growth(&judged);
        change.most_added = confidence.most_added(&judged);
        let counts = sides.map(|runs| runs.iter().map(|run| run.steady_count as f64).collect());
        change.count_interval = confidence.growth(&counts);
        Some(change)
    }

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
        duration(self.cost(nanos(base.abs_diff(new))) as u128)
    }

    /// What it costs a run if the figure grows by `added`.
    pub(super) fn cost(&self, added: f64) -> f64 {
        match self.new.or(self.base) {
            Some(side) if !self.measure.is_total() => added * side.count,
            _ => added,
        }
    }

    /// By how many percent the time grew; negative if it shrank, and `None` unless both sides have
    /// the range. Growth from zero is infinite.
    #[must_use]
    pub fn percent(&self) -> Option<f64> {
        let [base, new] = self.times().map(nanos);
        self.base.and(self.new).map(|_| percent(base, new))
    }

    /// Likewise the [`net`](Self::net) time.
    #[must_use]
    pub fn net_percent(&self) -> Option<f64> {
        self.net.map(|[base, new]| percent(nanos(base), nanos(new)))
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

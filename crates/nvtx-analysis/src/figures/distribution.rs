//! Exact figures of a set of durations.

use std::time::Duration;

use super::durations::Durations;
use super::time::duration;

/// A summary of some durations. The figures are exact, not sampled; with no durations, all are zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Distribution {
    count: u64,
    sum: Duration,
    min: u64,
    /// The same one twice if the count is odd.
    middle: [u64; 2],
    p99: u64,
    max: u64,
    deviation: f64,
}

impl Distribution {
    pub(crate) fn of(mut all: Durations) -> Self {
        let (mut count, mut sum, mut min, mut max) = (0, 0, u64::MAX, 0);
        all.for_each(|nanos, times| {
            (count, sum) = (count + times, sum + u128::from(nanos) * u128::from(times));
            (min, max) = (min.min(nanos), max.max(nanos));
        });
        if count == 0 {
            return Self::default();
        }
        let (mean, mut squares) = (sum as f64 / count as f64, 0.0);
        all.for_each(|nanos, times| squares += (nanos as f64 - mean).powi(2) * times as f64);
        Self {
            count,
            sum: duration(sum),
            min,
            middle: [(count - 1) / 2, count / 2].map(|rank| all.nth(rank)),
            p99: all.nth(count - count / 100 - 1),
            max,
            deviation: (squares / (count - 1).max(1) as f64).sqrt(),
        }
    }

    /// How many there are.
    #[must_use]
    pub fn count(&self) -> u64 {
        self.count
    }

    /// All added up, whether they overlap or not.
    #[must_use]
    pub fn sum(&self) -> Duration {
        self.sum
    }

    /// The shortest.
    #[must_use]
    pub fn min(&self) -> Duration {
        Duration::from_nanos(self.min)
    }

    /// The mean, cut to whole nanoseconds.
    #[must_use]
    pub fn mean(&self) -> Duration {
        duration(self.sum.as_nanos() / u128::from(self.count.max(1)))
    }

    /// The middle one, or the mean of the middle two, cut to whole nanoseconds.
    #[must_use]
    pub fn median(&self) -> Duration {
        Duration::from_nanos(self.middle[0].midpoint(self.middle[1]))
    }

    /// The shortest that at least 99% do not exceed.
    #[must_use]
    pub fn p99(&self) -> Duration {
        Duration::from_nanos(self.p99)
    }

    /// The longest.
    #[must_use]
    pub fn max(&self) -> Duration {
        Duration::from_nanos(self.max)
    }

    /// The mean, the median and the sample standard deviation in nanoseconds, with their fractions.
    #[doc(hidden)]
    pub fn unrounded(&self) -> [f64; 3] {
        let mean = self.sum.as_nanos() as f64 / self.count.max(1) as f64;
        [mean, (self.middle[0] as f64).midpoint(self.middle[1] as f64), self.deviation]
    }
}

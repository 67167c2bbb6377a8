//! The figure that is compared, and its value in one run.

use std::fmt;
use std::time::Duration;

use crate::figures::duration;
use crate::reports::RangeStats;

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
    /// [`RangeStats::cpu`].
    Cpu,
    /// The time of [`RangeStats::gpu`].
    Gpu,
}

impl Measure {
    /// This figure of `stats`; zero if it was not recorded.
    #[must_use]
    pub fn of(self, stats: &RangeStats) -> Duration {
        self.figure(stats).unwrap_or_default()
    }

    pub(super) fn figure(self, stats: &RangeStats) -> Option<Duration> {
        Some(match self {
            Self::Inclusive => stats.inclusive,
            Self::Exclusive => stats.exclusive,
            Self::Mean => stats.durations.mean(),
            Self::Median => stats.durations.median(),
            Self::P99 => stats.durations.p99(),
            Self::Max => stats.durations.max(),
            Self::Cpu => stats.cpu?,
            Self::Gpu => stats.gpu?.time,
        })
    }

    /// The part of the figure in which threads could have run, but had no core.
    fn preempted(self, stats: &RangeStats) -> Option<Duration> {
        match self {
            Self::Inclusive => stats.preempted,
            Self::Exclusive => stats.exclusive_preempted,
            Self::Mean => Some(duration(
                stats.preempted?.as_nanos() / u128::from(stats.durations.count().max(1)),
            )),
            _ => None,
        }
    }

    /// Whether it is a sum over a run, and not a figure per range.
    pub(super) fn is_total(self) -> bool {
        !matches!(self, Self::Mean | Self::Median | Self::P99 | Self::Max)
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
            Self::Cpu => "CPU time",
            Self::Gpu => "GPU time",
        })
    }
}

/// What one run says of one range. The default is that of a run that lacks it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reading {
    pub time: Duration,
    /// The time less preemption, where that is known.
    pub net: Option<Duration>,
    pub inclusive: Duration,
    pub count: u64,
    pub steady_count: u64,
}

impl Reading {
    /// Takes the closed ranges of `rows` as one. Its median and p99 are those of the rows' own.
    pub(super) fn of(rows: &[&RangeStats], measure: Measure) -> Self {
        let count: u64 = rows.iter().map(|row| row.durations.count()).sum();
        if count == 0 {
            return Self::default();
        }
        let pool = |figure: &dyn Fn(&RangeStats) -> Option<Duration>| {
            let weighed = rows.iter().map(|row| Some((figure(row)?, row.durations.count())));
            let mut parts: Vec<(Duration, u64)> = weighed.collect::<Option<_>>()?;
            let rank = match measure {
                Measure::Median => count.div_ceil(2),
                Measure::P99 => count - count / 100,
                Measure::Max => count,
                Measure::Mean => {
                    let sums = parts.iter().map(|&(mean, of)| mean.as_nanos() * u128::from(of));
                    return Some(duration(sums.sum::<u128>() / u128::from(count)));
                }
                _ => return Some(parts.iter().map(|&(time, _)| time).sum()),
            };
            parts.sort_unstable();
            let mut seen = 0;
            parts.into_iter().find_map(|(time, of)| {
                seen += of;
                (seen >= rank).then_some(time)
            })
        };
        Self {
            time: pool(&|row| Some(measure.of(row))).unwrap_or_default(),
            net: pool(&|row| Some(measure.of(row).saturating_sub(measure.preempted(row)?))),
            inclusive: rows.iter().map(|row| row.inclusive).sum(),
            count,
            steady_count: rows.iter().map(|row| row.steady_count).sum(),
        }
    }
}

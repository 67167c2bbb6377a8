//! The reasons for which a gate fails.

use std::fmt;
use std::time::Duration;

use nvtx_model::{Ending, RangeKind, Readable};

use super::change::Change;
use super::interval::{Interval, percent};
use super::measure::Measure;
use crate::select::RangeKey;

/// A run, by its side and its index there. It prints as `base run 1` for index 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Run {
    /// One of the base runs.
    Base(usize),
    /// One of the new runs.
    New(usize),
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Base(index) => write!(f, "base run {}", index + 1),
            Self::New(index) => write!(f, "new run {}", index + 1),
        }
    }
}

/// Why a gate failed, or may yet. It prints as one line.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Failure {
    /// A run has no closed range.
    Empty(Run),
    /// A run lost this many events.
    LostEvents(Run, u64),
    /// A run's file lacks its end.
    CutOff(Run),
    /// A process of a run crashed, or exited with an error.
    Ended(Run, Ending),
    /// A run's trace does not hold the figure that is compared.
    NotMeasured(Run, Measure),
    /// No range is on both sides.
    NothingInCommon,
    /// A new run left more of these ranges open than any base run did, as after a hang or a crash.
    /// Their time is missing, which would read as a gain.
    LeftOpen(RangeKey),
    /// A range's time grew past the limit.
    Slower(Change),
    /// A range's time grew past the limit by waiting for a core, in runs that took turns on one machine.
    Crowded(Change),
    /// A range's count grew past the limit.
    MoreOften(Change),
    /// A range that took real time is gone, and no new one took its place.
    Gone(Change),
}

impl Failure {
    /// The run that is at fault, if it is one.
    #[must_use]
    pub fn run(&self) -> Option<Run> {
        match *self {
            Self::Empty(run)
            | Self::LostEvents(run, _)
            | Self::CutOff(run)
            | Self::Ended(run, _)
            | Self::NotMeasured(run, _) => Some(run),
            _ => None,
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |key: &RangeKey| match key.kind() {
            RangeKind::PushPop => key.to_string(),
            RangeKind::StartEnd => format!("{key} (start/end)"),
        };
        let growth = |[base, new]: [f64; 2], interval: Option<Interval>| match (
            percent(base, new),
            interval.filter(|interval| interval.low < interval.high),
        ) {
            (percent, _) if !percent.is_finite() => String::new(),
            (percent, None) => format!(" ({percent:+.1}%)"),
            (percent, Some(interval)) => format!(" ({percent:+.1}%, within {interval})"),
        };
        let times = |times: [Duration; 2], interval| {
            let growth = growth(times.map(|time| time.as_nanos() as f64), interval);
            format!("{} -> {}{growth}", Readable(times[0]), Readable(times[1]))
        };
        match self {
            Self::Empty(run) => write!(f, "{run} is empty: it has no closed range to compare"),
            Self::LostEvents(run, count) => {
                let events = nvtx_model::counted(*count, "event");
                write!(f, "{run} lost {events}, so its figures are incomplete")
            }
            Self::CutOff(run) => write!(f, "{run} is cut off, so its figures are incomplete"),
            Self::Ended(run, ending) => match ending {
                Ending::Killed(signal) => write!(f, "{run} was ended by signal {signal}"),
                Ending::Exited(status) => {
                    write!(f, "{run} exited with status {}", status.unwrap_or_default())
                }
            },
            Self::NotMeasured(run, measure) => write!(f, "{run} has no {measure} to compare"),
            Self::NothingInCommon => f.write_str("the two sides have no range in common"),
            Self::LeftOpen(key) => {
                let name = name(key);
                write!(
                    f,
                    "{name}: more are left unclosed than in the base, so their time is unknown"
                )
            }
            Self::Slower(change) => {
                let times = times(change.net.unwrap_or(change.times()), change.interval);
                let net = if change.net.is_some() { "net " } else { "" };
                write!(f, "{}: {net}{} {times}", name(&change.key), change.measure)
            }
            Self::Crowded(change) => {
                let (name, times) =
                    (name(&change.key), times(change.times(), change.gross_interval));
                write!(f, "{name}: {} {times}, as it waits longer for a core", change.measure)
            }
            Self::MoreOften(change) => {
                let counts @ [base, new] = change.steady_counts();
                let (name, growth) = (name(&change.key), growth(counts, change.count_interval));
                write!(f, "{name}: count {base} -> {new}{growth}")
            }
            Self::Gone(change) => {
                let time = Readable(change.base.map(|side| side.inclusive).unwrap_or_default());
                write!(
                    f,
                    "{}: took {time} and is gone, with nothing in its place",
                    name(&change.key)
                )
            }
        }
    }
}

//! The reasons for which a gate fails.

use std::fmt;

use nvtx_model::{RangeKind, Readable};

use super::change::{Change, percent};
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

/// Why a gate failed. It prints as one line.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Failure {
    /// A run has no closed range.
    Empty(Run),
    /// A run lost this many events.
    LostEvents(Run, u64),
    /// A run's file lacks its end.
    CutOff(Run),
    /// No range is on both sides.
    NothingInCommon,
    /// A new run left more of these ranges open than any base run did, as after a hang or a crash.
    /// Their time is missing, which would read as a gain.
    LeftOpen(RangeKey),
    /// A range's time grew past the limit.
    Slower(Change),
    /// A range's count grew past the limit.
    MoreOften(Change),
}

impl Failure {
    /// The run that is at fault, if it is one.
    #[must_use]
    pub fn run(&self) -> Option<Run> {
        match *self {
            Self::Empty(run) | Self::LostEvents(run, _) | Self::CutOff(run) => Some(run),
            Self::NothingInCommon | Self::LeftOpen(_) | Self::Slower(_) | Self::MoreOften(_) => {
                None
            }
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |key: &RangeKey| match key.kind() {
            RangeKind::PushPop => key.to_string(),
            RangeKind::StartEnd => format!("{key} (start/end)"),
        };
        let growth = |percent: Option<f64>| match percent.filter(|percent| percent.is_finite()) {
            Some(percent) => format!(" ({percent:+.1}%)"),
            None => String::new(),
        };
        match self {
            Self::Empty(run) => write!(f, "{run} is empty: it has no closed range to compare"),
            Self::LostEvents(run, count) => {
                let events = if *count == 1 { "event" } else { "events" };
                write!(f, "{run} lost {count} {events}, so its figures are incomplete")
            }
            Self::CutOff(run) => write!(f, "{run} is cut off, so its figures are incomplete"),
            Self::NothingInCommon => f.write_str("the two sides have no range in common"),
            Self::LeftOpen(key) => {
                let name = name(key);
                write!(
                    f,
                    "{name}: more are left unclosed than in the base, so their time is unknown"
                )
            }
            Self::Slower(change) => {
                let [base, new] = change.times().map(Readable);
                let (name, growth) = (name(&change.key), growth(change.percent()));
                write!(f, "{name}: {} {base} -> {new}{growth}", change.measure)
            }
            Self::MoreOften(change) => {
                let [base, new] = change.steady_counts();
                let (name, growth) = (name(&change.key), growth(Some(percent(base, new))));
                write!(f, "{name}: count {base} -> {new}{growth}")
            }
        }
    }
}

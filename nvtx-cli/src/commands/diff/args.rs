//! The flags of `nvtx diff`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgGroup, ValueEnum};
use nvtx_analysis::{Gate, Measure};
use nvtx_model::Readable;

use crate::filters::Filters;
use crate::table::Format;
use crate::units;

/// Show what got worse and better, and fail on a regression
///
/// A side that is a folder holds repeated runs, whose medians are compared. A gate also fails if a
/// trace is empty or incomplete, or if the sides have no range in common.
#[derive(Debug, clap::Args)]
#[command(group(ArgGroup::new("gate").multiple(true)), after_help = "\
Examples:
  nvtx diff before.nvtx after.nvtx
  nvtx diff base-runs/ new-runs/ --fail-over 10% --format markdown
  nvtx diff before.nvtx after.nvtx --fail-count-over 0%")]
pub struct Args {
    /// The trace from before the change, or a folder of runs
    pub(super) base: PathBuf,

    /// The trace from after it, or a folder of runs
    pub(super) new: PathBuf,

    /// The time that is compared
    #[arg(long, value_enum, default_value_t = By::Inclusive)]
    pub(super) by: By,

    /// How to print the changes
    #[arg(long, value_enum, default_value_t = Format::Table)]
    pub(super) format: Format,

    /// Print only the first N; a gate still judges all
    #[arg(short = 'n', long, value_name = "N", value_parser = crate::units::at_least_one)]
    pub(super) top: Option<NonZeroUsize>,

    /// Exit with 1 if a range's time grew by more than this, such as 10%
    #[arg(long, value_name = "PERCENT", value_parser = units::percent)]
    #[arg(group = "gate", help_heading = "Gate")]
    pub(super) fail_over: Option<f64>,

    /// With --fail-over, let a growth pass if it costs a run less than this
    #[arg(long, value_name = "TIME", value_parser = units::duration, default_value = "100us")]
    #[arg(requires = "fail_over", help_heading = "Gate")]
    pub(super) floor: Duration,

    /// Exit with 1 if a range's count grew by more than this, such as 0%, or if most new runs have a new range
    #[arg(long, value_name = "PERCENT", value_parser = units::percent)]
    #[arg(group = "gate", help_heading = "Gate")]
    pub(super) fail_count_over: Option<f64>,

    #[command(flatten)]
    pub(super) filters: Filters,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(super) enum By {
    #[value(alias = "total")]
    Inclusive,
    Exclusive,
    Mean,
    Median,
    P99,
    Max,
}

impl Args {
    pub(super) fn measure(&self) -> Measure {
        match self.by {
            By::Inclusive => Measure::Inclusive,
            By::Exclusive => Measure::Exclusive,
            By::Mean => Measure::Mean,
            By::Median => Measure::Median,
            By::P99 => Measure::P99,
            By::Max => Measure::Max,
        }
    }

    pub(super) fn gate(&self) -> Option<Gate> {
        self.fail_over.or(self.fail_count_over)?;
        let gate = Gate::new().floor(self.floor);
        let gate = self.fail_over.map_or(gate, |percent| gate.time_over_percent(percent));
        Some(self.fail_count_over.map_or(gate, |percent| gate.count_over_percent(percent)))
    }

    /// The gate's limits, as a phrase.
    pub(super) fn limits(&self) -> String {
        let (measure, floor) = (self.measure(), Readable(self.floor));
        let time = self.fail_over.map(|percent| format!("{measure} +{percent}%, floor {floor}"));
        let count = self.fail_count_over.map(|percent| format!("count +{percent}%"));
        time.into_iter().chain(count).collect::<Vec<_>>().join("; ")
    }
}

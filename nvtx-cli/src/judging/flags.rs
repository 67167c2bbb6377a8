//! The flags that `diff` and `gate` share.

use std::num::NonZeroUsize;
use std::time::Duration;

use clap::ValueEnum;
use nvtx_analysis::{Gate, Measure};
use nvtx_model::Readable;

use crate::filters::Filters;
use crate::table::Format;
use crate::{message, units};

/// What is compared, and how strictly.
#[derive(Debug, clap::Args)]
pub struct Flags {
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
    #[arg(help_heading = "Gate")]
    pub fail_over: Option<f64>,

    /// Let a growth in time pass if it costs a run less than this, and a range go if it took less
    #[arg(long, value_name = "TIME", value_parser = units::duration, default_value = "100us")]
    #[arg(help_heading = "Gate")]
    floor: Duration,

    /// Exit with 1 if a range's count grew by more than this, such as 0%, or if most new runs have a new range
    #[arg(long, value_name = "PERCENT", value_parser = units::percent)]
    #[arg(help_heading = "Gate")]
    pub fail_count_over: Option<f64>,

    /// Let a range go although no new one takes its place
    #[arg(long, help_heading = "Gate")]
    allow_gone: bool,

    #[command(flatten)]
    pub filters: Filters,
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
    Cpu,
    Gpu,
}

impl Flags {
    pub fn measure(&self) -> Measure {
        match self.by {
            By::Inclusive => Measure::Inclusive,
            By::Exclusive => Measure::Exclusive,
            By::Mean => Measure::Mean,
            By::Median => Measure::Median,
            By::P99 => Measure::P99,
            By::Max => Measure::Max,
            By::Cpu => Measure::Cpu,
            By::Gpu => Measure::Gpu,
        }
    }

    pub fn gate(&self) -> Option<Gate> {
        self.fail_over.or(self.fail_count_over)?;
        let gate = Gate::new().floor(self.floor);
        let gate = if self.allow_gone { gate.allow_gone() } else { gate };
        let gate = self.fail_over.map_or(gate, |percent| gate.time_over_percent(percent));
        Some(self.fail_count_over.map_or(gate, |percent| gate.count_over_percent(percent)))
    }

    pub fn warn_of_window(&self) {
        if self.filters.has_window() && self.gate().is_some() {
            message::warning(
                "the gate judges only what lies wholly in the window, and a slower run fits less in it",
            );
        }
    }

    /// The gate's limits, as a phrase.
    pub(super) fn limits(&self) -> String {
        let (measure, floor) = (self.measure(), Readable(self.floor));
        let time = self.fail_over.map(|percent| format!("{measure} +{percent}%, floor {floor}"));
        let count = self.fail_count_over.map(|percent| format!("count +{percent}%"));
        time.into_iter().chain(count).collect::<Vec<_>>().join("; ")
    }
}

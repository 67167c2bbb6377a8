//! `nvtx diff`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::slice;

use clap::ArgGroup;
use nvtx_analysis::Comparison;

use crate::input;
use crate::judging::{self, Flags, Runs};

/// Show what got worse and better, and fail on a regression
///
/// A side that is a folder holds repeated runs, whose medians are compared. With a limit it judges
/// them as `nvtx gate` does, and exits with 3 if they scatter too much to tell.
#[derive(Debug, clap::Args)]
#[command(group(ArgGroup::new("limit").args(["fail_over", "fail_count_over"]).multiple(true)))]
#[command(group(ArgGroup::new("leeway").args(["floor", "allow_gone"]).multiple(true).requires("limit")))]
#[command(after_help = "Examples:
  nvtx diff before.nvtx after.nvtx
  nvtx diff base-runs/ new-runs/ --fail-over 10% --format markdown
  nvtx diff before.nvtx after.nvtx --fail-count-over 0%")]
pub struct Args {
    /// The trace from before the change, or a folder of runs
    base: PathBuf,

    /// The trace from after it, or a folder of runs
    new: PathBuf,

    #[command(flatten)]
    flags: Flags,
}

pub fn run(Args { base, new, flags }: Args) -> anyhow::Result<ExitCode> {
    flags.warn_of_window();
    let [base, new] = [input::files(slice::from_ref(&base))?, input::files(slice::from_ref(&new))?];
    let reports = flags.filters.runs(&[&base[..], &new].concat())?;
    let (before, after) = reports.split_at(base.len());
    let runs = Runs {
        counts: [base.len(), new.len()],
        files: [&base, &new],
        advice: "More runs would settle it. `nvtx gate` records as many as it takes.",
    };
    judging::conclude(&flags, &Comparison::new(before, after, flags.measure()), &runs)
}

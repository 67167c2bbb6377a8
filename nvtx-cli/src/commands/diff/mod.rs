//! `nvtx diff`.

mod changes;

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::slice;
use std::time::Duration;

use clap::{ArgGroup, ValueEnum};
use nvtx_analysis::{
    Comparison, Failure, Gate, Measure, RangeReport, RangeTally, Run, Selection, Verdict,
};
use nvtx_model::{Printable, Readable};
use serde_json::{Value, json};

use crate::filters::Filters;
use crate::output::Output;
use crate::table::{self, Format, escape_markdown};
use crate::{input, message, units};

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
    base: PathBuf,

    /// The trace from after it, or a folder of runs
    new: PathBuf,

    /// The time that is compared
    #[arg(long, value_enum, default_value_t = By::Inclusive)]
    by: By,

    /// How to print the changes
    #[arg(long, value_enum, default_value_t = Format::Table)]
    format: Format,

    /// Print only the first N; a gate still judges all
    #[arg(short = 'n', long, value_name = "N", value_parser = crate::units::at_least_one)]
    top: Option<NonZeroUsize>,

    /// Exit with 1 if a range's time grew by more than this, such as 10%
    #[arg(long, value_name = "PERCENT", value_parser = units::percent)]
    #[arg(group = "gate", help_heading = "Gate")]
    fail_over: Option<f64>,

    /// With --fail-over, let a growth pass if it costs a run less than this
    #[arg(long, value_name = "TIME", value_parser = units::duration, default_value = "100us")]
    #[arg(requires = "fail_over", help_heading = "Gate")]
    floor: Duration,

    /// Exit with 1 if a range's count grew by more than this, such as 0%, or if most new runs have a new range
    #[arg(long, value_name = "PERCENT", value_parser = units::percent)]
    #[arg(group = "gate", help_heading = "Gate")]
    fail_count_over: Option<f64>,

    #[command(flatten)]
    filters: Filters,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum By {
    #[value(alias = "total")]
    Inclusive,
    Exclusive,
    Mean,
    Median,
    P99,
    Max,
}

impl Args {
    fn measure(&self) -> Measure {
        match self.by {
            By::Inclusive => Measure::Inclusive,
            By::Exclusive => Measure::Exclusive,
            By::Mean => Measure::Mean,
            By::Median => Measure::Median,
            By::P99 => Measure::P99,
            By::Max => Measure::Max,
        }
    }

    fn gate(&self) -> Option<Gate> {
        self.fail_over.or(self.fail_count_over)?;
        let gate = Gate::new().floor(self.floor);
        let gate = self.fail_over.map_or(gate, |percent| gate.time_over_percent(percent));
        Some(self.fail_count_over.map_or(gate, |percent| gate.count_over_percent(percent)))
    }

    /// The gate's limits, as a phrase.
    fn limits(&self) -> String {
        let (measure, floor) = (self.measure(), Readable(self.floor));
        let time = self.fail_over.map(|percent| format!("{measure} +{percent}%, floor {floor}"));
        let count = self.fail_count_over.map(|percent| format!("count +{percent}%"));
        time.into_iter().chain(count).collect::<Vec<_>>().join("; ")
    }
}

/// The runs of one side.
struct Runs {
    files: Vec<PathBuf>,
    reports: Vec<RangeReport>,
}

impl Runs {
    fn read(path: &PathBuf, selection: &Selection<'_>) -> anyhow::Result<Self> {
        let files = input::files(slice::from_ref(path))?;
        let report = |file| {
            let mut tally = RangeTally::default();
            tally.add(&input::timeline(slice::from_ref(file))?, selection);
            Ok(tally.finish())
        };
        let reports = files.iter().map(report).collect::<anyhow::Result<_>>()?;
        Ok(Self { files, reports })
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let [base, new] = args.filters.with(|selection| {
        if selection.has_window() && args.gate().is_some() {
            message::warning("the gate judges only what lies wholly in the window, and a slower run fits less in it");
        }
        Ok([Runs::read(&args.base, selection)?, Runs::read(&args.new, selection)?])
    })?;
    let comparison = Comparison::new(&base.reports, &new.reports, args.measure());
    let describe = |failure: &Failure| match failure.run() {
        Some(Run::Base(index)) => format!("{}: {failure}", base.files[index].display()),
        Some(Run::New(index)) => format!("{}: {failure}", new.files[index].display()),
        None => failure.to_string(),
    };
    let verdict = args.gate().map(|gate| gate.check(&comparison));
    let failures = verdict.as_ref().map_or(comparison.doubts(), Verdict::failures);
    let failures: Vec<String> = failures.iter().map(describe).collect();
    let headline = verdict.as_ref().map(|verdict| headline(&args, verdict));

    let mut out = Output::stdout();
    if let (Format::Markdown, Some(headline)) = (args.format, &headline) {
        writeln!(out, "**{headline}**\n")?;
        for failure in &failures {
            writeln!(out, "- {}", escape_markdown(&Printable(failure).to_string()))?;
        }
        write!(out, "{}", if failures.is_empty() { "" } else { "\n" })?;
    }
    let gate =
        verdict.as_ref().map(|verdict| json!({ "passed": verdict.passed(), "failures": failures }));
    let by = args.by.to_possible_value().map(|value| value.get_name().to_owned());
    let runs = [base.files.len(), new.files.len()];
    let extra: [(&str, Value); 4] = [
        ("by", by.into()),
        ("base_runs", runs[0].into()),
        ("new_runs", runs[1].into()),
        ("gate", gate.into()),
    ];
    let shown = changes::shown(&comparison, args.format);
    table::print(
        &mut out,
        args.format,
        &[changes::table(&args, &comparison, &shown, runs)],
        &extra,
    )?;
    out.finish()?;

    let Some(headline) = headline else {
        failures.iter().for_each(message::warning);
        return Ok(ExitCode::SUCCESS);
    };
    message::note(headline);
    failures.iter().for_each(|failure| message::note(format_args!("  {failure}")));
    Ok(if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn headline(args: &Args, verdict: &Verdict) -> String {
    let below_floor = match verdict.below_floor() {
        0 => String::new(),
        1 => "; 1 range is over the limit but below the floor".to_owned(),
        count => format!("; {count} ranges are over the limit but below the floor"),
    };
    let result = if verdict.passed() { "passed" } else { "failed" };
    format!("The gate {result} ({}){below_floor}", args.limits())
}

//! `nvtx summarize`.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use nvtx_model::Printable;
use nvtx_summarize::{
    BUILT_IN_FILTERS, DEFAULT_FILTER, DEFAULT_SCOPE_FILTER, Error, ExclusiveScope, Options, Report,
    Reports, Sort, Timing, summarize,
};

use crate::message::Usage;
use crate::output::Output;
use crate::progress::Progress;

const DEFAULT_TOP: i64 = 15;

/// Rank the events of NVCC's compile-time traces, as CCCL's summarize_events.py does
///
/// It reads what `nvcc --fdevice-time-trace` writes, and writes CSV files and a summary.json.
/// Regexes are in Python's dialect.
#[derive(Debug, clap::Args)]
#[command(args_override_self = true, infer_long_args = true, allow_negative_numbers = true)]
#[command(after_help = "\
Examples:
  nvtx summarize build/traces
  nvtx summarize build/traces -f template-instantiation -e -n 30
  nvtx summarize new/ --baseline-dir old/ --threshold 0.01")]
pub struct Args {
    /// The folder whose *.json and *.json.gz files are read, at any depth
    #[arg(required_unless_present = "list_filters")]
    trace_dir: Option<PathBuf>,

    /// A built-in filter, or a regex that is searched in names and details, in any case
    #[arg(short, long, default_value = DEFAULT_FILTER)]
    filter: String,

    /// Rank by inclusive time, which is the default
    #[arg(short, long, conflicts_with = "exclusive")]
    inclusive: bool,

    /// Rank by exclusive time
    #[arg(short, long)]
    exclusive: bool,

    /// How many rows
    #[arg(short = 'n', long, value_name = "N", default_value_t = DEFAULT_TOP)]
    top: i64,

    /// The figure that ranks
    #[arg(long, default_value = "total", value_parser = one_of(Sort::WORDS, Sort::from_word))]
    sort: Sort,

    /// Where to write [default: TRACE_DIR/event_reports]
    #[arg(short, long, value_name = "DIR")]
    output_dir: Option<PathBuf>,

    /// The exact path of the CSV file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["baseline_dir", "slices"])]
    output_csv: Option<PathBuf>,

    /// A suffix for the names of the CSV files
    #[arg(long)]
    tag: Option<String>,

    /// Which children exclusive time leaves out; auto is same-filter for file-processing, else all
    #[arg(long, value_name = "SCOPE", default_value = "auto")]
    #[arg(value_parser = one_of(ExclusiveScope::WORDS, ExclusiveScope::from_word))]
    exclusive_scope: ExclusiveScope,

    /// A regex that a symbol's scope must have; "" keeps every symbol
    #[arg(long, value_name = "REGEX", default_value = DEFAULT_SCOPE_FILTER)]
    scope_filter: String,

    /// Paths below it are shown relative [default: the git top level, else the working folder]
    #[arg(long, value_name = "DIR")]
    repo_root: Option<PathBuf>,

    /// Compare with the traces in this folder
    #[arg(long, value_name = "DIR")]
    baseline_dir: Option<PathBuf>,

    /// The repo root of those traces [default: --repo-root]
    #[arg(long, value_name = "DIR")]
    baseline_repo_root: Option<PathBuf>,

    /// In a comparison, the change that a row must exceed
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0)]
    threshold: f64,

    /// A JSON file that lists several reports
    #[arg(long, value_name = "FILE")]
    slices: Option<PathBuf>,

    /// How many files to parse at once [default: the cores, up to 8]
    #[arg(long, value_name = "N", value_parser = crate::units::at_least_one)]
    jobs: Option<NonZeroUsize>,

    /// Print the built-in filters
    #[arg(long)]
    list_filters: bool,
}

fn one_of<T: Clone + Send + Sync + 'static>(
    words: &'static [&'static str],
    from_word: fn(&str) -> Option<T>,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(words).try_map(move |word| from_word(&word).ok_or("not a known word"))
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut out = Output::stdout();
    match args.trace_dir.clone().filter(|_| !args.list_filters) {
        Some(trace_dir) => {
            let options = args.options(trace_dir)?;
            let progress = Progress::start("summarizing");
            let result =
                summarize(&options, &|done, all| progress.set(done as u64, Some(all as u64)));
            drop(progress);
            let outcomes = result.map_err(|error| match error {
                Error::Usage(message) => Usage(message).into(),
                failed => anyhow::Error::new(failed),
            })?;
            for outcome in outcomes {
                writeln!(out, "{}", Printable(&outcome.to_string()))?;
            }
        }
        None => {
            for filter in BUILT_IN_FILTERS {
                writeln!(out, "{:32} {}", filter.name, filter.description)?;
            }
        }
    }
    out.finish()?;
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn options(self, trace_dir: PathBuf) -> Result<Options, Usage> {
        self.check().map_err(Usage)?;
        let report = Report {
            filter: self.filter,
            timing: if self.exclusive { Timing::Exclusive } else { Timing::Inclusive },
            sort: self.sort,
            top: self.top.unsigned_abs(),
            threshold: self.threshold,
            exclusive_scope: self.exclusive_scope,
            scope_filter: self.scope_filter,
        };
        let single = Reports::Single { report, tag: self.tag, csv: self.output_csv };
        Ok(Options {
            trace_dir,
            repo_root: self.repo_root,
            baseline_dir: self.baseline_dir,
            baseline_repo_root: self.baseline_repo_root,
            output_dir: self.output_dir,
            reports: self.slices.map_or(single, Reports::Slices),
            jobs: self.jobs,
        })
    }

    /// These go by a flag's last value, so clap cannot check them.
    fn check(&self) -> Result<(), String> {
        let set_by_slices = [
            ("--filter", self.filter != DEFAULT_FILTER),
            ("--exclusive", self.exclusive),
            ("--top", self.top != DEFAULT_TOP),
            ("--sort", self.sort != Sort::Total),
            ("--threshold", self.threshold != 0.0),
            ("--exclusive-scope", self.exclusive_scope != ExclusiveScope::Auto),
            ("--scope-filter", self.scope_filter != DEFAULT_SCOPE_FILTER),
            ("--tag", self.tag.is_some()),
        ];
        let given =
            set_by_slices.into_iter().filter_map(|(flag, is_given)| is_given.then_some(flag));
        let given: Vec<&str> = given.collect();
        if self.top <= 0 {
            Err("--top must be above 0".to_owned())
        } else if !(0.0..f64::INFINITY).contains(&self.threshold) {
            Err("--threshold must be a number of seconds that is not negative".to_owned())
        } else if self.slices.is_some() && !given.is_empty() {
            Err(format!(
                "--slices cannot be used with {}: each slice sets its own",
                given.join(", ")
            ))
        } else if self.threshold != 0.0 && self.baseline_dir.is_none() {
            Err("--threshold needs --baseline-dir".to_owned())
        } else {
            Ok(())
        }
    }
}

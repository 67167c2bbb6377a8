//! `nvtx report`.

mod calls;
mod nvtx_sum;
mod ranges;
mod threads;

use std::cmp::Ordering;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::slice;

use clap::ValueEnum;
use nvtx_analysis::{Distribution, Selection, keep_top};
use nvtx_model::Timeline;

use crate::filters::Filters;
use crate::input;
use crate::message::{self, Usage};
use crate::output::Output;
use crate::table::{self, Format, Table};

/// Rank where the time went
///
/// Several traces are pooled, as if they were one run.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  nvtx report run.nvtx
  nvtx report run.nvtx --sort exclusive --top 10
  nvtx report run.nvtx --kind calls
  nvtx report runs/ --filter '^read' --from 2s --format csv")]
pub struct Args {
    /// Traces, folders of them, or - for standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,

    /// What the rows are
    #[arg(long, value_enum, default_value_t = Kind::Ranges)]
    kind: Kind,

    /// How to print them
    #[arg(long, value_enum, default_value_t = Format::Table)]
    format: Format,

    /// What ranks them [default: total; for threads, their ids]
    #[arg(long, value_enum)]
    sort: Option<Sort>,

    /// Only the first N rows
    #[arg(short = 'n', long, value_name = "N", value_parser = crate::units::at_least_one)]
    top: Option<NonZeroUsize>,

    /// For ranges: add the sum of the payloads, and its rate per second
    #[arg(long)]
    payloads: bool,

    /// For calls: list the N slowest, which in CSV replace the summary [default: 5]
    #[arg(long, value_name = "N")]
    slowest: Option<usize>,

    #[command(flatten)]
    filters: Filters,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Kind {
    /// Ranges by domain and name
    Ranges,
    /// Calls with the tasks that they set off, by name, and the slowest ones
    Calls,
    /// Busy and idle time per thread
    Threads,
    /// The report of that name in Nsight Systems
    #[value(name = "nvtx_sum", alias = "nvtx-sum")]
    NvtxSum,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Sort {
    #[value(alias = "inclusive")]
    Total,
    Exclusive,
    Count,
    Mean,
    Median,
    P99,
    Max,
    Wait,
    Busy,
    Idle,
    Name,
}

impl Kind {
    fn sorts(self) -> &'static [Sort] {
        use Sort::*;
        match self {
            Self::Ranges => &[Total, Exclusive, Count, Mean, Median, P99, Max, Name],
            Self::Calls => &[Total, Count, Mean, Median, P99, Max, Wait, Name],
            Self::Threads => &[Busy, Idle, Count, Name],
            Self::NvtxSum => &[Total, Count, Mean, Median, Max, Name],
        }
    }
}

impl Sort {
    /// The figure that ranks, larger first, for the sorts that need only durations.
    fn figure(self, durations: &Distribution) -> u128 {
        match self {
            Self::Total => durations.sum().as_nanos(),
            Self::Count => durations.count().into(),
            Self::Mean => durations.mean().as_nanos(),
            Self::Median => durations.median().as_nanos(),
            Self::P99 => durations.p99().as_nanos(),
            Self::Max => durations.max().as_nanos(),
            Self::Name | Self::Exclusive | Self::Wait | Self::Busy | Self::Idle => 0,
        }
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    args.check()?;
    args.filters.with(|selection| {
        let job = Job { args: &args, files: input::files(&args.files)?, selection };
        match args.kind {
            Kind::Ranges => ranges::run(&job),
            Kind::Calls => calls::run(&job),
            Kind::Threads => threads::run(&job),
            Kind::NvtxSum => nvtx_sum::run(&job),
        }
    })?;
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn check(&self) -> Result<(), Usage> {
        let sorts = self.kind.sorts();
        let problem = if self.sort.is_some_and(|sort| !sorts.contains(&sort)) {
            let sorts: Vec<String> = sorts.iter().map(word).collect();
            format!("with --kind {}, --sort is one of {}", word(&self.kind), sorts.join(", "))
        } else if self.payloads && self.kind != Kind::Ranges {
            "--payloads needs --kind ranges".to_owned()
        } else if self.slowest.is_some() && self.kind != Kind::Calls {
            "--slowest needs --kind calls".to_owned()
        } else {
            return Ok(());
        };
        Err(Usage(problem))
    }
}

fn word(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

/// What every kind of report works from.
struct Job<'a> {
    args: &'a Args,
    files: Vec<PathBuf>,
    selection: &'a Selection<'a>,
}

impl Job<'_> {
    /// Holds one file in memory at a time.
    fn each_timeline<'a>(&'a self, mut add: impl FnMut(&'a Path, &Timeline)) -> anyhow::Result<()> {
        self.files.iter().try_for_each(|file| {
            add(file, &input::timeline(slice::from_ref(file))?);
            Ok(())
        })
    }

    fn sort(&self) -> Sort {
        self.args.sort.unwrap_or(Sort::Total)
    }

    /// Sorts `rows`, applies `--top`, and says how many that cut off.
    fn rank<T>(
        &self,
        rows: &mut Vec<T>,
        figure: impl Fn(&T) -> u128,
        tie: impl Fn(&T, &T) -> Ordering,
    ) -> usize {
        let all = rows.len();
        let top = self.args.top.map_or(all, NonZeroUsize::get);
        keep_top(rows, top, |a, b| figure(b).cmp(&figure(a)).then_with(|| tie(a, b)));
        all - rows.len()
    }

    /// Explains an empty report. `lack` is what the trace lacks, such as `closed range`.
    fn warn_of_no(&self, lack: &str) {
        if self.args.filters.is_active() {
            let hint = self.args.filters.hint();
            message::warning(format_args!("the filters leave no {lack}{hint}"));
        } else {
            message::warning(format_args!("there is no {lack}"));
        }
    }

    fn print(&self, tables: &[Table<'_>]) -> anyhow::Result<()> {
        let mut out = Output::stdout();
        table::print(&mut out, self.args.format, tables, &[])?;
        out.finish()
    }
}

/// Names what is left out for never having ended, such as `unclosed range`s, with their counts.
fn warn_of_left_out(what: &str, mut rows: impl Iterator<Item = (String, u64)>) {
    const MOST: usize = 100;
    for (name, count) in rows.by_ref().take(MOST) {
        let plural = if count == 1 { "" } else { "s" };
        message::warning(format_args!("left out {count} {what}{plural}: {name}"));
    }
    if let more @ 1.. = rows.count() {
        message::warning(format_args!("left out {what}s of {more} more names"));
    }
}

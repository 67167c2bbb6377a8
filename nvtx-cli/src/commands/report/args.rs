//! The flags of `nvtx report`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::ValueEnum;
use nvtx_analysis::Distribution;

use crate::filters::Filters;
use crate::message::Usage;
use crate::table::Format;

/// Rank where the time went
///
/// Several traces are pooled, as if they were one run.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  nvtx report run.nvtx
  nvtx report run.nvtx --sort exclusive --top 10
  nvtx report run.nvtx --kind calls
  nvtx report run.nvtx --where 'cached = false' --group-by file
  nvtx report runs/ --filter '^read' --from 2s --format csv")]
pub struct Args {
    /// Traces, folders of them, or - for standard input
    #[arg(value_name = "FILE", required = true)]
    pub(super) files: Vec<PathBuf>,

    /// What the rows are
    #[arg(long, value_enum, default_value_t = Kind::Ranges)]
    pub(super) kind: Kind,

    /// How to print them
    #[arg(long, value_enum, default_value_t = Format::Table)]
    pub(super) format: Format,

    /// What ranks them [default: total; for threads, their ids; for marks, count; for counters, name]
    #[arg(long, value_enum)]
    pub(super) sort: Option<Sort>,

    /// Only the first N rows [default for slowest: 10]
    #[arg(short = 'n', long, value_name = "N", value_parser = crate::units::at_least_one)]
    pub(super) top: Option<NonZeroUsize>,

    /// For ranges: add the sum of the payloads, and its rate per second
    #[arg(long)]
    pub(super) payloads: bool,

    /// For calls: list the N slowest, and for gpu the N longest gaps, which in CSV replace the summary [default: 5]
    #[arg(long, value_name = "N")]
    pub(super) slowest: Option<usize>,

    /// For ranks: correct the hosts' clocks, so that the ranges of this name, such as a barrier, end at once
    #[arg(long, value_name = "RANGE")]
    pub(super) align_on: Option<String>,

    #[command(flatten)]
    pub(super) filters: Filters,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum Kind {
    /// Ranges by domain and site
    Ranges,
    /// Calls with the tasks that they set off, by name, and the slowest ones
    Calls,
    /// Busy and idle time per thread
    Threads,
    /// The slowest single ranges, each beside the median one of its site
    Slowest,
    /// Each range across ranks, and which rank the others wait for
    Ranks,
    /// Marks by domain and site
    Marks,
    /// The least, mean, greatest and last value of each counter
    Counters,
    /// Each GPU's time in compute, communication and copies, and its longest gaps
    Gpu,
    /// Kernels and copies by name, with the ranges that launched them
    Kernels,
    /// The report of that name in Nsight Systems
    #[value(name = "nvtx_sum", alias = "nvtx-sum")]
    NvtxSum,
    /// Likewise
    #[value(name = "nvtx_gpu_proj_sum", alias = "nvtx-gpu-proj-sum")]
    NvtxGpuProjSum,
    /// Likewise
    #[value(name = "nvtx_kern_sum", alias = "nvtx-kern-sum")]
    NvtxKernSum,
    /// Likewise
    #[value(name = "cuda_gpu_kern_sum", alias = "cuda-gpu-kern-sum")]
    CudaGpuKernSum,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum Sort {
    #[value(alias = "inclusive")]
    Total,
    Exclusive,
    Cpu,
    Gpu,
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
            Self::Ranges => &[Total, Exclusive, Cpu, Gpu, Count, Mean, Median, P99, Max, Name],
            Self::Calls => &[Total, Cpu, Gpu, Count, Mean, Median, P99, Max, Wait, Name],
            Self::Threads => &[Busy, Idle, Count, Name],
            Self::Slowest => &[Total],
            Self::Ranks => &[Wait, Max, Name],
            Self::Marks => &[Count, Name],
            Self::Counters => &[Name, Count],
            Self::Gpu => &[Name, Busy, Idle],
            Self::Kernels => &[Total, Count, Mean, Median, P99, Max, Name],
            Self::NvtxSum | Self::NvtxGpuProjSum | Self::NvtxKernSum | Self::CudaGpuKernSum => {
                &[Total, Count, Mean, Median, Max, Name]
            }
        }
    }
}

impl Sort {
    /// The figure that ranks, larger first, for the sorts that need only durations.
    pub(super) fn figure(self, durations: &Distribution) -> u128 {
        match self {
            Self::Total => durations.sum().as_nanos(),
            Self::Count => durations.count().into(),
            Self::Mean => durations.mean().as_nanos(),
            Self::Median => durations.median().as_nanos(),
            Self::P99 => durations.p99().as_nanos(),
            Self::Max => durations.max().as_nanos(),
            Self::Name
            | Self::Gpu
            | Self::Cpu
            | Self::Exclusive
            | Self::Wait
            | Self::Busy
            | Self::Idle => 0,
        }
    }
}

impl Args {
    pub(super) fn check(&self) -> Result<(), Usage> {
        let sorts = self.kind.sorts();
        let problem = if self.sort.is_some_and(|sort| !sorts.contains(&sort)) {
            let sorts: Vec<String> = sorts.iter().map(word).collect();
            format!("with --kind {}, --sort is one of {}", word(&self.kind), sorts.join(", "))
        } else if self.payloads && self.kind != Kind::Ranges {
            "--payloads needs --kind ranges".to_owned()
        } else if self.align_on.is_some() && self.kind != Kind::Ranks {
            "--align-on needs --kind ranks".to_owned()
        } else if self.slowest.is_some() && !matches!(self.kind, Kind::Calls | Kind::Gpu) {
            "--slowest needs --kind calls or gpu".to_owned()
        } else if self.filters.group_by.is_some()
            && matches!(
                self.kind,
                Kind::Threads
                    | Kind::Gpu
                    | Kind::NvtxSum
                    | Kind::NvtxGpuProjSum
                    | Kind::NvtxKernSum
                    | Kind::CudaGpuKernSum
            )
        {
            "--group-by needs --kind ranges, calls, slowest, ranks, marks, counters or kernels"
                .to_owned()
        } else {
            return Ok(());
        };
        Err(Usage(problem))
    }
}

fn word(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

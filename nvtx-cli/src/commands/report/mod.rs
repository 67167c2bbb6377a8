//! `nvtx report`. Each `--kind` has a file here for its table, and one in `nvtx-analysis` for its figures.

mod args;
mod calls;
mod counters;
mod gpu;
mod job;
mod kernels;
mod marks;
mod nsight_gpu;
mod nvtx_sum;
mod path;
mod ranges;
mod ranks;
mod slowest;
mod threads;

use std::process::ExitCode;

pub use args::Args;
use args::Kind;
use job::Job;

use crate::input;

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    args.check()?;
    let job = Job { args: &args, files: input::files(&args.files)? };
    match args.kind {
        Kind::Ranges => ranges::run(&job),
        Kind::Calls => calls::run(&job),
        Kind::Threads => threads::run(&job),
        Kind::Slowest => slowest::run(&job),
        Kind::Ranks => ranks::run(&job),
        Kind::Marks => marks::run(&job),
        Kind::Counters => counters::run(&job),
        Kind::Gpu => gpu::run(&job),
        Kind::Kernels => kernels::run(&job),
        Kind::NvtxSum => nvtx_sum::run(&job),
        Kind::NvtxGpuProjSum => nsight_gpu::projections(&job),
        Kind::NvtxKernSum => nsight_gpu::kernels_in_ranges(&job),
        Kind::CudaGpuKernSum => nsight_gpu::kernels(&job),
    }?;
    Ok(ExitCode::SUCCESS)
}

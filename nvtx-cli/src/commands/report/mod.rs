//! `nvtx report`. Each `--kind` has a file here for its table, and one in `nvtx-analysis` for its figures.

mod args;
mod calls;
mod counters;
mod gpu;
mod job;
mod kernels;
mod marks;
mod nsight;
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
        Kind::NvtxSum => nsight::ranges(&job),
        Kind::NvtxGpuProjSum => nsight::projections(&job),
        Kind::NvtxKernSum => nsight::kernels_in_ranges(&job),
        Kind::CudaGpuKernSum => nsight::kernels(&job),
    }?;
    Ok(ExitCode::SUCCESS)
}

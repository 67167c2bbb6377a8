//! `nvtx replay`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::bail;
use nvtx_replay::{Pace, ReplayError};

use crate::{input, message};

/// Emit a trace again, to the NVTX tool that this command runs under
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  nsys profile -t nvtx nvtx replay run.nvtx")]
pub struct Args {
    /// The traces, or folders of them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Emit as fast as possible, rather than at the recorded pace
    #[arg(long)]
    at_once: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let trace = input::trace(&args.files)?.into();
    match nvtx_replay::replay(&trace, if args.at_once { Pace::AtOnce } else { Pace::Recorded }) {
        Err(error @ ReplayError::NoTool) => {
            bail!("{error}; run it under one: nsys profile -t nvtx nvtx replay FILE")
        }
        result => {
            message::note(result?);
            Ok(ExitCode::SUCCESS)
        }
    }
}

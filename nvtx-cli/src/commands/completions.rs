//! `nvtx completions`.

use std::io::Write;
use std::process::ExitCode;

use clap::CommandFactory;

use crate::output::Output;

/// Print the script that completes this command in a shell.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:
  nvtx completions bash > ~/.local/share/bash-completion/completions/nvtx")]
pub struct Args {
    /// The shell.
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    // `generate` panics if a write fails.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "nvtx", &mut script);
    let mut output = Output::stdout();
    output.write_all(&script)?;
    output.finish()?;
    Ok(ExitCode::SUCCESS)
}

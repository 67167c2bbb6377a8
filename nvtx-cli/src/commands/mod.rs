//! The subcommands. Each module has its `Args` and a `run`.

mod completions;

use std::process::ExitCode;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Completions(args) => completions::run(args),
        }
    }
}

//! The subcommands. Each module has its `Args` and a `run`.

mod completions;
mod export;
mod view;

use std::process::ExitCode;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    View(view::Args),
    Export(export::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::View(args) => view::run(args),
            Self::Export(args) => export::run(args),
            Self::Completions(args) => completions::run(args),
        }
    }
}

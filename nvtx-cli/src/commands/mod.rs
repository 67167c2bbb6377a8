//! The subcommands. Each module has its `Args` and a `run`.

mod completions;
mod view;

use std::process::ExitCode;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    View(view::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::View(args) => view::run(args),
            Self::Completions(args) => completions::run(args),
        }
    }
}

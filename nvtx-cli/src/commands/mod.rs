//! The subcommands. Each module has its `Args` and a `run`.

mod completions;
mod diff;
mod export;
#[cfg(recorder)]
mod gate;
#[cfg(recorder)]
mod record;
mod replay;
mod report;
mod summarize;
mod view;

use std::process::ExitCode;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    #[cfg(recorder)]
    Record(record::Args),
    Report(report::Args),
    Diff(diff::Args),
    #[cfg(recorder)]
    Gate(gate::Args),
    View(view::Args),
    Export(export::Args),
    Replay(replay::Args),
    Summarize(summarize::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            #[cfg(recorder)]
            Self::Record(args) => record::run(args),
            Self::Report(args) => report::run(args),
            Self::Diff(args) => diff::run(args),
            #[cfg(recorder)]
            Self::Gate(args) => gate::run(args),
            Self::View(args) => view::run(args),
            Self::Export(args) => export::run(args),
            Self::Replay(args) => replay::run(args),
            Self::Summarize(args) => summarize::run(args),
            Self::Completions(args) => completions::run(args),
        }
    }
}

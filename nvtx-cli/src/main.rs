//! The `nvtx` command: flags in, library calls, text out.

mod buckets;
mod choice;
mod commands;
mod condition;
#[cfg(all(test, manual))]
mod documented;
mod excerpt;
mod filters;
mod input;
mod judging;
mod labels;
mod message;
mod output;
mod parallel;
mod parquet;
mod progress;
mod reader;
mod table;
mod units;

use std::process::ExitCode;

use clap::Parser;

/// Record NVTX programs, see where their time went, and catch regressions.
///
/// A trace is a .nvtx file, ndjson, Chrome JSON or an SQLite export of Nsight Systems, compressed
/// with gzip or not. The exit status is 0, 1 for a failure or a failed gate, 2 for wrong usage, or 3
/// for a gate that is undecided.
#[derive(Debug, Parser)]
#[command(name = "nvtx", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    match Cli::parse().command.run() {
        Ok(status) => status,
        Err(error) => {
            message::error(format_args!("{error:#}"));
            if error.is::<message::Usage>() { ExitCode::from(2) } else { ExitCode::FAILURE }
        }
    }
}

//! `nvtx gate`.

mod recording;
mod rounds;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use nvtx_analysis::Sequence;
use nvtx_model::Readable;

use crate::judging::{self, Flags, Runs, UNDECIDED};
use crate::{message, units};
use recording::Stopped;
use rounds::Rounds;

const DEFAULT_LIMIT: f64 = 10.0;

/// Run two commands in turn until it is sure whether the second is slower
///
/// The limit is --fail-over 10% unless one is given. The exit status is 0 if every range is within
/// it, 1 if one is over it or a command failed, and 3 if the budget ran out before that was clear.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  nvtx gate --base ./old --new ./new --fail-over 10%
  nvtx gate --base 'python old/train.py' --new 'python train.py' --max-time 30min --keep runs")]
pub struct Args {
    /// The program from before the change, as a line for sh
    #[arg(long, value_name = "COMMAND")]
    base: OsString,

    /// The program from after it
    #[arg(long, value_name = "COMMAND")]
    new: OsString,

    /// Start no more runs after this time, and stop one that alone takes longer
    #[arg(long, value_name = "TIME", value_parser = units::duration, default_value = "10min")]
    max_time: Duration,

    /// Run each command at most this often
    #[arg(long, value_name = "N", value_parser = units::at_least_one, default_value = "100")]
    max_runs: NonZeroUsize,

    /// Keep the recordings, in FOLDER/base and FOLDER/new
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,

    #[command(flatten)]
    flags: Flags,
}

pub fn run(mut args: Args) -> anyhow::Result<ExitCode> {
    if args.flags.fail_count_over.is_none() {
        args.flags.fail_over.get_or_insert(DEFAULT_LIMIT);
    }
    args.flags.warn_of_window();
    recording::catch_signals();
    let status = judge(&args).or_else(|error| match error.downcast_ref() {
        Some(Stopped::Signalled) => Ok(ExitCode::FAILURE),
        Some(Stopped::TooSlow(_)) => {
            let budget = Readable(args.max_time);
            message::note(format_args!(
                "The gate is undecided: {error} after {budget} (--max-time)"
            ));
            Ok(ExitCode::from(UNDECIDED))
        }
        None => Err(error),
    });
    // Only now, since the recordings had to be cleared away.
    recording::pass_on_signal();
    status
}

fn judge(args: &Args) -> anyhow::Result<ExitCode> {
    let Args { flags, max_time, .. } = args;
    let mut sequence =
        Sequence::new(flags.gate().unwrap_or_default(), flags.measure(), args.max_runs.get());
    let mut rounds = Rounds::new([&args.base, &args.new], args.keep.as_deref(), &flags.filters)?;
    let began = Instant::now();
    let advice = loop {
        rounds.add(*max_time)?;
        let [base, new] = rounds.reports();
        if sequence.is_over(base, new) {
            break "More runs would settle it: raise --max-runs.";
        }
        if began.elapsed() >= *max_time {
            break "More runs would settle it: raise --max-time.";
        }
    };
    let [base, new] = rounds.reports();
    let runs = Runs { counts: [base.len(), new.len()], files: rounds.kept(), advice };
    judging::conclude(flags, &sequence.compare(base, new), &runs)
}

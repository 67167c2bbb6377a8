//! `nvtx record`. The command stands in for the program, to its shell and for signals. The work is
//! the [`writer`]'s, which is a process of its own.

mod fork;
mod library;
mod outcome;
mod pattern;
mod relay;
mod signals;
mod writer;

use std::ffi::OsString;
use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{ExitCode, ExitStatus};

use anyhow::Context;
use nvtx_protocol::abi::INJECTION_PATH;
use rustix::process::Pid;

use crate::message;
use outcome::Outcome;
use pattern::Pattern;
use relay::Relay;
use signals::Inherited;
use writer::{Job, Ring};

/// Run a program and record its NVTX ranges, with no profiler and no GPU
///
/// The program may be in any language. Its input, output, signals and exit status pass through,
/// and its child processes are recorded too.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  nvtx record -o run.nvtx -- ./server --port 8080
  nvtx record --keep-last 64M -- ./server
  mpirun -n 4 nvtx record -o 'rank-%q{OMPI_COMM_WORLD_RANK}.nvtx' -- ./solver")]
pub struct Args {
    /// The file to write. %p is the program's process id, %h the host, %q{VAR} a variable, %% a %
    #[arg(short, long, value_name = "FILE", default_value = "run.nvtx")]
    output: PathBuf,

    /// Replace the file if it exists
    #[arg(short, long)]
    force: bool,

    /// Keep only the newest events, in a file of at most this size, such as 64M
    #[arg(long, value_name = "SIZE", value_parser = ring_size)]
    keep_last: Option<u64>,

    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    command: Vec<OsString>,
}

/// In bytes. As for `dd`, `1M` and `1MiB` are 2^20 and `1MB` is a million.
fn ring_size(text: &str) -> Result<u64, String> {
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = text[number.len()..].to_ascii_uppercase();
    let power = ["K", "M", "G", "T"].iter().zip(1..).find_map(|(prefix, power)| {
        match unit.strip_prefix(prefix)? {
            "" | "IB" => Some(1024f64.powi(power)),
            "B" => Some(1000f64.powi(power)),
            _ => None,
        }
    });
    let factor = power.or(matches!(&*unit, "" | "B").then_some(1.0));
    let bytes = number
        .trim()
        .parse::<f64>()
        .ok()
        .zip(factor)
        .map(|(number, factor)| (number * factor) as u64);
    bytes
        .filter(|&bytes| bytes >= Ring::SMALLEST)
        .ok_or_else(|| "expected a size of at least 256K, such as 64M".to_owned())
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let output = Pattern::parse(args.output.as_os_str())?;
    let library = library::unpack()?;
    if std::env::var_os(INJECTION_PATH).is_some_and(|path| !path.is_empty()) {
        message::warning(format_args!("the tool in {INJECTION_PATH} will not see the program"));
    }
    let signals = Inherited::take();
    let job = Job {
        command: args.command,
        output,
        force: args.force,
        keep_last: args.keep_last,
        library,
        signals,
    };
    supervise(job).map(signals::pass_on).context("cannot start a process")
}

fn supervise(job: Job) -> std::io::Result<ExitStatus> {
    // Should the writer be killed, the program becomes this process's child.
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    let (mut channel, theirs) = UnixStream::pair()?;
    let Some(writer) = fork::fork()? else {
        drop(channel);
        fork::exit(writer::run(&job, &theirs));
    };
    drop(theirs);

    // A writer that cannot go on has said why.
    let mut pid = [0; 4];
    let told = channel.read_exact(&mut pid).ok();
    let Some(program) = told.and_then(|()| Pid::from_raw(i32::from_ne_bytes(pid))) else {
        return fork::wait(writer);
    };
    let (_relay, mut channel) = Relay::start(program, channel)?;
    let _ = channel.write_all(&[1]);
    if let Some(outcome) = Outcome::receive(&channel) {
        if !outcome.lingers {
            fork::wait(writer)?;
        }
        outcome.messages.lines().for_each(message::note);
        return Ok(outcome.status);
    }
    let ended = fork::wait(writer)?;
    let status = fork::wait(program).unwrap_or(ended);
    message::warning(format_args!(
        "the recording's writer died ({ended}), so later events are missing"
    ));
    Ok(status)
}

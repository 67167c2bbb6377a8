//! `nvtx record`.

mod child;
mod destination;
mod library;
mod pattern;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::Context;
use nvtx_protocol::abi::INJECTION_PATH;
use nvtx_recorder::file::{Outcome, PATH_VARIABLE, Recording};
use nvtx_trace::Timeline;

use crate::message;
use child::Child;
use destination::Destination;
use pattern::Pattern;

/// Run a program and record its NVTX ranges, with no profiler and no GPU
///
/// The program may be in any language. Its input, output, signals and exit status pass through,
/// and its child processes are recorded too.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  nvtx record -o run.nvtx -- ./server --port 8080
  mpirun -n 4 nvtx record -o 'rank-%q{OMPI_COMM_WORLD_RANK}.nvtx' -- ./solver")]
pub struct Args {
    /// The file to write. %p is the program's process id, %h the host, %q{VAR} a variable, %% a %
    #[arg(short, long, value_name = "FILE", default_value = "run.nvtx")]
    output: PathBuf,

    /// Replace the file if it exists
    #[arg(short, long)]
    force: bool,

    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    command: Vec<OsString>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let pattern = Pattern::parse(args.output.as_os_str())?;
    let (library, folder) = (library::unpack()?, std::env::current_dir().unwrap_or_default());
    if std::env::var_os(INJECTION_PATH).is_some_and(|path| !path.is_empty()) {
        message::warning(format_args!("the tool in {INJECTION_PATH} will not see the program"));
    }

    let mut child = Child::fork(|| {
        let mut command = Command::new(&args.command[0]);
        command
            .args(&args.command[1..])
            .env(INJECTION_PATH, &library)
            .env(PATH_VARIABLE, folder.join(pattern.path(std::process::id())));
        command
    })
    .context("cannot start a process")?;
    let path = pattern.path(child.id());
    let about_file = || path.display().to_string();
    let (destination, file) = Destination::create(&path, args.force).with_context(about_file)?;
    let identity = same_file::Handle::from_file(file.try_clone()?).with_context(about_file)?;
    let recording = Recording::begin(file).with_context(about_file)?;

    if let Err(error) = child.exec() {
        message::error(format_args!("cannot run {}: {error}", args.command[0].display()));
        // As a shell does.
        return Ok(ExitCode::from(if error.kind() == io::ErrorKind::NotFound { 127 } else { 126 }));
    }
    destination.keep();
    let status = child.wait().context("cannot wait for the program")?;
    let outcome = recording.finish();
    if path.is_file() && same_file::Handle::from_path(&path).is_ok_and(|found| found == identity) {
        report(&path, &outcome);
    } else {
        message::warning(format_args!(
            "{}: the file was moved or deleted while the program ran, so later events are missing",
            path.display()
        ));
    }
    Ok(child::pass_on(status))
}

/// Only a small file can hold nothing but names, so a large one is not read.
fn has_ranges_or_marks(path: &Path) -> bool {
    let is_small = path.metadata().is_ok_and(|file| file.len() < 1 << 20);
    !(is_small && Timeline::open(path).is_ok_and(|timeline| timeline.is_empty()))
}

fn report(path: &Path, outcome: &Outcome) {
    let (has_events, path) = (has_ranges_or_marks(path), path.display());
    if let Some(error) = &outcome.error {
        message::warning(format_args!(
            "{path}: the recording stopped early: {error}. What was written opens; {} later events are lost",
            outcome.lost
        ));
    } else if outcome.lost > 0 {
        message::warning(format_args!(
            "{path}: {} events are lost, since a signal handler, a fork handler or an allocator emitted \
             them from inside the recorder",
            outcome.lost
        ));
    } else if has_events {
        message::note(format_args!("recorded {path}"));
    } else if outcome.processes == 0 {
        message::warning(format_args!(
            "{path}: no events, since the program never started NVTX. It may have no annotations, or \
             have been built without them (the feature `off`, or NVTX_DISABLE). It may also be linked \
             statically, run as another user or in a container, or be started with a cleared environment"
        ));
    } else {
        message::warning(format_args!(
            "{path}: no events, though the program started NVTX. NVTX_FILTER may hide its ranges, or \
             the annotated code may not have run"
        ));
    }
}

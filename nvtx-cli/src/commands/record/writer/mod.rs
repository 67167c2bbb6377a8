//! The process that starts the program, and empties the pool into the file.
//!
//! It has a session of its own, so it outlives a SIGKILL of the program's whole group. It adopts the
//! program's orphans, so it knows when the last process that might record is gone.

mod destination;
mod drain;
mod family;
mod items;
mod link_names;
mod memory;
mod output;
mod program;
mod records;
mod residue;
mod ring;
mod rounds;
mod summary;
mod watch;

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Command, ExitStatus};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Context;
use nvtx_protocol::abi::INJECTION_PATH;
use nvtx_protocol::chunk::Kind;
use nvtx_recorder::pool::Address;
use rustix::process::{Pid, Resource, Rlimit, Signal};

use super::outcome::Outcome;
use super::pattern::Pattern;
use super::{fork, signals};
use crate::message;
use destination::Destination;
use drain::Drain;
use family::Family;
use memory::Memory;
use output::Output;
use program::Program;
pub use ring::Ring;
use summary::Place;

static PROGRAM_HAS_ENDED: AtomicBool = AtomicBool::new(false);

pub struct Job {
    pub command: Vec<OsString>,
    pub output: Pattern,
    pub force: bool,
    /// The size of the file, if it is a ring.
    pub keep_last: Option<u64>,
    pub library: PathBuf,
    pub signals: signals::Inherited,
}

/// Tells `command` the program's id, waits for a byte, and in the end sends an [`Outcome`].
pub fn run(job: &Job, mut command: &UnixStream) -> u8 {
    signals::block_all();
    fork::rename(c"trace-writer");
    let (memory, program) = match prepare(job) {
        Ok(prepared) => prepared,
        Err(error) => {
            message::error(format_args!("{error:#}"));
            return 1;
        }
    };
    let told = command.write_all(&program.pid.as_raw_pid().to_ne_bytes());
    if told.and_then(|()| command.read_exact(&mut [0])).is_ok()
        && let Err((status, error)) = record(job, command, memory, program)
    {
        message::error(format_args!("{error:#}"));
        let status = ExitStatus::from_raw(status << 8);
        Outcome { status, lingers: false, messages: String::new() }.send(command);
    }
    0
}

fn prepare(job: &Job) -> anyhow::Result<(Memory, Program)> {
    let memory = Memory::create().context("cannot make the recorder's memory")?;
    let mut command = Command::new(&job.command[0]);
    command.args(&job.command[1..]).env(INJECTION_PATH, &job.library);
    command.env(Address::VARIABLE, memory.address.to_string());
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    let program = Program::fork(command, job.signals).context("cannot start a process")?;
    rustix::process::setsid()?;
    Ok((memory, program))
}

/// It fails only before the program has started, with the status to exit with.
fn record(
    job: &Job,
    command: &UnixStream,
    memory: Memory,
    program: Program,
) -> Result<(), (i32, anyhow::Error)> {
    let (pool, pid) = (memory.pool, program.pid);
    let path = job.output.path(pid.as_raw_pid().cast_unsigned());
    let about_file = |error: anyhow::Error| (1, error.context(path.display().to_string()));
    let (destination, file) = Destination::create(&path, job.force).map_err(about_file)?;
    let ring = job.keep_last.map(|limit| Ring::new(limit, pool.clock()));
    let begun = Output::begin(file, pool.clock(), pid.as_raw_pid().cast_unsigned(), ring.is_some());
    let mut drain = Drain::new(pool, begun.map_err(|error| about_file(error.into()))?, ring);
    drain.add(Kind::Definitions, &records::source(job.command[0].as_ref()));
    let resolved = fs::canonicalize(&path).map_err(|error| about_file(error.into()))?;

    let family = start_threads(memory, command, pid).context("cannot start a thread");
    let family = family.map_err(|error| (1, error))?;
    program.exec().map_err(|error| {
        // As a shell does.
        let status = if error.kind() == io::ErrorKind::NotFound { 127 } else { 126 };
        (
            status,
            anyhow::Error::new(error).context(format!("cannot run {}", job.command[0].display())),
        )
    })?;
    destination.keep();
    withdraw();
    rounds::run(pool, drain, family, command, &Place { given: &path, resolved: &resolved });
    Ok(())
}

fn start_threads(memory: Memory, command: &UnixStream, program: Pid) -> io::Result<Family> {
    // So that waking this process does not take the CPU from the thread that did.
    // SAFETY: zeros are valid parameters.
    unsafe { libc::sched_setscheduler(0, libc::SCHED_BATCH, &std::mem::zeroed()) };
    let (pool, mut command) = (memory.pool, command.try_clone()?);
    std::thread::Builder::new().spawn(move || memory.serve())?;
    std::thread::Builder::new().spawn(move || {
        // SIGKILL of the command cannot be forwarded any other way.
        let _closed = command.read_exact(&mut [0]);
        if !PROGRAM_HAS_ENDED.load(Relaxed) {
            let _ = rustix::process::kill_process(program, Signal::KILL);
        }
    })?;
    Family::new(pool, program, || PROGRAM_HAS_ENDED.store(true, Relaxed))
}

/// Lets go of the folder, pipes and terminal that were the command's, since this may outlive it. None
/// of it is needed to record.
fn withdraw() {
    let _ = std::env::set_current_dir("/");
    let listed = fs::read_dir("/proc/self/fd").into_iter().flatten().flatten();
    let listed: Vec<i32> = listed.filter_map(|fd| fd.file_name().to_str()?.parse().ok()).collect();
    if let Ok(nothing) = File::options().read(true).write(true).open("/dev/null") {
        for fd in listed {
            // SAFETY: what this process opens is closed on `exec`, so nothing in it owns the others.
            unsafe {
                if libc::fcntl(fd, libc::F_GETFD) == 0 {
                    libc::dup2(std::os::fd::AsRawFd::as_raw_fd(&nothing), fd);
                }
            }
        }
    }
    // Each process that is watched takes a descriptor.
    let maximum = rustix::process::getrlimit(Resource::Nofile).maximum;
    let _ = rustix::process::setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum });
}

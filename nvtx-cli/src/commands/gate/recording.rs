//! One run of a command under `nvtx record`.
//!
//! It has a process group of its own, so that all of it can be stopped. Signals from the terminal then
//! miss it, so this process catches them.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use rustix::process::{Pid, Signal, kill_process_group};

use crate::message;

/// How often signals and the time are looked at.
const TICK: Duration = Duration::from_millis(100);
/// How long a run has to end by itself, once it is asked to.
const GRACE: Duration = Duration::from_secs(2);
/// How much of a failed run's output is shown.
const SHOWN_BYTES: u64 = 4096;

static CAUGHT: AtomicI32 = AtomicI32::new(0);

pub fn catch_signals() {
    extern "C" fn catch(signal: libc::c_int) {
        CAUGHT.store(signal, Relaxed);
    }
    for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM] {
        // SAFETY: the handler only stores to an atomic.
        unsafe {
            if libc::signal(signal, catch as *const () as libc::sighandler_t) == libc::SIG_IGN {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
    }
}

/// Ends this process by the signal that was caught, if one was.
pub fn pass_on_signal() {
    if let signal @ 1.. = CAUGHT.load(Relaxed) {
        // SAFETY: these calls take only numbers.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
}

/// Why a run did not get to its end.
#[derive(Debug)]
pub enum Stopped {
    Signalled,
    /// With the run's name.
    TooSlow(String),
}

impl fmt::Display for Stopped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Signalled => f.write_str("interrupted"),
            Self::TooSlow(run) => write!(f, "{run} was stopped"),
        }
    }
}

impl std::error::Error for Stopped {}

pub struct Recording<'a> {
    /// Such as `base run 1`.
    pub name: String,
    pub command: &'a OsStr,
    pub file: &'a Path,
    /// Takes the command's output.
    pub log: &'a Path,
}

impl Recording<'_> {
    /// With `warns`, the recorder's warnings are passed on.
    pub fn make(&self, limit: Duration, warns: bool) -> anyhow::Result<()> {
        let child = self.start().context("cannot start a process")?;
        let status = self.wait(child, limit)?;
        if !status.success() {
            self.last_output()?.lines().for_each(|line| message::note(format_args!("| {line}")));
            bail!("the gate failed: {} ended with {status}: {}", self.name, self.command.display());
        }
        if warns {
            let prefix = format!("warning: {}: ", self.file.display());
            for warning in self.last_output()?.lines().filter_map(|line| line.split_once(&prefix)) {
                message::warning(format_args!("{}: {}", self.name, warning.1));
            }
        }
        Ok(())
    }

    fn start(&self) -> io::Result<Child> {
        let log = File::create(self.log)?;
        let parts: Vec<_> = self.file.as_os_str().as_bytes().split(|&byte| byte == b'%').collect();
        let mut output = OsString::from("--output=");
        output.push(OsString::from_vec(parts.join(&b"%%"[..])));
        // Not `current_exe`, whose file a command may rebuild.
        let mut record = Command::new("/proc/self/exe");
        record.arg0("nvtx").arg("record").arg(output).args(["--", "sh", "-c"]).arg(self.command);
        record.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log).process_group(0).spawn()
    }

    fn wait(&self, mut child: Child, limit: Duration) -> anyhow::Result<ExitStatus> {
        let (group, began) = (Pid::from_child(&child), Instant::now());
        let (sender, ended) = mpsc::channel();
        thread::Builder::new().spawn(move || sender.send(child.wait()))?;
        let stopped = loop {
            match ended.recv_timeout(TICK) {
                _ if CAUGHT.load(Relaxed) != 0 => break Stopped::Signalled,
                Ok(status) => return Ok(status?),
                Err(_) if began.elapsed() > limit => break Stopped::TooSlow(self.name.clone()),
                Err(_) => {}
            }
        };
        for signal in [Signal::TERM, Signal::KILL] {
            // It fails only if all are gone already.
            let _ = kill_process_group(group, signal);
            let _ = ended.recv_timeout(GRACE);
        }
        Err(stopped.into())
    }

    fn last_output(&self) -> io::Result<String> {
        let (mut log, mut bytes) = (File::open(self.log)?, Vec::new());
        log.seek(SeekFrom::Start(log.metadata()?.len().saturating_sub(SHOWN_BYTES)))?;
        log.take(SHOWN_BYTES).read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

//! The recorded program's process. It is forked before it is told to `exec`, because the output's name
//! may hold its id.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::process::Pid;

use crate::commands::record::fork;
use crate::commands::record::signals::Inherited;

#[derive(Debug)]
pub struct Program {
    pub pid: Pid,
    /// A byte tells it to go on. Closing this tells it to exit.
    go: PipeWriter,
    /// Closed by a successful `exec`, and given the `errno` of one that failed.
    failure: PipeReader,
}

impl Program {
    /// Forks a process that will run `command` once it is told to. This one must have no other thread.
    pub fn fork(mut command: Command, signals: Inherited) -> io::Result<Self> {
        let ((mut told, go), (failure, mut report)) = (io::pipe()?, io::pipe()?);
        if let Some(pid) = fork::fork()? {
            return Ok(Self { pid, go, failure });
        }
        drop(go);
        if told.read_exact(&mut [0]).is_ok() {
            let restore = move || {
                signals.restore();
                Ok(())
            };
            // SAFETY: `restore` may be called after `fork`.
            let error = unsafe { command.pre_exec(restore) }.exec();
            let _ = report.write_all(&error.raw_os_error().unwrap_or(libc::EINVAL).to_ne_bytes());
        }
        fork::exit(127)
    }

    /// Lets the program start. One that a signal has ended meanwhile counts as started.
    pub fn exec(mut self) -> io::Result<()> {
        let mut errno = [0; 4];
        match self.go.write_all(&[1]).and_then(|()| self.failure.read_exact(&mut errno)) {
            Ok(()) => Err(io::Error::from_raw_os_error(i32::from_ne_bytes(errno))),
            Err(_closed) => Ok(()),
        }
    }
}

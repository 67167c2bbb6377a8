//! The recorded program's process, and the signals and exit status that pass through.
//!
//! It is forked before it is told to `exec`, because the output's name may hold its id.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::mem::MaybeUninit;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitCode, ExitStatus};
use std::ptr;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use libc::{c_int, pid_t, sigset_t};

const FORWARDED: [c_int; 8] = [
    libc::SIGHUP,
    libc::SIGINT,
    libc::SIGQUIT,
    libc::SIGTERM,
    libc::SIGUSR1,
    libc::SIGUSR2,
    libc::SIGALRM,
    libc::SIGWINCH,
];

/// Rust ignores SIGPIPE before `main` and resets it for `exec`. A service manager may have wanted it
/// ignored, so the C library's start-up code looks first.
static PIPE_WAS_IGNORED: AtomicBool = AtomicBool::new(false);

#[used]
#[unsafe(link_section = ".init_array")]
static LOOK_AT_PIPE: extern "C" fn() = {
    extern "C" fn look() {
        // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills it.
        let action = unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(libc::SIGPIPE, ptr::null(), &mut action);
            action
        };
        PIPE_WAS_IGNORED.store(action.sa_sigaction == libc::SIG_IGN, Relaxed);
    }
    look
};

/// Becomes `command`, or says why not.
fn exec(mut command: Command) -> io::Error {
    // SAFETY: `signal` takes only numbers, and may be called after `fork`.
    unsafe {
        command.pre_exec(|| {
            if PIPE_WAS_IGNORED.load(Relaxed) {
                libc::signal(libc::SIGPIPE, libc::SIG_IGN);
            }
            Ok(())
        })
    }
    .exec()
}

#[derive(Debug)]
pub struct Child {
    pid: pid_t,
    /// A byte tells it to go on. Closing this tells it to exit.
    go: PipeWriter,
    /// Closed by a successful `exec`, and given the `errno` of one that failed.
    failure: PipeReader,
}

fn signal_set(signals: impl IntoIterator<Item = c_int>) -> sigset_t {
    let mut set = MaybeUninit::uninit();
    // SAFETY: `sigemptyset` initialises the set.
    unsafe {
        libc::sigemptyset(set.as_mut_ptr());
        for signal in signals {
            libc::sigaddset(set.as_mut_ptr(), signal);
        }
        set.assume_init()
    }
}

fn awaited_signals() -> sigset_t {
    let real_time = libc::SIGRTMIN()..=libc::SIGRTMAX();
    signal_set(FORWARDED.into_iter().chain(real_time).chain([libc::SIGCHLD]))
}

impl Child {
    /// Forks a process that will run `command` once it is told to. This one must have no other thread.
    pub fn fork(command: impl FnOnce() -> Command) -> io::Result<Self> {
        let ((mut told, go), (failure, mut report)) = (io::pipe()?, io::pipe()?);
        let mut mask = signal_set([]);
        // SAFETY: the sets are valid, and with one thread the child may do anything after `fork`.
        unsafe {
            libc::sigprocmask(libc::SIG_BLOCK, &awaited_signals(), &mut mask);
            // Were it ignored, the child's status would be thrown away.
            let on_child = libc::signal(libc::SIGCHLD, libc::SIG_DFL);
            match libc::fork() {
                -1 => Err(io::Error::last_os_error()),
                0 => {
                    drop(go);
                    // SIGKILL cannot be forwarded any other way.
                    libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                    if told.read_exact(&mut [0]).is_ok() {
                        libc::signal(libc::SIGCHLD, on_child);
                        libc::sigprocmask(libc::SIG_SETMASK, &mask, ptr::null_mut());
                        let errno = exec(command()).raw_os_error().unwrap_or(libc::EINVAL);
                        let _ = report.write_all(&errno.to_ne_bytes());
                    }
                    libc::_exit(127)
                }
                pid => Ok(Self { pid, go, failure }),
            }
        }
    }

    pub fn id(&self) -> u32 {
        self.pid.cast_unsigned()
    }

    /// Lets the program start.
    pub fn exec(&mut self) -> io::Result<()> {
        self.go.write_all(&[1])?;
        let mut errno = [0; size_of::<c_int>()];
        match self.failure.read_exact(&mut errno) {
            Ok(()) => Err(io::Error::from_raw_os_error(c_int::from_ne_bytes(errno))),
            Err(_closed) => Ok(()),
        }
    }

    /// Forwards signals until the program ends.
    pub fn wait(self) -> io::Result<ExitStatus> {
        let (signals, mut status) = (awaited_signals(), 0);
        // SAFETY: `sigwaitinfo` fills `info` when it succeeds, and the process is not yet reaped, so
        // its id is still its own.
        unsafe {
            loop {
                let mut info = MaybeUninit::uninit();
                match libc::sigwaitinfo(&signals, info.as_mut_ptr()) {
                    -1 => {}
                    libc::SIGCHLD => match libc::waitpid(self.pid, &mut status, libc::WNOHANG) {
                        -1 => return Err(io::Error::last_os_error()),
                        0 => {}
                        _ => return Ok(ExitStatus::from_raw(status)),
                    },
                    signal => {
                        if !self.has_had(&info.assume_init()) {
                            libc::kill(self.pid, signal);
                        }
                    }
                }
            }
        }
    }

    /// Whether the program sent this signal, or got it too. The terminal signals a whole group,
    /// unless it hangs up, which it tells only the session's leader.
    fn has_had(&self, signal: &libc::siginfo_t) -> bool {
        // SAFETY: these calls take only numbers, and every signal that is awaited has a sender's id.
        unsafe {
            if signal.si_code != libc::SI_KERNEL {
                return signal.si_pid() == self.pid;
            }
            let is_for_leader =
                signal.si_signo == libc::SIGHUP && libc::getsid(0) == libc::getpid();
            !is_for_leader && libc::getpgid(self.pid) == libc::getpgrp()
        }
    }
}

/// Ends as the program did: with its status, or by its signal.
pub fn pass_on(status: ExitStatus) -> ExitCode {
    let Some(signal) = status.signal() else {
        return ExitCode::from(status.code().unwrap_or(1) as u8);
    };
    // SAFETY: these calls take only numbers and a valid set.
    unsafe {
        // A core dump of this process would overwrite the program's.
        libc::prctl(libc::PR_SET_DUMPABLE, 0);
        libc::signal(signal, libc::SIG_DFL);
        libc::sigprocmask(libc::SIG_UNBLOCK, &signal_set([signal]), ptr::null_mut());
        libc::raise(signal);
    }
    ExitCode::from(128 + signal as u8)
}
